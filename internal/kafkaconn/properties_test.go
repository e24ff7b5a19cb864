package kafkaconn_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/lagrig/lagrig/internal/exit"
	"github.com/lagrig/lagrig/internal/kafkaconn"
)

// TestMain keeps the AWS SDK from looking for credentials or settings anywhere but in a test's own.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_PROFILE": "",
		"AWS_ACCESS_KEY_ID": "AKIDTEST", "AWS_SECRET_ACCESS_KEY": "test", "AWS_SESSION_TOKEN": "", "AWS_REGION": "eu-west-1", "KAFKA_OPTS": "",
	} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// resolve reads text as a properties file, with other files beside it.
func resolve(t *testing.T, text string, beside map[string][]byte) (settings kafkaconn.Settings, notes string, err error) {
	t.Helper()
	dir := t.TempDir()
	files := map[string][]byte{"client.properties": []byte(strings.ReplaceAll(text, "DIR", filepath.ToSlash(dir)))}
	maps.Copy(files, beside)
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	settings, err = (&kafkaconn.Flags{Config: filepath.Join(dir, "client.properties")}).Resolve(&out)
	return settings, out.String(), err
}

const (
	secure           = "bootstrap.servers=kafka.example:9092\nsecurity.protocol=SASL_SSL\n"
	plainModule      = "sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required "
	connectionString = "Endpoint=sb://shop.servicebus.example/;SharedAccessKeyName=send;SharedAccessKey=s3cr3t+/=;EntityPath=orders"
)

func TestFilesAsProvidersHandThemOut(t *testing.T) {
	t.Setenv("KAFKA_PASSWORD", `s3"cr'3t`)
	plain := func(user, password string) kafkaconn.SASL {
		return kafkaconn.SASL{Mechanism: kafkaconn.Plain, Username: user, Password: kafkaconn.Secret(password)}
	}
	oauth := kafkaconn.SASL{Mechanism: kafkaconn.OAuthBearer, OAuth: kafkaconn.OAuth{
		TokenURL: "https://id.example/token", ClientID: "app", ClientSecret: "s3cr3t", Scopes: []string{"kafka"}, Extensions: map[string]string{"logicalCluster": "lkc-1"},
	}}
	const oauthHead = secure + "sasl.mechanism=OAUTHBEARER\nsasl.oauthbearer.token.endpoint.url=https://id.example/token\n"
	beside := map[string][]byte{
		"password": []byte("s3cr3t\n"), "secrets.properties": []byte("user=KEY\n"),
		"jaas.conf": []byte("// MSK\nKafkaClient {\n  org.apache.kafka.common.security.scram.ScramLoginModule required\n  username=\"KEY\"\n  password=\"s3cr3t\";\n};\n"),
	}
	for name, c := range map[string]struct {
		text string
		want kafkaconn.SASL
	}{
		"Confluent, Java":       {secure + plainModule + "username='KEY' password='s3cr3t';\nsasl.mechanism=PLAIN", plain("KEY", "s3cr3t")},
		"Confluent, librdkafka": {secure + "sasl.mechanisms=PLAIN\nsasl.username=KEY\nsasl.password=s3\\cr#3t \n", plain("KEY", `s3\cr#3t`)},
		"saved on Windows":      {"\ufeff" + strings.ReplaceAll(secure+plainModule+"\\\n  username=\"KEY\" \\\n  password=\"s3cr3t\";\n", "\n", "\r\n"), plain("KEY", "s3cr3t")},
		"Event Hubs":            {secure + plainModule + `username="$ConnectionString" password="` + connectionString + `";`, plain("$ConnectionString", connectionString)},
		"from the environment":  {secure + plainModule + `username="KEY" password="${env:KAFKA_PASSWORD}";`, plain("KEY", `s3"cr'3t`)},
		"from files":            {secure + "sasl.mechanism=plain\nsasl.username=${file:DIR/secrets.properties:user}\nsasl.password=${file:DIR/password}", plain("KEY", "s3cr3t")},
		"MSK with a JAAS file": {
			secure + "sasl.mechanism=SCRAM-SHA-512\njava.security.auth.login.config=jaas.conf",
			kafkaconn.SASL{Mechanism: kafkaconn.ScramSHA512, Username: "KEY", Password: "s3cr3t"},
		},
		"MSK with IAM": {
			secure + "sasl.mechanism = AWS_MSK_IAM\nsasl.jaas.config = software.amazon.msk.auth.iam.IAMLoginModule required awsRoleArn=\"arn:aws:iam::1:role/load\";\n" +
				"sasl.client.callback.handler.class = software.amazon.msk.auth.iam.IAMClientCallbackHandler",
			kafkaconn.SASL{Mechanism: kafkaconn.AWSMSKIAM, AWS: kafkaconn.AWS{RoleARN: "arn:aws:iam::1:role/load"}},
		},
		"OAuth, Java": {oauthHead + "sasl.jaas.config=x.OAuthBearerLoginModule required clientId='app' clientSecret='s3cr3t' scope=kafka extension_logicalCluster='lkc-1';", oauth},
		"OAuth, librdkafka": {oauthHead + "sasl.oauthbearer.method=oidc\nsasl.oauthbearer.client.id=app\nsasl.oauthbearer.client.secret=s3cr3t\n" +
			"sasl.oauthbearer.scope=kafka\nsasl.oauthbearer.extensions=logicalCluster=lkc-1", oauth},
	} {
		got, notes, err := resolve(t, c.text, beside)
		want := kafkaconn.Settings{Brokers: []string{"kafka.example:9092"}, TLS: kafkaconn.TLS{Enabled: true}, SASL: c.want}
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || notes != "" || diff != "" {
			t.Errorf("%s: %v %s\n%s", name, err, notes, diff)
		}
	}
}

