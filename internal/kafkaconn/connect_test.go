package kafkaconn_test

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/youmark/pkcs8"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/lagrig/lagrig/internal/broker"
	"github.com/lagrig/lagrig/internal/testcerts"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t *testing.T, opts ...kfake.Opt) *broker.Broker {
	b := must(broker.Start(broker.Config{Extra: opts}))
	t.Cleanup(b.Close)
	return b
}

func ping(t *testing.T, text string, beside map[string][]byte) error {
	settings, _, err := resolve(t, text, beside)
	if err != nil {
		return err
	}
	client := must(kgo.NewClient(must(settings.Options())...))
	defer client.Close()
	return client.Ping(t.Context())
}

// stores returns the authority and the client's identity in every format.
func stores(t *testing.T, certs testcerts.Set) map[string][]byte {
	chain := []keystore.Certificate{{Type: "X.509", Content: certs.Client.Cert.Raw}}
	jks := keystore.New()
	var saved bytes.Buffer
	if err := errors.Join(
		jks.SetTrustedCertificateEntry("ca", keystore.TrustedCertificateEntry{Certificate: keystore.Certificate{Type: "X.509", Content: certs.CA.Cert.Raw}}),
		jks.SetPrivateKeyEntry("me", keystore.PrivateKeyEntry{PrivateKey: must(x509.MarshalPKCS8PrivateKey(certs.Client.Key)), CertificateChain: chain}, []byte("keypass")),
		jks.Store(&saved, []byte("storepass")),
	); err != nil {
		t.Fatal(err)
	}
	return map[string][]byte{
		"ca.pem": []byte(certs.CA.CertPEM), "cert.pem": []byte(certs.Client.CertPEM), "both.pem": []byte(certs.Client.KeyPEM + certs.Client.CertPEM),
		"key.pem":   pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: must(pkcs8.MarshalPrivateKey(certs.Client.Key, []byte("keypass"), nil))}),
		"both.jks":  saved.Bytes(),
		"trust.p12": must(pkcs12.Modern.EncodeTrustStore([]*x509.Certificate{certs.CA.Cert}, "storepass")),
		"key.p12":   must(pkcs12.Modern.Encode(certs.Client.Key, certs.Client.Cert, []*x509.Certificate{certs.CA.Cert}, "storepass")),
		"other.pem": []byte(testcerts.New(t).CA.CertPEM),
	}
}

func TestMutualTLSWithEveryKindOfStore(t *testing.T) {
	certs := testcerts.New(t)
	files := stores(t, certs)
	addr := start(t, kfake.TLS(certs.ServerConfig(tls.RequireAndVerifyClientCert))).Addr()
	inline := func(text string) string { return strings.ReplaceAll(text, "\n", " \\\n  ") + "\n" }
	const (
		trusted    = "ssl.ca.location=ca.pem\n"
		identified = "ssl.keystore.location=both.pem\nssl.keystore.type=PEM\n"
		anyName    = "ssl.endpoint.identification.algorithm=\n"
	)
	byName := "bootstrap.servers=" + strings.Replace(addr, "127.0.0.1", "localhost", 1) + "\n"
	for text, refusal := range map[string]string{
		trusted + identified:                 "",
		"ssl.ca.location=DIR\n" + identified: "",
		trusted + "ssl.certificate.location=cert.pem\nssl.key.location=key.pem\nssl.key.password=keypass":                                      "",
		"ssl.truststore.location=both.jks\nssl.keystore.location=both.jks\nssl.keystore.password=storepass\nssl.key.password=keypass":          "",
		"ssl.truststore.location=trust.p12\nssl.truststore.password=storepass\nssl.keystore.location=key.p12\nssl.keystore.password=storepass": "",
		"ssl.truststore.certificates=" + inline(certs.CA.CertPEM) + "ssl.keystore.key=" + inline(certs.Client.KeyPEM) +
			"ssl.keystore.certificate.chain=" + inline(certs.Client.CertPEM): "",
		byName + trusted + identified + anyName:                                 "",
		byName + trusted + identified:                                           "certificate is not valid for any names",
		"ssl.ca.location=other.pem\n" + identified + anyName:                    "unknown authority",
		trusted + "ssl.keystore.location=key.p12\nssl.keystore.password=guess":  "password is wrong",
		"ssl.truststore.location=both.jks\nssl.truststore.password=guessing":    "password is wrong",
		trusted + "ssl.certificate.location=cert.pem\nssl.key.location=key.pem": "key password does not open it",
	} {
		err := ping(t, "bootstrap.servers="+addr+"\nsecurity.protocol=SSL\n"+text, files)
		if (err == nil) != (refusal == "") || !strings.Contains(fmt.Sprint(err), refusal) {
			t.Errorf("%.200s: got %v, want %q", text, err, refusal)
		}
	}
}

