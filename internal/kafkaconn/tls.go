package kafkaconn

import (
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/youmark/pkcs8"
)

// TLS holds certificates and keys as PEM text.
type TLS struct {
	Enabled bool
	// CA holds the certificates to trust. Empty means the system's.
	CA string
	// Cert and Key are the client's chain and private key, for mutual TLS.
	Cert string
	Key  Secret
	// KeyPassword opens an encrypted Key.
	KeyPassword Secret
	// SkipHostname checks the broker's certificate chain, but not the name in it.
	SkipHostname bool
	// SkipVerify checks nothing about the broker's certificate.
	SkipVerify bool
}

// Config returns nil if TLS is not enabled.
func (t TLS) Config() (*tls.Config, error) {
	if !t.Enabled {
		return nil, nil //nolint:nilnil // That is how crypto/tls's users say "no TLS".
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: t.SkipVerify || t.SkipHostname} //nolint:gosec // Only on request.
	if t.CA != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(t.CA)) {
			return nil, errors.New("the CA holds no PEM certificate")
		}
	}
	if t.SkipHostname && !t.SkipVerify {
		config.VerifyConnection = func(state tls.ConnectionState) error {
			return verifyChain(state.PeerCertificates, config.RootCAs)
		}
	}
	if t.Cert != "" || t.Key != "" {
		key, err := decryptKey(t.Key, t.KeyPassword)
		if err != nil {
			return nil, fmt.Errorf("client key: %w", err)
		}
		pair, err := tls.X509KeyPair([]byte(t.Cert), []byte(key))
		if err != nil {
			return nil, fmt.Errorf("client certificate: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func verifyChain(chain []*x509.Certificate, roots *x509.CertPool) error {
	intermediates := x509.NewCertPool()
	for _, cert := range chain[1:] {
		intermediates.AddCert(cert)
	}
	if _, err := chain[0].Verify(x509.VerifyOptions{Roots: roots, Intermediates: intermediates}); err != nil {
		return &tls.CertificateVerificationError{UnverifiedCertificates: chain, Err: err}
	}
	return nil
}

// decryptKey returns the first private key in text, unencrypted. Certificates may stand around it.
func decryptKey(text, password Secret) (Secret, error) {
	block, rest := pem.Decode([]byte(text))
	for block != nil && !strings.HasSuffix(block.Type, "PRIVATE KEY") {
		block, rest = pem.Decode(rest)
	}
	switch {
	case block == nil:
		return "", errors.New("no PEM private key is given")
	case block.Type == "ENCRYPTED PRIVATE KEY":
		key, err := pkcs8.ParsePKCS8PrivateKey(block.Bytes, []byte(password))
		if err != nil {
			return "", fmt.Errorf("it is encrypted, and the key password does not open it: %w", err)
		}
		return encodeKey(key)
	case x509.IsEncryptedPEMBlock(block): //nolint:staticcheck // OpenSSL 1 writes this form, and librdkafka reads it.
		der, err := x509.DecryptPEMBlock(block, []byte(password)) //nolint:staticcheck // As above.
		if err != nil {
			return "", fmt.Errorf("it is encrypted, and the key password does not open it: %w", err)
		}
		block = &pem.Block{Type: block.Type, Bytes: der}
	}
	return Secret(pem.EncodeToMemory(block)), nil
}

func encodeKey(key crypto.PrivateKey) (Secret, error) {
	der, err := x509.MarshalPKCS8PrivateKey(key)
	return Secret(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})), err
}
