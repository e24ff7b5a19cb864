// Lagrig proves that Kafka consumers will autoscale before production tests it.
package main

import (
	"github.com/lagrig/lagrig/cmd/lagrig/app"
	"github.com/lagrig/lagrig/internal/cli"
)

func main() { cli.Main(app.New()) }
