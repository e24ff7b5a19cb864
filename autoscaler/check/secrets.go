package check

import (
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/manifest"
	"github.com/lagrig/lagrig/internal/yamldoc"
)

var (
	// substitution is what a tool should have replaced: ${X}, $(X), $X, {{ x }}, #{x}#, __X__.
	substitution = regexp.MustCompile(`\$\{[A-Za-z_][^}]*\}|\$\([A-Za-z_][\w.]*\)|\$[A-Z][A-Z0-9_]{2,}\b|\{\{.*?\}\}|#\{[\w.-]+\}#?|__[A-Z][A-Z0-9_]*__`)
	// blank is what a person should have replaced: <host>, CHANGE_ME, YOUR_TOPIC, QUEUE_PLACEHOLDER.
	blank = regexp.MustCompile(`<[A-Za-z][^<>]*>|\b[\w-]*(PLACEHOLDER|REPLACE_|REPLACE-|_HERE\b)[\w-]*|^(TODO|FIXME)$|\bX{4,}\b|` +
		`(?i:\b(change|replace)[_-]?(me|this)\b|\byour[_-][\w-]+)`)

	secretName  = regexp.MustCompile(`(?i)pas+w|pwd|secret|token$|jaas|credentials?$|(api|access|private|client|tls).?key|keytab|^connection(string)?$|authvalue`)
	pointerName = regexp.MustCompile(`(?i)(FromEnv|File|Path|Name|Ref|Url|Uri)$`)
	// embeddedSecret is a password inside a URL, a header or a connection string.
	embeddedSecret = regexp.MustCompile(`(?i):[^\s/@,"]+@([a-z\[]|\d+\.)|(password|SharedAccessKey|AccountKey|Authorization|token|api.?key)=[^\s"'~]`)
	// lookalike is what can stand where such a password would: the digest after an image's tag, or a variable.
	lookalike = regexp.MustCompile(`@sha256:|\$\(\w+\)`)
)

// placeholderIn returns the first placeholder in text, or "".
func placeholderIn(text string) string {
	if strings.ContainsAny(text, "${_") {
		if found := substitution.FindString(text); found != "" {
			return found
		}
	}
	if !mayBeBlank(text) {
		return ""
	}
	return blank.FindString(text)
}

// mayBeBlank spares nearly every value the slow pattern.
func mayBeBlank(text string) bool {
	lower := strings.ToLower(text)
	for _, sign := range []string{"<", "place", "_here", "todo", "fixme", "xxxx", "change", "your"} {
		if strings.Contains(lower, sign) {
			return true
		}
	}
	return false
}

func looksSecret(name string) bool {
	if key, known := api.LookupKey(api.TriggerKafka, name); known {
		return key.Secret
	}
	return secretName.MatchString(name) && !pointerName.MatchString(name)
}

// isCredential reports whether a setting holds a secret, by its name or by the look of its value.
func isCredential(name, value string) bool {
	if value == "" || value == "true" || value == "false" || name == "query" || placeholderIn(value) == value {
		return false
	}
	const shortestKey = 32 // A shorter "key" names an entry of something.
	return looksSecret(name) && (name != "key" || len(value) >= shortestKey) ||
		strings.ContainsAny(value, "@=") && embeddedSecret.MatchString(lookalike.ReplaceAllString(value, " "))
}

// placeholders reports those in the object's name, namespace and spec, and returns their paths.
func (s subject) placeholders() (paths []string) {
	var walk func(node *yaml.Node, path string)
	walk = func(node *yaml.Node, path string) {
		if node == nil || path == "spec.jobTargetRef" {
			return
		}
		for i, item := range yamldoc.Items(node) {
			walk(item, path+"["+strconv.Itoa(i)+"]")
		}
		for _, entry := range yamldoc.Entries(node) {
			walk(entry.Value, path+"."+yamldoc.KeyName(entry.Key))
		}
		if s.placeholder(path, node.Value) {
			paths = append(paths, path)
		}
	}
	for _, path := range []string{"metadata.name", "metadata.namespace", "spec"} {
		walk(s.Find(path), path)
	}
	return paths
}

func (s subject) placeholder(path, value string) bool {
	name, found := lastKey(path), placeholderIn(value)
	if found == "" || strings.HasPrefix(found, "<") && (name == "query" || name == "formula") { // There < compares.
		return false
	}
	if isCredential(name, value) {
		return false // A password may hold any characters. It is reported as a credential.
	}
	if found = ", " + found; looksSecret(name) {
		found = ""
	}
	s.report(Error, RulePlaceholder, path, "%s still holds a placeholder%s.", name, found).
		InForcef("that text, exactly as it is written").
		Fixf("put in the real value or, if a tool does that at deployment, check its output with `lagrig check -`")
	return true
}

const moveToSecret = "move it to a Secret, and replace it, since the file's history keeps it"

// credentials finds secrets written into the trigger, or into the variables that it reads.
func (t trigger) credentials() {
	for _, entry := range yamldoc.Entries(t.Find(t.path + ".metadata")) {
		name := yamldoc.KeyName(entry.Key)
		if isCredential(name, entry.Value.Value) {
			t.inlineCredential(t.key(entry.Key.Value), name)
		}
		if base, fromEnv := strings.CutSuffix(name, api.EnvSuffix); fromEnv {
			t.literalVariable(base, t.scaled.Container().Variable(entry.Value.Value))
		}
	}
	for name, value := range t.scaled.Auth[t.index].Parameters {
		t.literalVariable(name, value)
	}
}

func (t trigger) literalVariable(name string, value manifest.Value) {
	if value.Known && !value.Secret && isCredential(name, value.Text) {
		t.at(value, Warning, RuleInlineCredential, "The trigger's %s comes from plain text in a pod template or ConfigMap.", name).Fixf(moveToSecret)
	}
}

func (s subject) inlineCredential(path, name string) {
	s.report(Warning, RuleInlineCredential, path, "%s holds a credential in plain text, for anyone who can read the file or the object.", name).
		Fixf(moveToSecret)
}
