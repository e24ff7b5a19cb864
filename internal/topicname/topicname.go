// Package topicname knows what Kafka allows a topic to be called.
package topicname

import "regexp"

var pattern = regexp.MustCompile(`^[\w.-]+$`)

// Legal reports whether name has 1 to 249 letters, digits, dots, dashes and underscores, and is not . or ..
func Legal(name string) bool {
	return len(name) <= 249 && name != "." && name != ".." && pattern.MatchString(name)
}
