package textfile_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/lagrig/lagrig/internal/textfile"
)

func TestDecode(t *testing.T) {
	for _, saved := range []string{"é\nb", "é\r\nb", "é\rb", "\ufeffé\nb", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00", "\xfe\xff\x00\xe9\x00\n\x00b"} {
		if got := string(textfile.Decode([]byte(saved))); got != "é\nb" {
			t.Errorf("%q gave %q", saved, got)
		}
	}
}

func TestReadUTF8(t *testing.T) {
	path := filepath.Join(t.TempDir(), "saved")
	for saved, want := range map[string]string{
		"": "", "1": "1", "é\r\n": "é\r\n", "\ufeffé": "é", "\xff\xfe\xe9\x00": "é", "\xfe\xff\x00\xe9": "é",
	} {
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := textfile.ReadUTF8(path, 100); err != nil || string(got) != want {
			t.Errorf("%q gave %q, %v", saved, got, err)
		}
	}
}

func TestWhatIsOverTheLimitIsRefused(t *testing.T) {
	const limit = 1 << 20
	path, data := filepath.Join(t.TempDir(), "big"), make([]byte, limit+1)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	_, ofFile := textfile.ReadBytes(path, limit)
	_, ofText := textfile.ReadUTF8(path, limit)
	_, ofStream := textfile.ReadAll(path, bytes.NewReader(data), limit)
	for _, err := range []error{ofFile, ofText, ofStream} {
		if want := "read " + path + ": larger than the limit of 1.0 MiB"; err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if got, err := textfile.ReadBytes(path, limit+1); err != nil || len(got) != len(data) {
		t.Errorf("a file at the limit gave %d bytes, %v", len(got), err)
	}
}
