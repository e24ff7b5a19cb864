package manifest

import (
	"cmp"
	"fmt"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/internal/yamldoc"
)

// Authentication is what a trigger's authenticationRef yields.
type Authentication struct {
	// Object is nil if the trigger has no reference, or its object is not in the files.
	Object     *Object
	Parameters map[string]Value
	// Complete says that there can be no parameters but these.
	Complete bool
	// PodIdentity is the provider's name, or "".
	PodIdentity string
}

// TriggerAuthentication decodes an object of that kind, or of its cluster-wide twin.
func (o *Object) TriggerAuthentication() (api.TriggerAuthentication, yamldoc.Problems) {
	var written envelope[api.TriggerAuthenticationSpec]
	problems := o.Decode(&written)
	return api.TriggerAuthentication{APIVersion: o.APIVersion, Kind: o.Kind, Metadata: written.Metadata.Metadata, Spec: written.Spec}, problems
}

// vaults are the sources outside Kubernetes that list the parameters which they supply.
var vaults = []string{"hashiCorpVault.secrets", "azureKeyVault.secrets", "gcpSecretManager.secrets",
	"awsSecretManager.secrets", "boundServiceAccountToken"}

func (s *Set) authentication(scaler *Object, ref *api.AuthenticationRef, workload *Workload) Authentication {
	if ref == nil {
		return Authentication{Complete: true}
	}
	o := s.Referent(scaler, cmp.Or(ref.Kind, api.KindTriggerAuthentication), ref.Name)
	if o == nil {
		return Authentication{}
	}
	auth := Authentication{Object: o, Parameters: map[string]Value{}, Complete: o.Find("spec.filePath") == nil && o.Find("spec.oauth2") == nil}
	if provider := o.Text("spec.podIdentity.provider"); provider != "none" {
		auth.PodIdentity = provider
	}
	for _, source := range append([]string{"env", "configMapTargetRef", "secretTargetRef"}, vaults...) { // The last wins.
		for i, item := range yamldoc.Items(o.Find("spec." + source)) {
			path, name := fmt.Sprintf("spec.%s[%d]", source, i), field(item, "name")
			value := Value{Secret: true}
			switch source {
			case "env":
				value = workload.Container(field(item, "containerName")).Variable(name)
			case "configMapTargetRef":
				value = s.follow(o, path, KindConfigMap, name, field(item, "key"))
			case "secretTargetRef":
				value = s.follow(o, path, KindSecret, name, field(item, "key"))
			}
			value.Object, value.Path = o, path
			auth.Parameters[field(item, "parameter")] = value
		}
	}
	return auth
}
