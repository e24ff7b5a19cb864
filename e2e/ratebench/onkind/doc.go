// Package onkind times policy rate against real KEDA on kind, with real Kafka: make bench-rate-kind.
// docs/benchmarks/rate.md has the method and the figures.
package onkind
