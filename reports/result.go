package reports

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/textfile"
	"github.com/lagrig/lagrig/reports/record"
)

// maxResultBytes is the size of the largest result that is read: more than a month at a sample a second.
const maxResultBytes = 1 << 30

// ReadAll returns the runs in each path, which is a result.json or a folder that Write filled.
func ReadAll(paths ...string) ([]*record.Run, error) {
	var runs []*record.Run
	for _, path := range paths {
		for _, file := range resultsIn(path) {
			run, err := Read(file)
			if err != nil {
				return nil, err
			}
			runs = append(runs, run)
		}
	}
	return runs, nil
}

// Protect refuses a baseline, as ReadAll takes it, that writing into out could replace. A run that regressed would
// become the measure for the next, which would then pass.
func Protect(baseline, out string) error {
	for _, path := range resultsIn(baseline) {
		if slices.ContainsFunc(resultsIn(out), func(earlier string) bool { return sameFile(path, earlier) }) {
			return exit.BadInput.Errorf("the baseline %s lies in %s, where it could be overwritten: "+
				"copy it elsewhere, or choose another --out", path, out)
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// resultsIn returns the results that a path stands for. For a folder with none it names the one that is missing.
func resultsIn(path string) []string {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}
	}
	var found []string
	for _, pattern := range []string{resultFile, "*/" + resultFile} {
		matches, _ := fs.Glob(os.DirFS(path), pattern) // The patterns are valid.
		for _, match := range matches {
			found = append(found, filepath.Join(path, match))
		}
	}
	if found == nil {
		return []string{filepath.Join(path, resultFile)}
	}
	return found
}

// Read returns the run in a result.json. Its errors are marked as bad input.
func Read(path string) (*record.Run, error) {
	data, err := textfile.ReadUTF8(path, maxResultBytes)
	if err != nil {
		return nil, exit.BadInput.Wrap(err)
	}
	run, err := decodeRun(data)
	if err != nil {
		return nil, exit.BadInput.Errorf("%s: %w", path, err)
	}
	return run, nil
}

func decodeRun(data []byte) (*record.Run, error) {
	var run record.Run
	err := json.Unmarshal(data, &run) // After a field of the wrong type it goes on, so the version is known.
	syntax, malformed := errors.AsType[*json.SyntaxError](err)
	mistyped, isMistyped := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case len(bytes.TrimSpace(data)) == 0:
		return nil, errors.New("the file is empty")
	case malformed && errors.Is(json.NewDecoder(bytes.NewReader(data)).Decode(&struct{}{}), io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("the file is truncated: its JSON breaks off on line %d", lineAt(data, int64(len(data))))
	case malformed:
		return nil, fmt.Errorf("not a result.json: on line %d, %w", lineAt(data, syntax.Offset), err)
	case run.FormatVersion > record.FormatVersion:
		return nil, fmt.Errorf("formatVersion %d is newer than the %d that this lagrig reads: upgrade lagrig",
			run.FormatVersion, record.FormatVersion)
	case isMistyped && mistyped.Field != "":
		key := strings.NewReplacer("Judgement.", "", "Evidence.", "").Replace(mistyped.Field) // These are inlined.
		return nil, fmt.Errorf("%s cannot be a JSON %s (on line %d)", key, mistyped.Value, lineAt(data, mistyped.Offset))
	case run.FormatVersion != record.FormatVersion:
		return nil, errors.New("not a result.json: it has no formatVersion")
	case err != nil:
		return nil, err
	}
	return &run, run.Validate()
}

// lineAt returns the line of the last byte before offset.
func lineAt(data []byte, offset int64) int {
	return 1 + bytes.Count(data[:max(offset-1, 0)], []byte("\n"))
}
