package node

import "sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

// controlPlanePatch suits a throwaway cluster on a busy machine. With one node there is no leader to elect, and a
// lease that is renewed late would only restart its holder. The HPA's settings stay those of a real cluster.
const controlPlanePatch = `
kind: ClusterConfiguration
controllerManager:
  extraArgs: {leader-elect: "false"}
scheduler:
  extraArgs: {leader-elect: "false"}
etcd:
  local:
    extraArgs: {unsafe-no-fsync: "true"}
`

func config(ref string, ports []int32) *v1alpha4.Cluster {
	node := v1alpha4.Node{Role: v1alpha4.ControlPlaneRole, Image: ref}
	for _, port := range ports {
		node.ExtraPortMappings = append(node.ExtraPortMappings, v1alpha4.PortMapping{ContainerPort: port, ListenAddress: "127.0.0.1"})
	}
	return &v1alpha4.Cluster{Nodes: []v1alpha4.Node{node}, KubeadmConfigPatches: []string{controlPlanePatch}}
}
