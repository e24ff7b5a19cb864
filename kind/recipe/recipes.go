package recipe

import (
	"github.com/lagrig/lagrig/internal/kraft"
	"github.com/lagrig/lagrig/kind/prereq"
)

// The versions that recipes build, which are also those of the official images.
const (
	KubernetesVersion = "1.34.3"
	KEDAVersion       = "2.20.2"
)

var (
	goTool     = prereq.Program{Name: "go", Help: "see https://go.dev/doc/install"}
	micromamba = prereq.Program{Name: "micromamba", Help: "see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"}
	openssl    = prereq.Packaged("openssl", "openssl")
)

// The recipes. Each script's first lines list its products.
var (
	// ControlPlane is etcd, kube-apiserver and their peers, as plain programs.
	ControlPlane = Recipe{
		name:     "control-plane",
		module:   "etcd",
		settings: []string{"KUBERNETES_VERSION=" + KubernetesVersion},
		programs: []prereq.Program{goTool, micromamba},
	}

	debian = Recipe{
		name:     "debian",
		programs: []prereq.Program{prereq.Packaged("debootstrap", "debootstrap", "debian-archive-keyring")},
		asRoot:   true,
	}

	// Node is a kind node image.
	Node = Recipe{
		name:     "node",
		files:    []string{"node", "Corefile"},
		settings: []string{"KUBERNETES_VERSION=" + KubernetesVersion},
		parts:    []Recipe{debian, ControlPlane},
		programs: []prereq.Program{openssl},
		asRoot:   true,
	}

	// KafkaJars is the class path of Apache Kafka and its tools.
	KafkaJars = Recipe{
		name:     "kafka-jars",
		files:    []string{"kafka.pom"},
		settings: []string{"KAFKA_VERSION=" + kraft.Version},
		programs: []prereq.Program{prereq.Packaged("mvn", "maven")},
	}

	// Kafka is an Apache Kafka image.
	Kafka = Recipe{
		name:     "kafka",
		parts:    []Recipe{KafkaJars},
		programs: []prereq.Program{prereq.Packaged("jlink", "default-jdk-headless"), openssl},
		asRoot:   true,
	}

	// KEDA is KEDA's two programs.
	KEDA = Recipe{
		name:     "keda",
		module:   "keda",
		settings: []string{"KEDA_VERSION=" + KEDAVersion},
		programs: []prereq.Program{goTool},
	}

	// KEDAManifests is what KEDA's manifests are rendered from.
	KEDAManifests = Recipe{name: "keda-manifests", module: "keda", programs: []prereq.Program{goTool}}
)
