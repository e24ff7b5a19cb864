// Package api describes the objects that configure an autoscaler: KEDA's ScaledObject and TriggerAuthentication,
// which the bundled controller also serves under its own API group. The types are plain structs that hold what
// was written; a nil or empty field was left out. Package decide applies the defaults.
package api

// The API groups that serve these objects.
const (
	Group          = "lagrig.io"
	Version        = "v1alpha1"
	APIVersion     = Group + "/" + Version
	KEDAGroup      = "keda.sh"
	KEDAAPIVersion = KEDAGroup + "/" + Version
)

// The kinds of object.
const (
	KindScaledObject                 = "ScaledObject"
	KindTriggerAuthentication        = "TriggerAuthentication"
	KindClusterTriggerAuthentication = "ClusterTriggerAuthentication"
)

// Metadata is the part of an object's metadata that bears on scaling.
type Metadata struct {
	Name        string            `json:"name,omitempty" yaml:"name,omitempty"`
	Namespace   string            `json:"namespace,omitempty" yaml:"namespace,omitempty"`
	Labels      map[string]string `json:"labels,omitempty" yaml:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty" yaml:"annotations,omitempty"`
}

// ScaledObject ties a workload to the triggers that size it.
type ScaledObject struct {
	APIVersion string           `json:"apiVersion" yaml:"apiVersion"`
	Kind       string           `json:"kind" yaml:"kind"`
	Metadata   Metadata         `json:"metadata" yaml:"metadata"`
	Spec       ScaledObjectSpec `json:"spec" yaml:"spec"`
}

// ScaledObjectSpec follows KEDA 2.20. Periods are in seconds.
type ScaledObjectSpec struct {
	ScaleTargetRef        ScaleTarget `json:"scaleTargetRef" yaml:"scaleTargetRef"`
	PollingInterval       *int32      `json:"pollingInterval,omitempty" yaml:"pollingInterval,omitempty"`
	InitialCooldownPeriod *int32      `json:"initialCooldownPeriod,omitempty" yaml:"initialCooldownPeriod,omitempty"`
	CooldownPeriod        *int32      `json:"cooldownPeriod,omitempty" yaml:"cooldownPeriod,omitempty"`
	IdleReplicaCount      *int32      `json:"idleReplicaCount,omitempty" yaml:"idleReplicaCount,omitempty"`
	MinReplicaCount       *int32      `json:"minReplicaCount,omitempty" yaml:"minReplicaCount,omitempty"`
	MaxReplicaCount       *int32      `json:"maxReplicaCount,omitempty" yaml:"maxReplicaCount,omitempty"`
	Advanced              *Advanced   `json:"advanced,omitempty" yaml:"advanced,omitempty"`
	Triggers              []Trigger   `json:"triggers" yaml:"triggers"`
	Fallback              *Fallback   `json:"fallback,omitempty" yaml:"fallback,omitempty"`
}

// The values in force for fields of a ScaledObjectSpec that are left out.
const (
	DefaultPollingInterval  = 30
	DefaultCooldownPeriod   = 300
	DefaultMaxReplicaCount  = 100
	DefaultTargetAPIVersion = "apps/v1"
	DefaultTargetKind       = "Deployment"
)

// ScaleTarget names a workload in the ScaledObject's namespace.
type ScaleTarget struct {
	Name       string `json:"name" yaml:"name"`
	APIVersion string `json:"apiVersion,omitempty" yaml:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty" yaml:"kind,omitempty"`
	// EnvSourceContainerName is the container whose variables the FromEnv keys name. The default is the first.
	EnvSourceContainerName string `json:"envSourceContainerName,omitempty" yaml:"envSourceContainerName,omitempty"`
}

// Advanced holds the optional parts of a ScaledObjectSpec.
type Advanced struct {
	HorizontalPodAutoscalerConfig *HPAConfig        `json:"horizontalPodAutoscalerConfig,omitempty" yaml:"horizontalPodAutoscalerConfig,omitempty"`
	RestoreToOriginalReplicaCount bool              `json:"restoreToOriginalReplicaCount,omitempty" yaml:"restoreToOriginalReplicaCount,omitempty"`
	ScalingModifiers              *ScalingModifiers `json:"scalingModifiers,omitempty" yaml:"scalingModifiers,omitempty"`
}

// ScalingModifiers combines the triggers into one metric, by an expr-lang formula over their names.
type ScalingModifiers struct {
	Formula          string     `json:"formula,omitempty" yaml:"formula,omitempty"`
	Target           string     `json:"target,omitempty" yaml:"target,omitempty"`
	ActivationTarget string     `json:"activationTarget,omitempty" yaml:"activationTarget,omitempty"`
	MetricType       MetricType `json:"metricType,omitempty" yaml:"metricType,omitempty"`
}

// MetricType says how the HPA compares a metric with its target.
type MetricType string

const (
	// AverageValue asks for one replica per target's worth of the metric. It is the default.
	AverageValue MetricType = "AverageValue"
	// Value multiplies the ready replicas by metric over target.
	Value MetricType = "Value"
	// Utilization is a percentage of the pods' requests, for cpu and memory only.
	Utilization MetricType = "Utilization"
)

// Trigger is one source of a metric. Keys lists what each type reads from Metadata.
type Trigger struct {
	Type              string             `json:"type" yaml:"type"`
	Name              string             `json:"name,omitempty" yaml:"name,omitempty"`
	UseCachedMetrics  bool               `json:"useCachedMetrics,omitempty" yaml:"useCachedMetrics,omitempty"`
	Metadata          map[string]string  `json:"metadata" yaml:"metadata"`
	AuthenticationRef *AuthenticationRef `json:"authenticationRef,omitempty" yaml:"authenticationRef,omitempty"`
	MetricType        MetricType         `json:"metricType,omitempty" yaml:"metricType,omitempty"`
}

// AuthenticationRef names a TriggerAuthentication, or an object of the given Kind.
type AuthenticationRef struct {
	Name string `json:"name" yaml:"name"`
	Kind string `json:"kind,omitempty" yaml:"kind,omitempty"`
}

// Fallback says what to ask for once more than FailureThreshold reads in a row have failed.
type Fallback struct {
	FailureThreshold *int32           `json:"failureThreshold,omitempty" yaml:"failureThreshold,omitempty"`
	Replicas         *int32           `json:"replicas,omitempty" yaml:"replicas,omitempty"`
	Behavior         FallbackBehavior `json:"behavior,omitempty" yaml:"behavior,omitempty"`
}

// FallbackBehavior chooses between the fallback's count and the current one.
type FallbackBehavior string

// The fallback behaviors. FallbackStatic is the default.
const (
	FallbackStatic           FallbackBehavior = "static"
	FallbackCurrent          FallbackBehavior = "currentReplicas"
	FallbackCurrentIfHigher  FallbackBehavior = "currentReplicasIfHigher"
	FallbackCurrentIfLower   FallbackBehavior = "currentReplicasIfLower"
	FallbackScalingModifiers FallbackBehavior = "scalingModifiers"
)
