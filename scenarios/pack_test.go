package scenarios_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lagrig/lagrig/scenarios"
	"github.com/lagrig/lagrig/scenarios/sim"
)

func TestAnUnpackedPlanPlaysTheSameRunWithoutTheUsersFiles(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"trace.csv": "0,10\n10,300\n20,0\n", "orders.jsonl": "{}\n{\"a\": 1}\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	text := strings.Replace(valid, `"100:20s"`, `"@trace.csv", scale: 2, keys: "zipf:50", payloadFile: orders.jsonl`, 1) +
		"initial: {replicas: 0, backlog: 7}\nfaults: [{at: 3s, blockPartition: 0, for: 2s}]"
	scenario, err := scenarios.Parse(filepath.Join(dir, "s.yaml"), []byte(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := scenario.Plan(&sim.Environment{}, scenarios.Options{Autoscaler: scenarios.Rate, Seed: 5})
	if err != nil {
		t.Fatal(err)
	}
	packed, err := plan.Pack()
	if err = errors.Join(err, os.RemoveAll(dir)); err != nil {
		t.Fatal(err)
	}
	unpacked, err := scenarios.Unpack(packed, t.TempDir(), plan.Environment)
	if err != nil {
		t.Fatal(err)
	}
	want, _ := plan.Run(t.Context(), nil)
	got, _ := unpacked.Run(t.Context(), nil)
	if diff := cmp.Diff(want.Evidence, got.Evidence); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyTheSamplesOfAFolderAreSentToACluster(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	for name, text := range map[string]string{"a.bin": "first", "b.bin": "second", ".env": "secret", "private/key": "secret"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(dir, link); err != nil {
		t.Fatal(err)
	}
	for _, folder := range []string{dir, ".", link} {
		text := strings.Replace(valid, `"100:20s"`, fmt.Sprintf(`"100:20s", payloadFormat: binary, payloadFile: %q`, folder), 1)
		plan, err := parse(t, text).Plan(&sim.Environment{}, scenarios.Options{})
		if err != nil {
			t.Fatal(err)
		}
		packed, err := plan.Pack()
		if err != nil {
			t.Fatal(err)
		}
		there := t.TempDir()
		if _, err := scenarios.Unpack(packed, there, plan.Environment); err != nil {
			t.Fatal(err)
		}
		var sent []string
		err = filepath.WalkDir(there, func(path string, _ fs.DirEntry, err error) error {
			if content, _ := os.ReadFile(path); len(content) > 0 {
				sent = append(sent, string(content))
			}
			return err
		})
		if diff := cmp.Diff([]string{"first", "second"}, sent); diff != "" || err != nil {
			t.Errorf("from %s (%v): %s", folder, err, diff)
		}
	}
}
