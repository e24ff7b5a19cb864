// Package e2e holds the Ginkgo specs that play scenarios on a kind cluster. Run them with "make e2e".
package e2e
