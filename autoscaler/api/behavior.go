package api

import "encoding/json"

// HPAConfig is what KEDA hands to the HorizontalPodAutoscaler that it creates.
type HPAConfig struct {
	Name     string    `json:"name,omitempty" yaml:"name,omitempty"`
	Behavior *Behavior `json:"behavior,omitempty" yaml:"behavior,omitempty"`
}

// Behavior is the HPA's behavior block. Its mere presence, even empty, selects another scale-up limit.
type Behavior struct {
	ScaleUp   *ScalingRules `json:"scaleUp,omitempty" yaml:"scaleUp,omitempty"`
	ScaleDown *ScalingRules `json:"scaleDown,omitempty" yaml:"scaleDown,omitempty"`
}

// ScalingRules limit changes in one direction.
type ScalingRules struct {
	StabilizationWindowSeconds *int32          `json:"stabilizationWindowSeconds,omitempty" yaml:"stabilizationWindowSeconds,omitempty"`
	SelectPolicy               SelectPolicy    `json:"selectPolicy,omitempty" yaml:"selectPolicy,omitempty"`
	Policies                   []ScalingPolicy `json:"policies,omitempty" yaml:"policies,omitempty"`
	// Tolerance has no effect: Kubernetes 1.34 drops it unless the alpha gate HPAConfigurableTolerance is on.
	Tolerance Quantity `json:"tolerance,omitempty" yaml:"tolerance,omitempty"`
}

// SelectPolicy chooses among the policies of one direction.
type SelectPolicy string

// SelectMax, the default, takes the policy that allows the largest change.
const (
	SelectMax      SelectPolicy = "Max"
	SelectMin      SelectPolicy = "Min"
	SelectDisabled SelectPolicy = "Disabled"
)

// ScalingPolicy allows a change of Value pods, or percent, in any PeriodSeconds.
type ScalingPolicy struct {
	Type          PolicyType `json:"type" yaml:"type"`
	Value         int32      `json:"value" yaml:"value"`
	PeriodSeconds int32      `json:"periodSeconds" yaml:"periodSeconds"`
}

// PolicyType is the unit of a ScalingPolicy's value.
type PolicyType string

// The units of a ScalingPolicy.
const (
	Pods    PolicyType = "Pods"
	Percent PolicyType = "Percent"
)

// Quantity is a Kubernetes quantity as it was written, which may be a number or a string.
type Quantity string

// UnmarshalJSON accepts both spellings.
func (q *Quantity) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*json.Number)(q)) == nil {
		return nil
	}
	return json.Unmarshal(data, (*string)(q))
}
