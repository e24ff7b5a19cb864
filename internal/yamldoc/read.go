// Package yamldoc reads the YAML that users write, and says where it is wrong: file, line, field path and cause.
// Its own messages never quote a value, since any value may be a secret. Its errors are marked as bad input.
package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/internal/textfile"
)

const (
	// MaxBytes is the size of the largest input: some 30,000 manifests in one stream.
	MaxBytes = 32 << 20
	// MaxKeys is the most keys in one mapping, which bounds the cost of a look-up.
	MaxKeys = 10_000
)

// Document is one YAML document, or a part of one, and the file it came from.
type Document struct {
	File string
	Root *yaml.Node // Never a yaml.DocumentNode. Comments and aliases are kept.
}

// ReadFile returns the documents of a file, as Parse does.
func ReadFile(path string) ([]Document, error) {
	text, err := FileText(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// FileText returns the content of a file, as Text does.
func FileText(path string) ([]byte, error) {
	data, err := textfile.ReadBytes(path, MaxBytes)
	return decodeText(data), unreadable(path, err)
}

// Text reads at most MaxBytes of UTF-8 or UTF-16, and returns them as UTF-8 with no byte order mark and LF line ends.
func Text(name string, r io.Reader) ([]byte, error) {
	data, err := textfile.ReadAll(name, r, MaxBytes)
	return decodeText(data), unreadable(name, err)
}

// decodeText also mends what the parser would refuse: a comment in a legacy encoding, and the byte order marks that
// joining files with cat leaves.
func decodeText(data []byte) []byte {
	text := bytes.ToValidUTF8(textfile.Decode(data), []byte("\ufffd"))
	return bytes.ReplaceAll(text, []byte("\n\ufeff"), []byte("\n"))
}

func unreadable(name string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return Problems{{File: name, Cause: err.Error()}}.Err()
}

// Parse returns the documents of text that are not empty. With an error it returns those that came before the fault.
func Parse(name string, text []byte) ([]Document, error) {
	var documents []Document
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	budget := budget{left: 1<<20 + 8*len(text), sizes: map[*yaml.Node]int{}}
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return documents, Problems{syntaxProblem(name, text, err)}.Err()
		}
		root := document.Content[0]
		if _, excess := budget.measure(root); excess != nil {
			cause := fmt.Sprintf("a mapping has more than the limit of %d keys", MaxKeys)
			if excess.Kind == yaml.AliasNode {
				cause = "aliases expand to far more than the file holds, or without end"
			}
			return documents, Problems{{File: name, Line: excess.Line, Cause: cause}}.Err()
		}
		if IsNull(root) {
			continue
		}
		root.HeadComment = strings.TrimPrefix(document.HeadComment+"\n"+root.HeadComment, "\n")
		root.FootComment = strings.Trim(root.FootComment+"\n"+document.FootComment, "\n")
		documents = append(documents, Document{name, root})
	}
}

var (
	syntaxError   = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
	codeFence     = regexp.MustCompile("(?m)^(?:```|~~~)") // Indented, it may be part of a block of text.
)

func syntaxProblem(name string, text []byte, err error) Problem {
	if fence := codeFence.FindIndex(text); fence != nil {
		return Problem{File: name, Line: lineAfter(text[:fence[0]]),
			Cause: "not valid YAML: this line is a Markdown code fence; keep only what stands between the fences"}
	}
	parts := syntaxError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1]) // The parser leaves out line 1.
	line, cause := max(line, 1), parts[2]
	if anchor := unknownAnchor.FindStringSubmatch(cause); anchor != nil { // It may be an unquoted password.
		before, _, _ := bytes.Cut(text, []byte("*"+anchor[1]))
		line = lineAfter(before)
		cause = "an alias names no anchor; quote a value that begins with *"
	}
	if strings.Contains(cause, "cannot start any token") {
		cause += "; indent with spaces, not tabs, and quote a value that begins with @, % or `"
	}
	if before, _, found := bytes.Cut(text, []byte("\u00a0")); found {
		cause += fmt.Sprintf("; line %d has a no-break space, which YAML does not take for a space", lineAfter(before))
	}
	return Problem{File: name, Line: line, Cause: "not valid YAML: " + cause}
}

func lineAfter(before []byte) int { return 1 + bytes.Count(before, []byte("\n")) }

// budget bounds what aliases add to a file, so that every walk that follows them stays linear in its size.
type budget struct {
	left  int
	sizes map[*yaml.Node]int // Of each finished anchor, in bytes and nodes, with its own aliases expanded.
}

// measure returns node's size, or else the alias at which the budget runs out, or a mapping with too many keys.
func (b *budget) measure(node *yaml.Node) (size int, excess *yaml.Node) {
	if node.Kind == yaml.MappingNode && len(node.Content) > 2*MaxKeys {
		return 0, node
	}
	if node.Kind == yaml.AliasNode {
		size, finished := b.sizes[node.Alias] // An unfinished anchor contains this alias.
		if b.left -= size; !finished || b.left < 0 {
			return 0, node
		}
		return size, nil
	}
	size = 1 + len(node.Value)
	for _, child := range node.Content {
		childSize, excess := b.measure(child)
		if excess != nil {
			return 0, excess
		}
		size += childSize
	}
	if node.Anchor != "" {
		b.sizes[node] = size
	}
	return size, nil
}
