package topicname_test

import (
	"strings"
	"testing"

	"github.com/lagrig/lagrig/internal/topicname"
)

func TestLegal(t *testing.T) {
	longest := strings.Repeat("a", 249)
	for name, want := range map[string]bool{
		"Orders_v2.eu-1": true, longest: true, longest + "a": false, "": false, "..": false, "a,b": false, "é": false, "a\n": false,
	} {
		if got := topicname.Legal(name); got != want {
			t.Errorf("Legal(%q) = %v", name, got)
		}
	}
}
