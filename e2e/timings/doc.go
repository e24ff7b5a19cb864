// Package timings times every command that ends by itself, and the importable entry points, on generated inputs of
// three sizes: make bench-commands. docs/benchmarks/commands.md has the figures.
package timings
