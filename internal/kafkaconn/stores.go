package kafkaconn

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/lagrig/lagrig/internal/textfile"
)

func isPEM(store []byte) bool { return strings.Contains(pemText(store), "-----BEGIN ") }
func isJKS(store []byte) bool { return bytes.HasPrefix(store, []byte{0xfe, 0xed, 0xfe, 0xed}) }

func pemText(store []byte) string { return string(textfile.Decode(store)) }

// readTrustStore returns the certificates of a PEM, JKS or PKCS12 file, as PEM.
func readTrustStore(store []byte, password string) (string, error) {
	switch {
	case isPEM(store):
		return pemText(store), nil
	case isJKS(store):
		return readJKSTrustStore(store, password)
	}
	certificates, err := pkcs12.DecodeTrustStore(store, password)
	if err != nil {
		// One store often serves as both, with the authority at the end of the key's chain.
		_, leaf, chain, chainErr := pkcs12.DecodeChain(store, password)
		if chainErr != nil {
			return "", notAStore(err)
		}
		certificates = append([]*x509.Certificate{leaf}, chain...)
	}
	if len(certificates) == 0 {
		return "", errNoCertificate
	}
	return encodeCertificates(certificates), nil
}

var errNoCertificate = errors.New("the store holds no trusted certificate")

func notAStore(err error) error {
	if errors.Is(err, pkcs12.ErrIncorrectPassword) {
		return errors.New("the store's password is wrong or missing")
	}
	return fmt.Errorf("it is not a PEM, JKS or PKCS12 file that can be read: %w", err)
}

func readJKSTrustStore(store []byte, password string) (string, error) {
	jks := keystore.New(keystore.WithOrderedAliases())
	// The password only guards the checksum at the end. Java skips that if there is none, and MSK's guide gives none.
	if err := jks.Load(bytes.NewReader(store), []byte(password)); err != nil && password != "" {
		return "", fmt.Errorf("the store's password is wrong, or the store is damaged: %w", err)
	}
	var certificates string
	for _, alias := range jks.Aliases() {
		if entry, err := jks.GetTrustedCertificateEntry(alias); err == nil {
			certificates += encodeCertificate(entry.Certificate.Content)
		}
	}
	if certificates == "" {
		return "", errNoCertificate
	}
	return certificates, nil
}

// readKeyStore returns the certificate chain and the private key of a PEM, JKS or PKCS12 file, as PEM.
func readKeyStore(store []byte, password, keyPassword string) (string, Secret, error) {
	switch {
	case isPEM(store):
		return pemText(store), Secret(pemText(store)), nil
	case isJKS(store):
		return readJKSKeyStore(store, password, keyPassword)
	}
	key, first, others, err := pkcs12.DecodeChain(store, password)
	if err != nil {
		return "", "", notAStore(err)
	}
	// TLS wants the key's own certificate first, and a store keeps no order.
	chain := append([]*x509.Certificate{first}, others...)
	if signer, ok := key.(crypto.Signer); ok {
		own := max(0, slices.IndexFunc(chain, func(c *x509.Certificate) bool {
			return signer.Public().(interface{ Equal(crypto.PublicKey) bool }).Equal(c.PublicKey)
		}))
		chain[0], chain[own] = chain[own], chain[0]
	}
	encoded, err := encodeKey(key)
	return encodeCertificates(chain), encoded, err
}

func readJKSKeyStore(store []byte, password, keyPassword string) (string, Secret, error) {
	jks := keystore.New(keystore.WithOrderedAliases())
	if err := jks.Load(bytes.NewReader(store), []byte(password)); err != nil {
		return "", "", fmt.Errorf("the store's password is wrong or missing, or the store is damaged: %w", err)
	}
	aliases := jks.Aliases()
	i := slices.IndexFunc(aliases, jks.IsPrivateKeyEntry)
	if i < 0 {
		return "", "", errors.New("the store holds no private key")
	}
	entry, err := jks.GetPrivateKeyEntry(aliases[i], []byte(keyPassword))
	if err != nil {
		return "", "", fmt.Errorf("ssl.key.password does not open the key %q: %w", aliases[i], err)
	}
	var chain string
	for _, certificate := range entry.CertificateChain {
		chain += encodeCertificate(certificate.Content)
	}
	return chain, Secret(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: entry.PrivateKey})), nil
}

func encodeCertificates(certificates []*x509.Certificate) string {
	var text string
	for _, certificate := range certificates {
		text += encodeCertificate(certificate.Raw)
	}
	return text
}

func encodeCertificate(der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}
