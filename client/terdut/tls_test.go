package terdut

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"testing"
)

// Go's own server cannot renegotiate, so this looks at the setting.
func TestOnlyAClientWithACertificateRenegotiates(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	server.Close()
	pair := server.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	for want, config := range map[tls.RenegotiationSupport]Config{
		tls.RenegotiateNever: {},
		tls.RenegotiateFreelyAsClient: {
			CertPEM: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}),
			KeyPEM:  pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
		},
	} {
		got, err := newTLSConfig(config)
		if err != nil || got.Renegotiation != want {
			t.Errorf("got %+v and %v, want renegotiation %d", got, err, want)
		}
	}
}
