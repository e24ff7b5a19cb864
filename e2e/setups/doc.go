// Package setups holds the specs of the examples that docs/examples.md describes. Each is played in the simulator by
// "make test", and against real servers by "make setups".
package setups
