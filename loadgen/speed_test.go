package loadgen_test

import (
	"testing"
	"time"

	"github.com/lagrig/lagrig/internal/broker"
	"github.com/lagrig/lagrig/loadgen"
)

// BenchmarkSend times a record through the generator and a discarding broker. Its CPU profile also guides the
// compiler when it builds loadgen: see "make pgo".
func BenchmarkSend(b *testing.B) {
	for name, spec := range map[string]loadgen.Spec{
		"100B":        {},
		"keys":        {Keys: "zipf:100k"},
		"template":    {Template: `{"id":{{seq}},"at":"{{time}}","user":"{{uuid}}","n":{{int:1..9}}}`},
		"cloudevents": {CloudEvents: true},
	} {
		b.Run(name, func(b *testing.B) {
			_, config := startBroker(b, broker.Config{Discard: true})
			spec.Rate, config.Count = "max", int64(b.N)
			generator := connect(b, spec, config)
			b.ResetTimer()
			if _, err := generator.Run(b.Context(), time.Time{}); err != nil {
				b.Fatal(err)
			}
		})
	}
}
