// Loadgen sends records to a Kafka topic on a timetable that a slow broker cannot shift.
package main

import (
	"github.com/lagrig/lagrig/internal/cli"
	"github.com/lagrig/lagrig/loadgen/command"
)

func main() { cli.Main(command.New(command.TuneProcess)) }
