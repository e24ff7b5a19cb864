package check

import (
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/yamldoc"
)

// WriteConverted writes the set's KEDA objects in today's API, comments kept. Other objects, Secrets among them, need
// no conversion and are left out. A credential written inline is replaced by a placeholder, which a check then reports.
func WriteConverted(w io.Writer, set *manifest.Set) error {
	objects := slices.DeleteFunc(slices.Clone(set.Objects), func(o *manifest.Object) bool { return !o.IsScaler() && !o.IsAuthentication() })
	if len(objects) == 0 {
		return nil // An encoder refuses to close an empty stream.
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	for _, o := range objects {
		root := manifest.Clone(o.Root)
		redact(root)
		if err := encoder.Encode(root); err != nil {
			return err
		}
	}
	return encoder.Close()
}

const redacted = "<redacted>"

func redact(node *yaml.Node) {
	for _, entry := range yamldoc.Entries(node) {
		name := entry.Key.Value
		if variable := yamldoc.Lookup(node, "name").Value; name == "value" && variable != nil {
			name = variable.Value
		}
		refersToKey := name == "key" && yamldoc.Lookup(node, "name").Key != nil || name == "secretKey" || yamldoc.Lookup(node, "parameter").Key != nil
		if !refersToKey && isCredential(name, entry.Value.Value) || name == "kubectl.kubernetes.io/last-applied-configuration" {
			entry.Value.SetString(redacted)
		}
	}
	flag := "" // The items may be the arguments of a job's container.
	for _, item := range yamldoc.Items(node) {
		if text := item.Value; strings.HasPrefix(text, "-") && !strings.Contains(text, "=") {
			flag = text
			continue
		}
		if isCredential(flag, item.Value) {
			item.SetString(redacted)
		}
		flag = ""
	}
	for _, child := range node.Content {
		redact(child)
	}
}
