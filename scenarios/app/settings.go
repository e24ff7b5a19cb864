package app

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/lagrig/lagrig/autoscaler/manifest"
)

// setting is one text that the application is given.
type setting struct {
	// place says where it stands, and key is its name there, if it has one.
	place, key string
	secret     bool
	text       *string
}

// eachSetting visits every text that can tell the application where to connect. visit may change it.
func (w *Workload) eachSetting(visit func(setting)) {
	inMap := func(owner string, secret bool, data map[string]string) {
		for _, key := range slices.Sorted(maps.Keys(data)) {
			text := data[key]
			visit(setting{owner + " " + key, key, secret, &text})
			data[key] = text
		}
	}
	inMap("pod annotation", false, w.Template.Annotations)
	for _, container := range w.Containers() {
		for i := range container.Env {
			variable := &container.Env[i]
			visit(setting{"container " + container.Name + ", variable " + variable.Name, variable.Name, false, &variable.Value})
		}
		commands, hosts := actionsOf(container)
		for _, words := range commands {
			for i := range words {
				visit(setting{"container " + container.Name + ", command line", flagBefore(words, i), false, &words[i]})
			}
		}
		for _, host := range hosts {
			visit(setting{"container " + container.Name + ", probe or hook", "host", false, host})
		}
	}
	for _, source := range w.Sources {
		switch {
		case source.Name == envSecret:
			inMap("app.env", false, source.Data)
		case source.Type != string(corev1.SecretTypeDockerConfigJson): // That one is for the kubelet.
			inMap(source.Kind+" "+source.Name+", key", source.Kind == manifest.KindSecret, source.Data)
		}
	}
}

// flagBefore returns the flag whose value words[i] may be, or "".
func flagBefore(words []string, i int) string {
	if i == 0 || !strings.HasPrefix(words[i-1], "-") || strings.Contains(words[i-1], "=") {
		return ""
	}
	return words[i-1]
}

// actionsOf returns a container's command lines, and the hosts that its probes and hooks name. The kubelet connects
// to those, so no NetworkPolicy stands in the way.
func actionsOf(container *corev1.Container) (commands [][]string, hosts []*string) {
	commands = [][]string{container.Command, container.Args}
	add := func(exec *corev1.ExecAction, get *corev1.HTTPGetAction, socket *corev1.TCPSocketAction) {
		if exec != nil {
			commands = append(commands, exec.Command)
		}
		if get != nil {
			hosts = append(hosts, &get.Host)
		}
		if socket != nil {
			hosts = append(hosts, &socket.Host)
		}
	}
	for _, probe := range []*corev1.Probe{container.StartupProbe, container.ReadinessProbe, container.LivenessProbe} {
		if probe != nil {
			add(probe.Exec, probe.HTTPGet, probe.TCPSocket)
		}
	}
	if container.Lifecycle != nil {
		for _, hook := range []*corev1.LifecycleHandler{container.Lifecycle.PostStart, container.Lifecycle.PreStop} {
			if hook != nil {
				add(hook.Exec, hook.HTTPGet, hook.TCPSocket)
			}
		}
	}
	return commands, hosts
}
