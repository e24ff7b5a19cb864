package kafkaconn

import (
	"bytes"
	"encoding/base64"
	"encoding/gob"
	"fmt"
	"os"
	"strings"
)

// EnvName is the variable in which lagrig hands Settings to the programs that it runs as pods.
const EnvName = "LAGRIG_CONNECTION"

// Encode returns the value for EnvName. It holds the secrets, so it belongs in a Kubernetes Secret.
func (s Settings) Encode() string {
	var encoded bytes.Buffer
	_ = gob.NewEncoder(&encoded).Encode(s) // Plain structs, into memory. Unlike JSON, gob does not ask a Secret to hide.
	return base64.StdEncoding.EncodeToString(encoded.Bytes())
}

// FromEnv returns the settings in EnvName.
func FromEnv() (s Settings, err error) {
	if err := gob.NewDecoder(base64.NewDecoder(base64.StdEncoding, strings.NewReader(os.Getenv(EnvName)))).Decode(&s); err != nil {
		return s, fmt.Errorf("$%s does not hold connection settings: %w", EnvName, err)
	}
	return s, nil
}