// standIn accepts any SASL mechanism, and passes on what the client presents.
func standIn(t *testing.T) (head string, presented <-chan string) {
	b, messages := start(t), make(chan string, 10)
	b.Cluster().Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
		b.Cluster().KeepControl()
		switch req := request.(type) {
		case *kmsg.SASLHandshakeRequest:
			return req.ResponseKind(), nil, true
		case *kmsg.SASLAuthenticateRequest:
			messages <- string(req.SASLAuthBytes)
			resp := req.ResponseKind().(*kmsg.SASLAuthenticateResponse)
			if json.Valid(req.SASLAuthBytes) { // MSK answers with a request ID, and OAUTHBEARER with nothing.
				resp.SASLAuthBytes = []byte(`{"request-id":"1"}`)
			}
			return resp, nil, true
		}
		return nil, nil, false
	})
	return "bootstrap.servers=" + b.Addr() + "\nsecurity.protocol=SASL_PLAINTEXT\n", messages
}

func TestOAuthPresentsTheEndpointsToken(t *testing.T) {
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if _, secret, _ := r.BasicAuth(); secret != "s3cr3t" || r.FormValue("grant_type") != "client_credentials" {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(w, `{"error":"invalid_client","error_description":%q}`, r.FormValue("client_secret"))
			return
		}
		fmt.Fprint(w, `{"access_token":"t0ken","expires_in":3600}`)
	}))
	defer endpoint.Close()
	head, presented := standIn(t)
	head += "sasl.mechanism=OAUTHBEARER\nsasl.oauthbearer.token.endpoint.url=" + endpoint.URL + "\nsasl.oauthbearer.client.id=app\nsasl.oauthbearer.extensions=pool=7\n"
	if err := ping(t, head+"sasl.oauthbearer.client.secret=s3cr3t", nil); err != nil {
		t.Fatal(err)
	}
	if got := <-presented; got != "n,,\x01auth=Bearer t0ken\x01pool=7\x01\x01" {
		t.Errorf("presented %q", got)
	}
	if err := fmt.Sprint(ping(t, head+"sasl.oauthbearer.client.secret=guess", nil)); !strings.Contains(err, "invalid_client") || strings.Contains(err, "guess") {
		t.Errorf("with a wrong secret, got %s", err)
	}
}

func TestMSKIAMSignsWithTheEnvironmentsCredentialsOrARoles(t *testing.T) {
	sts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>AKID%s</AccessKeyId><SecretAccessKey>x</SecretAccessKey>
			<SessionToken>y</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`, r.FormValue("RoleSessionName"))
	}))
	defer sts.Close()
	t.Setenv("AWS_ENDPOINT_URL", sts.URL)
	for options, key := range map[string]string{"": "AKIDTEST", `awsRoleArn="arn:aws:iam::1:role/load" awsRoleSessionName="ROLE"`: "AKIDROLE"} {
		head, presented := standIn(t)
		if err := ping(t, head+"sasl.jaas.config=software.amazon.msk.auth.iam.IAMLoginModule required "+options+";", nil); err != nil {
			t.Fatal(err)
		}
		if got := <-presented; !strings.Contains(got, `"`+key+"/") || !strings.Contains(got, "/eu-west-1/kafka-cluster/aws4_request") {
			t.Errorf("presented %s", got)
		}
	}
}
