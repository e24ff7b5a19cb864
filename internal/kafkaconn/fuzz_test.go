package kafkaconn

import (
	"strings"
	"testing"
	"unicode/utf8"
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

// FuzzProperties stops short of Resolve, which would open whatever files the text names.
func FuzzProperties(f *testing.F) {
	f.Add("# note\nbootstrap.servers = a:1,\\\n  b:2\nclient.id: \\u00e9", `p\a=s#`)
	f.Fuzz(func(t *testing.T, text, password string) {
		_, _ = parseProperties([]byte(text))
		if password = strings.TrimSpace(password); !utf8.ValidString(password) || strings.ContainsAny(password, "\r\n") {
			return
		}
		file, err := parseProperties([]byte("sasl.password=" + password))
		if err != nil {
			t.Fatal(err)
		}
		if got := file.GetString("sasl.password", ""); got != password {
			t.Errorf("got %q, want %q", got, password)
		}
	})
}
