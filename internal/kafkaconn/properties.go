package kafkaconn

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/magiconair/properties"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/textfile"
)

// aliases maps librdkafka's keys, and Java's second spellings, to the key that they are kept under.
var aliases = map[string]string{
	"metadata.broker.list":   "bootstrap.servers",
	"sasl.mechanisms":        "sasl.mechanism",
	"ssl.ca.location":        "ssl.truststore.location",
	"ssl.ca.pem":             "ssl.truststore.certificates",
	"ssl.certificate.pem":    "ssl.keystore.certificate.chain",
	"ssl.key.pem":            "ssl.keystore.key",
	"request.required.acks":  "acks",
	"compression.codec":      "compression.type",
	"queue.buffering.max.ms": "linger.ms",
	"message.timeout.ms":     "delivery.timeout.ms",
	"message.max.bytes":      "max.request.size",

	"sasl.oauthbearer.client.credentials.client.id":     "sasl.oauthbearer.client.id",
	"sasl.oauthbearer.client.credentials.client.secret": "sasl.oauthbearer.client.secret",
}

// Properties are Kafka client properties. They remember which keys were read, and the problems met in reading them.
type Properties struct {
	entries map[string]*entry
	// dir holds the file that they came from.
	dir      string
	hub      string
	problems []error
}

type entry struct {
	// key is as the user spelled it, and source is the file or flag.
	key, source string
	value       Secret
	read        bool
}

func (p *Properties) set(key, value, source string) {
	key = strings.TrimSpace(key)
	lower := strings.ToLower(key)
	p.entries[cmp.Or(aliases[lower], lower)] = &entry{key: key, source: source, value: Secret(strings.TrimSpace(value))}
}

// verbatim matches the lines that only librdkafka reads. To it a backslash is a backslash, and no escape.
var verbatim = regexp.MustCompile(`(?m)^\s*(sasl\.(username|password|oauthbearer\.client\.secret)|ssl\.(ca|certificate|key)\.location)\s*=.*`)

func (p *Properties) load(path string) error {
	text, err := textfile.Read(path)
	if err != nil {
		return err
	}
	if line := strings.TrimSpace(string(text)); strings.HasPrefix(strings.ToLower(line), "endpoint=sb://") {
		return p.setEventHubs(line, path)
	}
	file, err := parseProperties(text)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	p.dir = filepath.Dir(path)
	for _, key := range file.Keys() {
		p.set(key, file.GetString(key, ""), path)
	}
	return nil
}

func parseProperties(text []byte) (*properties.Properties, error) {
	escaped := verbatim.ReplaceAllStringFunc(string(text), strings.NewReplacer(`\`, `\\`).Replace)
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	return loader.LoadBytes([]byte(escaped + "\n"))
}

// Get returns the value of a key, in Java's spelling, with its references filled in. It is empty if unset.
func (p *Properties) Get(key string) string { return p.expanded(key, p.raw(key)) }

func (p *Properties) raw(key string) string {
	e := p.entries[key]
	if e == nil {
		return ""
	}
	e.read = true
	return string(e.value)
}

func (p *Properties) expanded(key, value string) string {
	value, err := expand(value)
	p.Refuse(key, err)
	return value
}

// Refuse notes a problem with a key, unless err is nil. Resolve reports it.
func (p *Properties) Refuse(key string, err error) {
	if err == nil {
		return
	}
	if e := p.entries[key]; e != nil {
		key = e.source + ": " + e.key
	}
	p.problems = append(p.problems, fmt.Errorf("%s: %w", key, err))
}

// EventHub returns the hub, which is a topic, that a connection string named.
func (p *Properties) EventHub() string { return p.hub }

// Resolve reads the connection's settings and the files that they name, and lists the keys that nobody has read on
// notes. Its errors are bad input.
func (p *Properties) Resolve(notes io.Writer) (Settings, error) {
	s := Settings{Brokers: SplitBrokers(p.Get("bootstrap.servers")), ClientID: p.Get("client.id")}
	switch protocol := strings.ToUpper(p.Get("security.protocol")); protocol {
	case "":
		// Clients ignore these keys then, and connect in the clear. That is never what was meant.
		if slices.ContainsFunc(p.unread(), func(e *entry) bool { return securityKey.MatchString(e.key) }) {
			p.Refuse("security.protocol", errors.New("is missing, though SASL or TLS keys are given; set it to SSL, SASL_SSL or SASL_PLAINTEXT"))
		}
	case "PLAINTEXT":
	case "SSL":
		s.TLS = p.tls()
	case "SASL_PLAINTEXT":
		s.SASL = p.sasl()
	case "SASL_SSL":
		s.TLS, s.SASL = p.tls(), p.sasl()
	default:
		p.Refuse("security.protocol", fmt.Errorf("%q is not PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL", protocol))
	}
	p.listUnread(notes)
	err := errors.Join(p.problems...)
	if err == nil && len(s.Brokers) == 0 {
		err = errors.New("no brokers are given; use --brokers HOST:PORT, or --config with a file that sets bootstrap.servers")
	} else if err == nil {
		_, err = s.Options()
	}
	return s, exit.BadInput.Wrap(err)
}

var (
	securityKey = regexp.MustCompile(`(?i)^(sasl|ssl)\.`)
	// plainKey matches what is surely a key. A secret that was pasted on a line of its own parses as a key too.
	plainKey = regexp.MustCompile(`^([a-z][a-z0-9_-]*(\.[a-z0-9_-]+)+|retries|debug|acks|partitioner)$`)
)

func (p *Properties) unread() []*entry {
	return slices.DeleteFunc(slices.Collect(maps.Values(p.entries)), func(e *entry) bool { return e.read })
}

func (p *Properties) listUnread(notes io.Writer) {
	var keys []string
	for _, e := range p.unread() {
		if plainKey.MatchString(e.key) {
			keys = append(keys, e.key)
		} else {
			keys = append(keys, "(a line that is no Kafka property)")
		}
	}
	if len(keys) > 0 {
		fmt.Fprintf(notes, "These client properties have no effect: %s\n", strings.Join(slices.Compact(slices.Sorted(slices.Values(keys))), ", "))
	}
}

// path returns the file that a key names. As in other clients it is relative to the working directory; if it is
// not there, it is looked for beside the properties file.
func (p *Properties) path(key string) string {
	path := p.Get(key)
	if _, err := os.Stat(path); path != "" && err != nil {
		return textfile.Path(p.dir, path)
	}
	return path
}

// file returns the content of the file that a key names, or nil.
func (p *Properties) file(key string) []byte {
	path := p.path(key)
	if path == "" {
		return nil
	}
	content, err := textfile.ReadBytes(path, textfile.MaxBytes)
	if err == nil && len(content) == 0 {
		err = fmt.Errorf("%s is empty", path)
	}
	p.Refuse(key, err)
	return content
}
