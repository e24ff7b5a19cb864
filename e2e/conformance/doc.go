// Package conformance holds the evidence that policy lag decides as KEDA does. It has only tests.
//
// Under the build tag "conformance" they put cases before real KEDA and the real HPA on the kind cluster, and store
// what those answered in testdata. Without it they replay the stored answers, and need only Go.
package conformance
