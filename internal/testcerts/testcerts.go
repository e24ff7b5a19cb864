// Package testcerts makes a certificate authority, and certificates from it, for tests and benchmarks of TLS.
package testcerts

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"testing"
	"time"
)

// Identity is a certificate with its key.
type Identity struct {
	Cert *x509.Certificate
	Key  *ecdsa.PrivateKey
	// CertPEM and KeyPEM are the same as text.
	CertPEM, KeyPEM string
}

// Set is an authority, with a server on 127.0.0.1 and a client that it has signed.
type Set struct{ CA, Server, Client Identity }

// New returns a set that has nothing in common with any other.
func New(t testing.TB) Set {
	ca := issue(t, &x509.Certificate{Subject: pkix.Name{CommonName: "authority"}, IsCA: true, BasicConstraintsValid: true}, nil)
	return Set{
		CA:     ca,
		Server: issue(t, &x509.Certificate{Subject: pkix.Name{CommonName: "server"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}, &ca),
		Client: issue(t, &x509.Certificate{Subject: pkix.Name{CommonName: "client"}}, &ca),
	}
}

// ServerConfig serves as the set's server.
func (s Set) ServerConfig(clients tls.ClientAuthType) *tls.Config {
	authorities := x509.NewCertPool()
	authorities.AddCert(s.CA.Cert)
	return &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{s.Server.Cert.Raw}, PrivateKey: s.Server.Key}},
		ClientAuth:   clients, ClientCAs: authorities,
	}
}

// issue signs template with issuer, or with its own new key if that is nil.
func issue(t testing.TB, template *x509.Certificate, issuer *Identity) Identity {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(err)
	if issuer == nil {
		issuer = &Identity{Cert: template, Key: key}
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	certDER, err := x509.CreateCertificate(rand.Reader, template, issuer.Cert, key.Public(), issuer.Key)
	must(err)
	cert, err := x509.ParseCertificate(certDER)
	must(err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	must(err)
	text := func(kind string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	return Identity{cert, key, text("CERTIFICATE", certDER), text("PRIVATE KEY", keyDER)}
}
