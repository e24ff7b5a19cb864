package payload

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lagrig/lagrig/internal/textfile"
	"github.com/lagrig/lagrig/loadgen/internal/draw"
)

// Samples are ready-made values.
type Samples [][]byte

// ReadLines takes each line of a text file that is not blank as a sample.
func ReadLines(path string) (Samples, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	var samples Samples
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, fmt.Errorf("%s:%d is not UTF-8 text; the payload format binary sends a whole file as one value", path, number)
		}
		if len(bytes.TrimSpace(line)) > 0 {
			samples = append(samples, bytes.TrimSuffix(line, []byte("\n")))
		}
	}
	return samples, samples.check(path)
}

// ReadBinary takes a whole file as one sample, or each file of a folder as one, in the order of their names.
// Hidden files are left out.
func ReadBinary(path string) (Samples, error) {
	paths := []string{path}
	if entries, err := os.ReadDir(path); err == nil {
		paths = nil
		for _, entry := range entries {
			if !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
				paths = append(paths, filepath.Join(path, entry.Name()))
			}
		}
	}
	var samples Samples
	total := 0
	for _, file := range paths {
		sample, err := textfile.ReadBytes(file, MaxSize)
		if err != nil {
			return nil, err
		}
		if total += len(sample); total > textfile.MaxBytes {
			return nil, fmt.Errorf("%s holds over %d MiB", path, textfile.MaxBytes>>20)
		}
		samples = append(samples, sample)
	}
	return samples, samples.check(path)
}

func (s Samples) check(path string) error {
	switch {
	case len(s) == 0:
		return fmt.Errorf("%s holds no samples", path)
	case s.Longest() > MaxSize:
		return fmt.Errorf("%s holds a sample of over %d MiB", path, MaxSize>>20)
	}
	return nil
}

// Longest returns the size of the longest sample.
func (s Samples) Longest() int {
	return len(slices.MaxFunc(s, func(a, b []byte) int { return len(a) - len(b) }))
}

// JSON reports whether every sample is a JSON document.
func (s Samples) JSON() bool {
	return !slices.ContainsFunc(s, func(sample []byte) bool { return !json.Valid(sample) })
}

// InOrder goes through the samples again and again.
func (s Samples) InOrder() Payload {
	return fromStore(func(uint64) func(int64) []byte {
		return func(n int64) []byte { return s[n%int64(len(s))] }
	})
}

// AtRandom picks a sample for each record.
func (s Samples) AtRandom() Payload {
	return fromStore(func(seed uint64) func(int64) []byte {
		stream := draw.New(seed, "sample")
		return func(n int64) []byte { return s[stream.Below(n, uint64(len(s)))] }
	})
}
