package kafkaconn

import (
	"fmt"
	"io"
)

const redacted = "[redacted]"

// Secret is text that hides itself from fmt, log/slog, JSON and YAML. string(secret) reveals it.
type Secret string

// Format implements [fmt.Formatter] for every verb.
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, redacted) }

// MarshalText implements [encoding.TextMarshaler].
func (Secret) MarshalText() ([]byte, error) { return []byte(redacted), nil }
