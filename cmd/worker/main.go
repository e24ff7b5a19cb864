// Worker is one replica of the consumer that lagrig scales in a cluster.
package main

import (
	"github.com/lagrig/lagrig/cmd/worker/app"
	"github.com/lagrig/lagrig/internal/cli"
)

func main() { cli.Main(app.New()) }
