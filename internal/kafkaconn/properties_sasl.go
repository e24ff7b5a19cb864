package kafkaconn

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/lagrig/lagrig/internal/textfile"
)

const (
	jaasKey     = "sasl.jaas.config"
	jaasFileKey = "java.security.auth.login.config"
)

// login is a JAAS entry: a module's class and its options.
type login struct {
	module  string
	options map[string]string
}

func (p *Properties) sasl() SASL {
	login := p.login()
	// Each client family spells a setting as a property or as an option of the login module.
	either := func(key, option string) string { return cmp.Or(p.Get(key), login.options[option]) }
	s := SASL{Mechanism: Mechanism(strings.ToUpper(p.Get("sasl.mechanism")))}
	handlers := p.Get("sasl.client.callback.handler.class") + p.Get("sasl.login.callback.handler.class")
	switch {
	case strings.Contains(handlers+login.module, "msk.auth.iam"): // MSK's OAUTHBEARER form signs in on the same port.
		s.Mechanism = AWSMSKIAM
	case s.Mechanism == "" && strings.HasSuffix(login.module, "PlainLoginModule"):
		s.Mechanism = Plain
	case s.Mechanism == "":
		p.Refuse("sasl.mechanism", errors.New("is missing; set it to PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER or AWS_MSK_IAM"))
	}
	switch s.Mechanism {
	case AWSMSKIAM:
		o := login.options
		s.AWS = AWS{
			Profile: o["awsProfileName"], RoleARN: o["awsRoleArn"], RoleSessionName: o["awsRoleSessionName"],
			ExternalID: o["awsRoleExternalId"], Region: o["awsStsRegion"], AccessKeyID: o["awsRoleAccessKeyId"],
			SecretAccessKey: Secret(o["awsRoleSecretAccessKey"]), SessionToken: Secret(o["awsRoleSessionToken"]),
		}
	case OAuthBearer:
		p.Get("sasl.oauthbearer.method") // librdkafka's "oidc" is the one method there is.
		s.OAuth = OAuth{
			TokenURL: p.Get("sasl.oauthbearer.token.endpoint.url"), Token: Secret(p.Get("sasl.oauthbearer.token")),
			ClientID: either("sasl.oauthbearer.client.id", "clientId"), ClientSecret: Secret(either("sasl.oauthbearer.client.secret", "clientSecret")),
			Scopes: strings.Fields(either("sasl.oauthbearer.scope", "scope")), Extensions: p.extensions(login),
		}
		if path, ok := strings.CutPrefix(s.OAuth.TokenURL, "file:"); ok {
			token, err := lookUp("file", strings.TrimPrefix(path, "//"), "")
			p.Refuse("sasl.oauthbearer.token.endpoint.url", err)
			s.OAuth.Token = Secret(token)
		}
	default:
		s.Username, s.Password = either("sasl.username", "username"), Secret(either("sasl.password", "password"))
	}
	return s
}

func (p *Properties) extensions(login login) map[string]string {
	extensions := map[string]string{}
	for option, value := range login.options {
		if name, ok := strings.CutPrefix(option, "extension_"); ok {
			extensions[name] = value
		}
	}
	for pair := range strings.SplitSeq(p.Get("sasl.oauthbearer.extensions"), ",") {
		if name, value, ok := strings.Cut(strings.TrimSpace(pair), "="); ok {
			extensions[name] = value
		}
	}
	return extensions
}

var (
	jaasModule = regexp.MustCompile(`^\s*([\w.$]+)\s+(?i:required|requisite|sufficient|optional)`)
	jaasOption = regexp.MustCompile(`^\s*([\w.-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s;"']+))`)
	jaasEnd    = regexp.MustCompile(`^\s*(;|$)`)
	jaasEscape = regexp.MustCompile(`\\(.)`)
	// jaasClient finds the client's section in a JAAS file, and jaasFileOption the file in KAFKA_OPTS.
	jaasClient     = regexp.MustCompile(`(?s)KafkaClient\s*\{(.*)`)
	jaasComment    = regexp.MustCompile(`(?m)^\s*//.*|^\s*/\*(?s:.*?)\*/`)
	jaasFileOption = regexp.MustCompile(`-Djava\.security\.auth\.login\.config==?(\S+)`)
)

// login reads sasl.jaas.config or, as MSK's guide has it, the JAAS file that KAFKA_OPTS names.
func (p *Properties) login() login {
	key, text := jaasKey, p.raw(jaasKey)
	if strings.HasPrefix(text, "${") {
		text = p.Get(jaasKey)
	}
	if text == "" {
		key, text = jaasFileKey, p.jaasFile()
	}
	if text == "" {
		return login{}
	}
	parsed, err := parseLogin(text)
	p.Refuse(key, err)
	// References are filled in after parsing, so that a secret may hold quotes.
	for name, value := range parsed.options {
		parsed.options[name] = p.expanded(key, value)
	}
	return parsed
}

func (p *Properties) jaasFile() string {
	path := p.path(jaasFileKey)
	if option := jaasFileOption.FindStringSubmatch(os.Getenv("KAFKA_OPTS")); option != nil && path == "" && p.entries["sasl.username"] == nil {
		path = option[1]
	}
	if path == "" {
		return ""
	}
	text, err := textfile.Read(path)
	section := jaasClient.FindSubmatch(jaasComment.ReplaceAll(text, nil))
	if section == nil {
		p.Refuse(jaasFileKey, cmp.Or(err, fmt.Errorf("%s has no KafkaClient section", path)))
		return ""
	}
	return string(section[1])
}

// parseLogin's errors repeat nothing of text, which holds secrets.
func parseLogin(text string) (login, error) {
	head := jaasModule.FindStringSubmatch(text)
	if head == nil {
		return login{}, errors.New(`it does not have the form MODULE required name="value" ...;`)
	}
	parsed := login{module: head[1], options: map[string]string{}}
	for text = text[len(head[0]):]; !jaasEnd.MatchString(text); {
		option := jaasOption.FindStringSubmatch(text)
		if option == nil {
			return login{}, fmt.Errorf(`option %d is not name="value"; is a quote missing?`, len(parsed.options)+1)
		}
		parsed.options[option[1]] = jaasEscape.ReplaceAllString(option[2]+option[3], "$1") + option[4]
		text = text[len(option[0]):]
	}
	return parsed, nil
}
