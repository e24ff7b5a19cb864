// Package textfile reads files as editors and spreadsheets save them, up to a limit.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is the limit for a file whose format has none of its own.
const MaxBytes = 256 << 20

// Path resolves a path that may be relative to dir.
func Path(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Read returns the text of a file, as Decode gives it.
func Read(path string) ([]byte, error) {
	data, err := ReadBytes(path, MaxBytes)
	return Decode(data), err
}

// ReadBytes returns a file as it is, unless it has more than limit bytes.
func ReadBytes(path string, limit int64) ([]byte, error) {
	file, err := open(path, limit)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(path, file, limit)
}

// ReadUTF8 is Read for a large file whose line ends do not matter. It keeps them, and decodes as it reads.
func ReadUTF8(path string, limit int64) ([]byte, error) {
	file, err := open(path, limit)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(path, transform.NewReader(file, toUTF8()), limit)
}

// open refuses a file that is known to be too large before any of it is read.
func open(path string, limit int64) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > limit {
		return nil, tooLarge(path, limit)
	}
	return os.Open(path)
}

// ReadAll is ReadBytes for a stream, which errors call by name.
func ReadAll(name string, r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return nil, tooLarge(name, limit)
	}
	return data, err
}

func tooLarge(name string, limit int64) error {
	return &fs.PathError{Op: "read", Path: name, Err: fmt.Errorf("larger than the limit of %s", humanize.IBytes(uint64(limit)))}
}

// Decode returns data without its byte order mark, as UTF-8 if the mark says UTF-16, and with \n as its line ends.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(toUTF8(), data)
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

// toUTF8 follows a byte order mark and drops it. It never fails: bad UTF-16 is replaced.
func toUTF8() transform.Transformer { return unicode.BOMOverride(transform.Nop) }
