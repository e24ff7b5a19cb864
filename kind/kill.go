package kind

import (
	"context"
	"strings"
)

// KillContainer sends SIGKILL to a container, given its id as a pod's status shows it.
func (c *Cluster) KillContainer(ctx context.Context, id string) error {
	_, err := c.node.Run(ctx, nil, "ctr", "--namespace=k8s.io", "tasks", "kill", "--signal=KILL", strings.TrimPrefix(id, "containerd://"))
	return err
}