func TestAConnectionStringIsEnough(t *testing.T) {
	t.Setenv("HUB", connectionString)
	fromFile, _, err := resolve(t, connectionString+"\n", nil)
	if err != nil || fromFile.Brokers[0] != "shop.servicebus.example:9093" || !fromFile.TLS.Enabled || fromFile.SASL.Password != connectionString {
		t.Fatalf("got %+v, %v", fromFile, err)
	}
	for _, flags := range []kafkaconn.Flags{{Brokers: connectionString}, {Config: connectionString}, {Brokers: "${env:HUB}"}} {
		properties, err := flags.Properties()
		if err != nil {
			t.Fatal(err)
		}
		if got, err := properties.Resolve(os.Stderr); err != nil || !cmp.Equal(got, fromFile) || properties.EventHub() != "orders" {
			t.Errorf("got %+v for hub %q, %v", got, properties.EventHub(), err)
		}
	}
}

func TestUnknownKeysAreListedWithoutTheirValues(t *testing.T) {
	_, notes, err := resolve(t, "bootstrap.servers=b:1\nsession.timeout.ms=45000\nbasic.auth.user.info=k:s3cr3t\ns3cr3t\n", nil)
	if err != nil || !strings.Contains(notes, "basic.auth.user.info, session.timeout.ms") || strings.Contains(notes, "s3cr3t") {
		t.Errorf("got %q, %v", notes, err)
	}
}

func TestMistakesNameTheKeyAndNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		"": "no brokers",
		"bootstrap.servers=b:1\nsasl.password=s3cr3t":            "security.protocol: is missing",
		secure + "sasl.password=s3cr3t":                          "sasl.mechanism: is missing",
		secure + "sasl.mechanism=GSSAPI":                         "not supported",
		secure + "sasl.mechanism=PLAIN":                          "needs a user name",
		secure + plainModule + `password="s3cr3t`:                "client.properties: sasl.jaas.config: option 1",
		secure + plainModule + `password="${env:LAGRIG_UNSET}";`: "LAGRIG_UNSET is not set",
		secure + "ssl.ca.location=absent.pem":                    "ssl.ca.location: open",
		secure + "ssl.truststore.location=client.properties":     "not a PEM, JKS or PKCS12",
		"Endpoint=sb://;SharedAccessKey=s3cr3t":                  "needs Endpoint",
	} {
		_, _, err := resolve(t, text, nil)
		if exit.CodeOf(err) != exit.BadInput || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cr3t") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestSettingsNeverPrintASecret(t *testing.T) {
	const secret = "s3cr3t"
	settings := kafkaconn.Settings{TLS: kafkaconn.TLS{Key: secret}, SASL: kafkaconn.SASL{Password: secret, OAuth: kafkaconn.OAuth{Token: secret}}}
	var out bytes.Buffer
	fmt.Fprintf(&out, "%v %+v %#v %q", settings, settings, settings, settings.SASL.Password)
	slog.New(slog.NewTextHandler(&out, nil)).Info("", "settings", settings, "password", settings.SASL.Password)
	if err := json.NewEncoder(&out).Encode(settings); err != nil || strings.Contains(out.String(), secret) {
		t.Errorf("got %s, %v", &out, err)
	}
}
