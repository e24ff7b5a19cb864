// Package insim holds policy rate against the best settings of KEDA's rules, over generated scenarios in the
// simulator: make bench-rate. docs/benchmarks/rate.md has the method and the figures.
package insim
