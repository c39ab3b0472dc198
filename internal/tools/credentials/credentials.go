// Package credentials reads the certificates and the proxy headers with which a command reaches Terdut.
package credentials

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/terdut-operator/terdut-operator/client/terdut"
)

// Files is the paths given with --ca-file, --cert-file, --key-file and --headers-file. Each may be empty.
type Files struct {
	CA, Cert, Key, Headers string
}

// AddTo reads the files into a client's config. An error names the flag.
func (f Files) AddTo(config *terdut.Config) (err error) {
	var headers []byte
	for _, file := range []struct {
		flag, path string
		content    *[]byte
	}{
		{"--ca-file", f.CA, &config.CAPEM},
		{"--cert-file", f.Cert, &config.CertPEM},
		{"--key-file", f.Key, &config.KeyPEM},
		{"--headers-file", f.Headers, &headers},
	} {
		if file.path == "" {
			continue
		}
		if *file.content, err = readSmallFile(file.path); err != nil {
			return fmt.Errorf("%s: %w", file.flag, err)
		}
	}
	// Windows and browsers save a certificate in binary form by default.
	if _, notDER := x509.ParseCertificate(config.CAPEM); notDER == nil {
		config.CAPEM = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: config.CAPEM})
	}
	config.Headers, err = parseHeaders(headers)
	return err
}

func readSmallFile(path string) ([]byte, error) {
	const maxBytes = 1 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(content) == 0:
		return nil, fmt.Errorf("%s is empty", path)
	case len(content) > maxBytes:
		return nil, fmt.Errorf("%s is larger than 1 MiB", path)
	}
	return content, nil
}

// parseHeaders reads the format of curl's -H @file. Its error never shows a line, which may hold a secret.
func parseHeaders(file []byte) (map[string]string, error) {
	// The decoder cannot fail, since it replaces invalid bytes.
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), file)
	headers := map[string]string{}
	for i, line := range strings.Split(string(text), "\n") {
		if name, value, ok := strings.Cut(line, ":"); ok {
			headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
		} else if strings.TrimSpace(line) != "" {
			return nil, fmt.Errorf("--headers-file: line %d is not Name: value", i+1)
		}
	}
	return headers, nil
}
