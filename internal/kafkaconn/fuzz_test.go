package kafkaconn

import (
	"strings"
	"testing"
)

func FuzzLoginKeepsAnyPassword(f *testing.F) {
	f.Add(`a"b\c;d='e`)
	f.Fuzz(func(t *testing.T, password string) {
		_, _ = parseLogin(password)
		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(password)
		if got, err := parseLogin(`x.Module required password="` + quoted + `";`); err != nil || got.options["password"] != password {
			t.Errorf("got %q, %v", got.options, err)
		}
	})
}
