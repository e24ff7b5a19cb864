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

// TagImage gives an image in the node a second name, under which a pod then finds it without a pull.
func (c *Cluster) TagImage(ctx context.Context, loaded, name string) error {
	_, err := c.node.Run(ctx, nil, "ctr", "--namespace=k8s.io", "images", "tag", "--force", loaded, name)
	return err
}
