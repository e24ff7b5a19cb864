package kafkaconn

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/lagrig/lagrig/internal/textfile"
)

func (p *Properties) tls() TLS {
	const hostnameKey = "ssl.endpoint.identification.algorithm"
	t := TLS{
		Enabled:     true,
		CA:          unfoldPEM(p.Get("ssl.truststore.certificates")) + p.trustStore(),
		Cert:        unfoldPEM(p.Get("ssl.keystore.certificate.chain")) + pemText(p.file("ssl.certificate.location")),
		Key:         Secret(unfoldPEM(p.Get("ssl.keystore.key")) + pemText(p.file("ssl.key.location"))),
		KeyPassword: Secret(p.Get("ssl.key.password")),
		SkipVerify:  strings.EqualFold(p.Get("enable.ssl.certificate.verification"), "false"),
	}
	if algorithm := p.Get(hostnameKey); p.entries[hostnameKey] != nil {
		t.SkipHostname = algorithm == "" || strings.EqualFold(algorithm, "none")
	}
	// A store's first bytes say what it is, and are right more often than these keys.
	p.Get("ssl.truststore.type")
	p.Get("ssl.keystore.type")
	if store := p.file("ssl.keystore.location"); len(store) > 0 {
		password := p.Get("ssl.keystore.password")
		var err error
		t.Cert, t.Key, err = readKeyStore(store, password, cmp.Or(string(t.KeyPassword), password))
		p.Refuse("ssl.keystore.location", err)
	}
	// A file that holds the certificate may hold the key too, and Cert is not kept secret.
	if t.Key == "" {
		t.Key = Secret(t.Cert)
	}
	t.CA, t.Cert = privateKey.ReplaceAllString(t.CA, ""), privateKey.ReplaceAllString(t.Cert, "")
	return t
}

func (p *Properties) trustStore() string {
	const key = "ssl.truststore.location"
	password := p.Get("ssl.truststore.password")
	if p.Get(key) == "probe" { // librdkafka's word for the system's certificates.
		return ""
	}
	if entries, err := os.ReadDir(p.path(key)); err == nil {
		var all []byte
		for _, entry := range entries {
			content, _ := textfile.Read(filepath.Join(p.path(key), entry.Name())) // Such folders hold subfolders and dead links.
			all = append(append(all, content...), '\n')
		}
		if !isPEM(all) {
			p.Refuse(key, fmt.Errorf("the folder %s holds no PEM certificate", p.path(key)))
		}
		return string(all)
	}
	store := p.file(key)
	if len(store) == 0 {
		return ""
	}
	certificates, err := readTrustStore(store, password)
	p.Refuse(key, err)
	return certificates
}

var (
	pemBoundary = regexp.MustCompile(`\s*(-----(BEGIN|END) [A-Z0-9 ]+-----)\s*`)
	privateKey  = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*PRIVATE KEY-----`)
)

// unfoldPEM restores the line breaks that PEM text loses as the value of a property.
func unfoldPEM(text string) string { return pemBoundary.ReplaceAllString(text, "\n$1\n") }
