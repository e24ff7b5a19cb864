// Package manifest loads the Kubernetes objects that users keep in files, and follows the references between them.
// Every object remembers its file and lines, and keeps its YAML with the comments. Nothing here contacts a cluster.
package manifest

import (
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/internal/yamldoc"
)

// Kinds that are read beside those of package api.
const (
	KindScaledJob = "ScaledJob"
	KindSecret    = "Secret"
	KindConfigMap = "ConfigMap"
)

// Object is one Kubernetes object.
type Object struct {
	// Document is the object in today's API. For a legacy object it is a converted copy that has the original's lines.
	yamldoc.Document
	// Written is the object as it stands in the file. Unless the object is legacy, it is Root itself.
	Written *yaml.Node

	APIVersion, Kind, Name string
	Namespace              string // Empty if it is left to whoever applies the file.

	// Doubts are the points on which the conversion from the legacy API had to guess or give up.
	Doubts yamldoc.Problems
}

func newObject(document yamldoc.Document) *Object {
	o := &Object{Document: document, Written: document.Root}
	o.APIVersion, o.Kind = o.Text("apiVersion"), o.Text("kind")
	o.Name, o.Namespace = o.Text("metadata.name"), o.Text("metadata.namespace")
	return o
}

// Text returns the single value at path, or "".
func (o *Object) Text(path string) string { return text(o.Find(path)) }

// Group is the API group: apps for apps/v1.
func (o *Object) Group() string {
	group, _, _ := strings.Cut(o.APIVersion, "/")
	return group
}

// Legacy reports whether the object was written for KEDA 1.
func (o *Object) Legacy() bool { return o.Root != o.Written }

// IsDaprKafka reports whether the object is a Dapr Component for Kafka's pub/sub.
func (o *Object) IsDaprKafka() bool {
	return o.Kind == "Component" && o.Group() == "dapr.io" && o.Text("spec.type") == "pubsub.kafka"
}

// IsScaler reports whether the object is a ScaledObject or a ScaledJob.
func (o *Object) IsScaler() bool { return o.Kind == api.KindScaledObject || o.Kind == KindScaledJob }

// IsAuthentication reports whether the object is a TriggerAuthentication or a ClusterTriggerAuthentication.
func (o *Object) IsAuthentication() bool {
	return o.Kind == api.KindTriggerAuthentication || o.Kind == api.KindClusterTriggerAuthentication
}

// QualifiedName is NAMESPACE/NAME, or the name alone.
func (o *Object) QualifiedName() string {
	if o.Namespace == "" {
		return o.Name
	}
	return o.Namespace + "/" + o.Name
}

func text(node *yaml.Node) string {
	if yamldoc.IsNull(node) {
		return ""
	}
	return node.Value
}

// field returns the single value of a mapping's key, or "".
func field(node *yaml.Node, key string) string { return text(yamldoc.Lookup(node, key).Value) }

// Set is the objects of some files, in the order in which they were read.
type Set struct {
	Objects []*Object
	// Unreadable are the files, or their ends, that could not be read.
	Unreadable yamldoc.Problems
	// Templates are the files that must be rendered before they can be read.
	Templates yamldoc.Problems

	index map[indexKey][]*Object
}

// indexKey finds objects within one file, one folder or, with no scope, anywhere.
type indexKey struct{ scope, kind, namespace, name string }

// Any stands for every name, or every namespace, in a look-up.
const Any = "*"

// New makes a set of documents that have been parsed already. Lists are unpacked, legacy objects are converted, and
// documents that are not Kubernetes objects are left out.
func New(documents ...yamldoc.Document) *Set {
	s := &Set{}
	for _, document := range documents {
		s.add(document)
	}
	s.link()
	return s
}

func (s *Set) add(document yamldoc.Document) {
	document.Root = yamldoc.Resolve(document.Root)
	o := newObject(document)
	items := yamldoc.Items(document.Root)
	if strings.HasSuffix(o.Kind, "List") {
		items = yamldoc.Items(o.Find("items"))
	} else if o.APIVersion != "" || o.IsScaler() || o.IsAuthentication() {
		s.Objects = append(s.Objects, o)
	}
	for _, item := range items {
		s.add(yamldoc.Document{File: document.File, Root: item})
	}
}

// link indexes the objects and converts the legacy ones, which takes their references.
func (s *Set) link() {
	for _, o := range s.Objects {
		o.convert()
	}
	s.index = make(map[indexKey][]*Object, 4*len(s.Objects))
	for _, o := range s.Objects {
		for _, scope := range o.scopes() {
			for _, key := range []indexKey{{scope, o.Kind, o.Namespace, o.Name}, {scope, o.Kind, Any, o.Name},
				{scope, o.Kind, o.Namespace, Any}, {scope, o.Kind, Any, Any}} {
				s.index[key] = append(s.index[key], o)
			}
		}
	}
	s.convertAuthModes()
}

func (o *Object) scopes() [3]string { return [3]string{o.File, filepath.Dir(o.File) + "/", ""} }

// Nearest returns the objects of a kind and name that a reference from another object could mean. A tree often holds
// the same names once per environment, so those in the same file come first, then those in the same folder. An object
// without a namespace can be in any, but is taken only if none has the namespace asked for. The result must not be
// changed.
func (s *Set) Nearest(from *Object, kind, namespace, name string) []*Object {
	namespaces := [2]string{namespace, ""}
	if namespace == "" {
		namespaces[1] = Any
	}
	for _, namespace := range namespaces {
		for _, scope := range from.scopes() {
			if found := s.index[indexKey{scope, kind, namespace, name}]; found != nil {
				return found
			}
		}
	}
	return nil
}

// Referent returns the object that from means by a kind and name in its own namespace, or nil if there is none or
// there are several.
func (s *Set) Referent(from *Object, kind, name string) *Object {
	namespace := from.Namespace
	if kind == api.KindClusterTriggerAuthentication || from.Kind == api.KindClusterTriggerAuthentication {
		namespace = Any // Its Secrets are in KEDA's namespace, whichever that is.
	}
	if found := s.Nearest(from, kind, namespace, name); len(found) == 1 && name != Any {
		return found[0]
	}
	return nil
}
