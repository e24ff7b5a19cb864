package app

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/lagrig/lagrig/autoscaler/api"
	"github.com/lagrig/lagrig/autoscaler/manifest"
)

// distinctLength is the length from which a credential is taken for one wherever it stands. A shorter one may be a
// word that the settings need, such as "kafka".
const distinctLength = 16

var (
	// beforePassword ends where a password starts: after a key that says so, or after the user's name in a URL.
	beforePassword = regexp.MustCompile(`(?i)(?:(?:pass|pwd|secret|token)\w*[\\"']*[\s=:]+[\\"']*|://[^\s/:@]*:)$`)
	afterPassword  = regexp.MustCompile(`^(?:$|[\s\\"';,@&}])`)
)

// credentials maps each credential that the manifests give KEDA to what takes its place: the run's own password for
// that of a broker, and nothing for any other.
type credentials map[string]string

func credentialsOf(scaled *manifest.Scaled, ownPassword string) credentials {
	c := credentials{}
	for i, trigger := range scaled.Value.Spec.Triggers {
		names := []string{"password", "key", "keyPassword"} // Also for a type whose keys are not known.
		for _, key := range api.Keys(trigger.Type) {
			if key.Secret {
				names = append(names, key.Name)
			}
		}
		for _, name := range names {
			for _, value := range []manifest.Value{scaled.Auth[i].Parameters[name], scaled.Setting(i, name)} {
				written := strings.TrimSpace(value.Text)
				if trigger.IsKafka() && name == "password" {
					c[written] = ownPassword
				} else if _, found := c[written]; !found {
					c[written] = ""
				}
			}
		}
	}
	delete(c, "")
	return c
}

// replaceWithin swaps the credentials that are part of a longer text, such as a JAAS line.
func (c credentials) replaceWithin(text string) string {
	for _, written := range slices.SortedFunc(maps.Keys(c), longestFirst) {
		parts := strings.Split(text, written)
		var out strings.Builder
		for i, before := range parts[:len(parts)-1] {
			out.WriteString(before)
			if len(written) >= distinctLength || beforePassword.MatchString(before) && afterPassword.MatchString(parts[i+1]) {
				out.WriteString(c[written])
			} else {
				out.WriteString(written)
			}
		}
		text = out.String() + parts[len(parts)-1]
	}
	return text
}
