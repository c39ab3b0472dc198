package terdut

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func newTLSConfig(config Config) (*tls.Config, error) {
	roots, err := trust(config.CAPEM)
	tlsConfig := &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	if err != nil || len(config.CertPEM)+len(config.KeyPEM) == 0 {
		return tlsConfig, err
	}
	pair, err := tls.X509KeyPair(pemText(config.CertPEM), pemText(config.KeyPEM))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadCert, err)
	}
	tlsConfig.Certificates = []tls.Certificate{pair}
	// A TLS 1.2 proxy that wants a certificate on some paths asks by renegotiation, perhaps on each request.
	tlsConfig.Renegotiation = tls.RenegotiateFreelyAsClient
	return tlsConfig, nil
}

// pemText decodes a PEM file. If the file was joined from several, a block may follow a byte-order mark, or
// start in the middle of a line.
func pemText(file []byte) []byte {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(file)) // It never fails.
	return []byte(strings.NewReplacer(byteOrderMark, "", "-----BEGIN", "\n-----BEGIN").Replace(text))
}

// trust gives the system's roots with the extra ones added. Without extra ones it gives nil, which means the system's.
func trust(extra []byte) (*x509.CertPool, error) {
	if len(extra) == 0 {
		return nil, nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	text := pemText(extra)
	read := 0
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil && block.Type == "CERTIFICATE" {
			roots.AddCert(certificate)
			read++
		}
	}
	// pem.Decode skips what it cannot read, so the BEGIN and END lines are counted to see whether it skipped a
	// certificate. Removing the NULs makes the lines of a part in UTF-16 count too.
	lines := strings.Count(strings.ReplaceAll(string(extra), "\x00", ""), "CERTIFICATE-----")
	if read == 0 || lines != 2*read {
		return nil, ErrBadCA
	}
	return roots, nil
}
