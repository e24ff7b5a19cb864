package manifest

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/internal/yamldoc"
)

// Stdin is the path that stands for standard input, and StdinName is what messages call it.
const (
	Stdin     = "-"
	StdinName = "<stdin>"
)

// Load reads files, folders and, for "-", stdin. Its error lists every file that cannot be read or is still a template.
func Load(stdin io.Reader, paths ...string) (*Set, error) {
	s := Read(stdin, paths...)
	if err := slices.Concat(s.Unreadable, s.Templates).Err(); err != nil {
		return nil, err
	}
	return s, nil
}

// Read is Load for callers that go on after a bad file: the set says which were bad.
//
// A folder is searched at any depth for .yaml, .yml and .json files, apart from hidden folders, node_modules and
// vendor. Files that a kustomization in the set applies as patches are left out, since they are parts of objects.
func Read(stdin io.Reader, paths ...string) *Set {
	l := loader{seen: map[string]bool{}, patches: map[string]bool{}}
	for _, path := range paths {
		if info, err := os.Stat(path); path == Stdin && stdin != nil {
			content, err := yamldoc.Text(StdinName, stdin)
			l.parse(StdinName, content, err)
		} else if err == nil && info.IsDir() {
			l.folder(path)
		} else if l.isNew(path) {
			content, err := yamldoc.FileText(path)
			l.parse(path, content, err)
		}
	}
	l.Objects = slices.DeleteFunc(l.Objects, func(o *Object) bool { return l.patches[filepath.Clean(o.File)] })
	l.link()
	return &l.Set
}

type loader struct {
	Set
	seen, patches map[string]bool
}

func (l *loader) isNew(path string) bool {
	path = filepath.Clean(path)
	defer func() { l.seen[path] = true }()
	return !l.seen[path]
}

func (l *loader) folder(root string) {
	// The walk records its errors and goes on. Unlike filepath.WalkDir, this one follows a root that is a link.
	_ = fs.WalkDir(os.DirFS(root), ".", func(relative string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, relative)
		switch {
		case err != nil:
			l.fail(path, err)
		case entry.IsDir():
			if name := entry.Name(); relative != "." && (name[0] == '.' || name == "node_modules" || name == "vendor") {
				return fs.SkipDir
			}
		case slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))) && l.isNew(path):
			content, err := yamldoc.FileText(path)
			if err != nil || isKustomization(path) || bytes.Contains(content, []byte("apiVersion")) ||
				bytes.Contains(content, []byte("kind: Scaled")) { // Whether other files parse is not our business.
				l.parse(path, content, err)
			}
		}
		return nil
	})
}

func (l *loader) parse(path string, content []byte, err error) {
	if err != nil {
		l.fail(path, err)
		return
	}
	documents, err := yamldoc.Parse(path, content)
	if line := templateLine(content, documents, err != nil); line > 0 {
		l.Templates = append(l.Templates, yamldoc.Problem{File: path, Line: line, Cause: renderAdvice(path, content)})
		return
	}
	if err != nil {
		l.fail(path, err)
	}
	for _, document := range documents {
		if isKustomization(path) {
			l.notePatches(document)
		} else {
			l.add(document)
		}
	}
}

func (l *loader) fail(path string, err error) {
	problems, ok := errors.AsType[yamldoc.Problems](err)
	if !ok {
		problems = yamldoc.Problems{{File: path, Cause: err.Error()}}
	}
	l.Unreadable = append(l.Unreadable, problems...)
}

func isKustomization(path string) bool {
	return strings.HasPrefix(filepath.Base(path), "kustomization.y")
}

func (l *loader) notePatches(kustomization yamldoc.Document) {
	for _, key := range []string{"patches", "patchesStrategicMerge"} {
		for _, patch := range yamldoc.Items(kustomization.Find(key)) {
			l.patches[filepath.Join(filepath.Dir(kustomization.File), text(patch)+field(patch, "path"))] = true
		}
	}
}
