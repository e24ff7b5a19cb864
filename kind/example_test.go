package kind_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/lagrig/lagrig/kind"
)

func ExampleUp() {
	ctx := context.Background()
	cluster, err := kind.Up(ctx, kind.Options{Progress: os.Stderr})
	if err != nil {
		log.Fatal(err)
	}
	ref, err := cluster.LoadImage(ctx, "my-consumer:dev")
	if err != nil {
		log.Fatal(err)
	}
	pod := fmt.Appendf(nil, `
apiVersion: v1
kind: Pod
metadata: {name: consumer}
spec:
  containers:
    - {name: consumer, image: %q, imagePullPolicy: Never, env: [{name: BROKERS, value: %q}]}
`, ref, cluster.Kafka.ClusterAddr())
	if err := cluster.Install(ctx, "default", pod); err != nil {
		log.Fatal(err, cluster.CollectLogs(ctx, "default", "logs"))
	}
}
