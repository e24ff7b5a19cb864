package kube_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/lagrig/lagrig/kind/kube"
)

func TestDecode(t *testing.T) {
	const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	for name, text := range map[string]string{
		"clean":           configMap + "---\n" + configMap,
		"empty documents": "---\n# nothing\n---\n" + configMap + "---\n---\n" + configMap + "---\n",
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(configMap+"---\n"+configMap, "\n", "\r\n"),
	} {
		objects, err := kube.Decode([]byte(text))
		if err != nil || len(objects) != 2 || objects[0].GetAPIVersion() != "v1" {
			t.Errorf("%s: got %v, %v", name, objects, err)
		}
	}
	if _, err := kube.Decode([]byte(configMap + "---\nmetadata: {name: b}\n")); err == nil || !strings.Contains(err.Error(), "manifest 2") {
		t.Errorf("an object with no kind: got %v", err)
	}
}

func TestWaitRemembersWhatItSaw(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	looks := 0
	err := kube.Wait(ctx, "the group", func(ctx context.Context) error {
		if looks++; looks == 1 {
			return errors.New("3 of 4 members assigned")
		}
		cancel()
		return ctx.Err()
	})
	if !errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), "3 of 4 members assigned") {
		t.Errorf("got %v", err)
	}
}
