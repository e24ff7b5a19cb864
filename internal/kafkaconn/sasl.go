package kafkaconn

import (
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// Mechanism is a SASL mechanism, by Kafka's name for it.
type Mechanism string

// The supported mechanisms.
const (
	Plain       Mechanism = "PLAIN"
	ScramSHA256 Mechanism = "SCRAM-SHA-256"
	ScramSHA512 Mechanism = "SCRAM-SHA-512"
	OAuthBearer Mechanism = "OAUTHBEARER"
	AWSMSKIAM   Mechanism = "AWS_MSK_IAM"
)

// SASL holds a mechanism and its credentials.
type SASL struct {
	// Mechanism is empty for no SASL.
	Mechanism Mechanism
	// Username and Password serve PLAIN and SCRAM.
	Username string
	Password Secret
	OAuth    OAuth
	AWS      AWS
}

func (s SASL) mechanism() (sasl.Mechanism, error) {
	var withPassword sasl.Mechanism
	switch s.Mechanism {
	case OAuthBearer:
		return s.OAuth.mechanism()
	case AWSMSKIAM:
		return s.AWS.mechanism()
	case Plain:
		withPassword = plain.Auth{User: s.Username, Pass: string(s.Password)}.AsMechanism()
	case ScramSHA256:
		withPassword = scram.Auth{User: s.Username, Pass: string(s.Password)}.AsSha256Mechanism()
	case ScramSHA512:
		withPassword = scram.Auth{User: s.Username, Pass: string(s.Password)}.AsSha512Mechanism()
	default:
		return nil, fmt.Errorf("not supported; use %s, %s, %s, %s or %s", Plain, ScramSHA256, ScramSHA512, OAuthBearer, AWSMSKIAM)
	}
	if s.Username == "" || s.Password == "" {
		return nil, errors.New("needs a user name and a password")
	}
	return withPassword, nil
}
