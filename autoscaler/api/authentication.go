package api

// TriggerAuthentication yields the auth parameters of the triggers that refer to it. A
// ClusterTriggerAuthentication has the same shape and no namespace.
type TriggerAuthentication struct {
	APIVersion string                    `json:"apiVersion" yaml:"apiVersion"`
	Kind       string                    `json:"kind" yaml:"kind"`
	Metadata   Metadata                  `json:"metadata" yaml:"metadata"`
	Spec       TriggerAuthenticationSpec `json:"spec" yaml:"spec"`
}

// TriggerAuthenticationSpec lists the sources of parameters. Secrets override ConfigMaps, which override Env.
type TriggerAuthenticationSpec struct {
	PodIdentity        *PodIdentity `json:"podIdentity,omitempty" yaml:"podIdentity,omitempty"`
	Env                []EnvRef     `json:"env,omitempty" yaml:"env,omitempty"`
	ConfigMapTargetRef []KeyRef     `json:"configMapTargetRef,omitempty" yaml:"configMapTargetRef,omitempty"`
	SecretTargetRef    []KeyRef     `json:"secretTargetRef,omitempty" yaml:"secretTargetRef,omitempty"`

	// KEDA's other sources are kept as written. Nothing in this project reads from them.
	FilePath                 string   `json:"filePath,omitempty" yaml:"filePath,omitempty"`
	HashiCorpVault           Opaque   `json:"hashiCorpVault,omitempty" yaml:"hashiCorpVault,omitempty"`
	AzureKeyVault            Opaque   `json:"azureKeyVault,omitempty" yaml:"azureKeyVault,omitempty"`
	GCPSecretManager         Opaque   `json:"gcpSecretManager,omitempty" yaml:"gcpSecretManager,omitempty"`
	AWSSecretManager         Opaque   `json:"awsSecretManager,omitempty" yaml:"awsSecretManager,omitempty"`
	OAuth2                   Opaque   `json:"oauth2,omitempty" yaml:"oauth2,omitempty"`
	BoundServiceAccountToken []Opaque `json:"boundServiceAccountToken,omitempty" yaml:"boundServiceAccountToken,omitempty"`
}

// Opaque is a block whose fields are not interpreted.
type Opaque map[string]any

// ExternalSources names the fields in use whose parameters come from outside Secrets, ConfigMaps and the
// workload's environment, and so cannot be known from Kubernetes objects.
func (s TriggerAuthenticationSpec) ExternalSources() []string {
	var names []string
	for _, source := range []struct {
		name string
		used bool
	}{
		{"podIdentity", s.PodIdentity != nil && s.PodIdentity.Provider != "none"},
		{"filePath", s.FilePath != ""},
		{"hashiCorpVault", s.HashiCorpVault != nil},
		{"azureKeyVault", s.AzureKeyVault != nil},
		{"gcpSecretManager", s.GCPSecretManager != nil},
		{"awsSecretManager", s.AWSSecretManager != nil},
		{"oauth2", s.OAuth2 != nil},
		{"boundServiceAccountToken", len(s.BoundServiceAccountToken) > 0},
	} {
		if source.used {
			names = append(names, source.name)
		}
	}
	return names
}

// KeyRef sets Parameter to one key of a Secret or ConfigMap.
type KeyRef struct {
	Parameter string `json:"parameter" yaml:"parameter"`
	Name      string `json:"name" yaml:"name"`
	Key       string `json:"key" yaml:"key"`
}

// EnvRef sets Parameter to a variable of the scaled workload's pod template.
type EnvRef struct {
	Parameter     string `json:"parameter" yaml:"parameter"`
	Name          string `json:"name" yaml:"name"`
	ContainerName string `json:"containerName,omitempty" yaml:"containerName,omitempty"`
}

// PodIdentity authenticates by the cloud identity of the autoscaler's pod.
type PodIdentity struct {
	Provider              string `json:"provider" yaml:"provider"`
	IdentityID            string `json:"identityId,omitempty" yaml:"identityId,omitempty"`
	IdentityTenantID      string `json:"identityTenantId,omitempty" yaml:"identityTenantId,omitempty"`
	IdentityAuthorityHost string `json:"identityAuthorityHost,omitempty" yaml:"identityAuthorityHost,omitempty"`
	RoleARN               string `json:"roleArn,omitempty" yaml:"roleArn,omitempty"`
	ExternalID            string `json:"externalID,omitempty" yaml:"externalID,omitempty"`
	IdentityOwner         string `json:"identityOwner,omitempty" yaml:"identityOwner,omitempty"`
}
