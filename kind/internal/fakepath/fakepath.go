// Package fakepath lets a test decide which programs are installed, and what they do.
package fakepath

import (
	"os"
	"path/filepath"
	"testing"
)

// Set replaces PATH with a folder of shell scripts, given by name, until the test ends.
func Set(t *testing.T, scripts map[string]string) {
	t.Helper()
	dir := t.TempDir()
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
}
