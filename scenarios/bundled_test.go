package scenarios_test

import (
	"testing"

	"github.com/lagrig/lagrig/scenarios"
)

func TestBundledLoad(t *testing.T) {
	for _, name := range scenarios.Bundled() {
		if _, err := scenarios.Load(name, nil); err != nil {
			t.Error(err)
		}
	}
}
