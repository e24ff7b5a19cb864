package scenarios

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/suggest"
	"github.com/lagrig/lagrig/internal/yamldoc"
	"github.com/lagrig/lagrig/reports/record"
	"github.com/lagrig/lagrig/scenarios/expect"
)

//go:embed bundled/*.yaml
var bundled embed.FS

// Bundled lists the names of the scenarios that are built in.
func Bundled() []string {
	entries, _ := bundled.ReadDir("bundled") // It is embedded, so it cannot fail.
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = stem(entry.Name())
	}
	return names
}

// Load reads a bundled scenario or a file. manifests, which may be nil, stand in place of the scenario's own.
// Its errors are bad input, and list every problem with its file and line.
func Load(source string, manifests *manifest.Set) (*Scenario, error) {
	if slices.Contains(Bundled(), source) {
		text, _ := bundled.ReadFile("bundled/" + source + ".yaml")
		return Parse(source, text, manifests)
	}
	if _, err := os.Stat(source); errors.Is(err, fs.ErrNotExist) {
		return nil, exit.BadInput.Errorf("%s: no such file or bundled scenario%s; the bundled ones are %s",
			source, suggest.Hint(source, Bundled()), strings.Join(Bundled(), ", "))
	}
	text, err := yamldoc.FileText(source)
	if err != nil {
		return nil, err
	}
	return Parse(source, text, manifests)
}

// Parse is Load for text that is at hand. The files that it names are relative to the folder of path.
func Parse(path string, text []byte, manifests *manifest.Set) (*Scenario, error) {
	documents, err := yamldoc.Parse(path, text)
	switch {
	case err != nil:
		return nil, err
	case len(documents) == 0:
		return nil, exit.BadInput.Errorf("%s: the file is empty", path)
	case documents[0].Find("apiVersion") != nil:
		return nil, exit.BadInput.Errorf("%s: this is a Kubernetes manifest, not a scenario: 'lagrig init %[1]s' makes one for it", path)
	case len(documents) > 1:
		return nil, yamldoc.Problems{documents[1].Problem("", "a second document: a file holds one scenario")}.Err()
	}
	r := resolver{document: documents[0], dir: filepath.Dir(path)}
	if err := r.document.Decode(&r.file).Err(); err != nil {
		return nil, err
	}
	return r.resolve(manifests)
}

// EnvOf returns the env key of a scenario file, for a caller that must know it before it has the manifests. It is
// empty if there is none, or if the file has a fault that Load will name. A pipe is left unread.
func EnvOf(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || slices.Contains(Bundled(), path) {
		return ""
	}
	var file File
	if documents, err := yamldoc.ReadFile(path); err != nil || len(documents) != 1 || documents[0].Decode(&file).Err() != nil {
		return ""
	}
	return file.Env
}

// stem returns a file's name without its folder and extension.
func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// LoadExpectations reads only the expect list of a file, for a record that lasts so long.
func LoadExpectations(path string, lasts time.Duration) ([]record.Expectation, error) {
	documents, err := yamldoc.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 {
		return nil, exit.BadInput.Errorf("%s: the file must hold one document, with an expect list", path)
	}
	var file File
	if err := documents[0].Decode(&file).Err(); err != nil {
		return nil, err
	}
	expectations, problems := expect.Resolve(documents[0], file.Expect, lasts.Seconds())
	return expectations, problems.Err()
}

// beside returns the path of a file that the scenario names.
func (s *Scenario) beside(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(s.Source), path)
}
