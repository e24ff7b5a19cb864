// Package fidelity holds the simulator against a real cluster: "make fidelity" plays the same scenarios in both, with
// the same clock phases, and writes a table of how far they are apart.
package fidelity
