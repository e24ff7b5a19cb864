package kafkaconn

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/lagrig/lagrig/internal/textfile"
)

// reference matches the syntax of Kafka's config providers. Nothing else is expanded: Event Hubs' user name is the
// literal $ConnectionString.
var reference = regexp.MustCompile(`\$\{(env|file|dir|directory):((?:[A-Za-z]:[\\/])?[^:}]*)(?::([^}]*))?\}`)

// expand fills in ${env:NAME}, ${file:PATH}, ${file:PATH:KEY} and ${dir:FOLDER:FILE}.
func expand(value string) (string, error) {
	var problems []error
	expanded := reference.ReplaceAllStringFunc(value, func(match string) string {
		parts := reference.FindStringSubmatch(match)
		text, err := lookUp(parts[1], parts[2], parts[3])
		problems = append(problems, err)
		return text
	})
	return expanded, errors.Join(problems...)
}

func lookUp(provider, name, key string) (string, error) {
	switch {
	case provider == "env":
		if value := os.Getenv(name + key); value != "" {
			return value, nil
		}
		return "", fmt.Errorf("the environment variable %s is not set", name+key)
	case provider != "file":
		name, key = filepath.Join(name, key), ""
	}
	text, err := textfile.Read(name)
	if err != nil || key == "" {
		return strings.TrimRight(string(text), "\n"), err
	}
	file, err := parseProperties(text)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	if value, ok := file.Get(key); ok {
		return value, nil
	}
	return "", fmt.Errorf("%s has no key %s", name, key)
}
