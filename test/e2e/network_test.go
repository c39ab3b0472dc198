package e2e

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/terdut-operator/terdut-operator/apis/terdut/v1alpha1"
	"github.com/terdut-operator/terdut-operator/internal/faketerdut"
	"github.com/terdut-operator/terdut-operator/test/sandbox"
)

func TestAServerBehindAProxyThatWantsACertificateAndAHeader(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, unconnected)
	const token = "proxy-token-value"
	w.keepSecret(token)
	proxy := httptest.NewUnstartedServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		if r.Header.Get("CF-Access-Client-Secret") != token {
			http.Error(reply, "<html>log in</html>", http.StatusForbidden)
			return
		}
		w.terdut.ServeHTTP(reply, r)
	}))
	proxy.TLS, proxy.Config.ErrorLog = &tls.Config{ClientAuth: tls.RequireAnyClientCert}, log.New(io.Discard, "", 0)
	w.keep(proxy).StartTLS()
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw})
	certPEM, keyPEM, err := cert.GenerateSelfSignedCertKey("operator", nil, nil)
	must(t, err)
	secret := func(suffix string, data map[string][]byte) *corev1.Secret {
		return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: sandbox.Namespace, Name: w.namespace + suffix}, Data: data}
	}
	certs := secret("-tls", map[string][]byte{"ca.crt": ca, "keystore.p12": {0, 0xff}})
	headers := secret("-headers", map[string][]byte{"CF-Access-Client-Secret": []byte("wrong")})
	server := w.terdut.server
	server.Spec.Endpoint = proxy.URL
	server.Spec.CertSecretRef, server.Spec.HeadersSecretRef = &v1alpha1.SecretReference{Name: certs.Name}, &v1alpha1.SecretReference{Name: headers.Name}

	w.create(append(w.terdut.connection(), headers)...)
	w.awaitReason(server, v1alpha1.ReasonSecretNotFound, certs.Name)
	w.create(certs)
	w.awaitReason(server, v1alpha1.ReasonUnreachable)
	w.edit(certs, func() { certs.Data["tls.crt"] = certPEM })
	w.awaitReason(server, v1alpha1.ReasonInvalidSpec, "tls.key")
	w.edit(certs, func() { certs.Data["tls.key"] = keyPEM })
	w.awaitReason(server, v1alpha1.ReasonUnauthorized, "headersSecretRef")
	w.edit(headers, func() { headers.Data["CF-Access-Client-Secret"] = []byte(token + "\n") })
	w.apply(w.team("payments"))

	dir, args := t.TempDir(), []string{"check", "--endpoint", proxy.URL}
	for flag, content := range map[string]string{
		"ca-file": string(ca), "cert-file": string(certPEM), "key-file": string(keyPEM), "headers-file": "\ufeffCF-Access-Client-Secret: " + token + "\r\n\r\n",
	} {
		must(t, os.WriteFile(filepath.Join(dir, flag), []byte(content), 0o600))
		args = append(args, "--"+flag, filepath.Join(dir, flag))
	}
	binary, err := sandbox.BuildOperator(t.Context())
	must(t, err)
	check := exec.CommandContext(t.Context(), binary, args...)
	check.Env = append(os.Environ(), "TERDUT_API_KEY="+w.terdut.key)
	report, err := check.CombinedOutput()
	says(t, "the report", fmt.Sprint(string(report), err), "0 refused", "<nil>")
}

func TestAClusterNameAndAWebhookEndpointCanBeAddedWithoutANewSwitchOrKey(t *testing.T) {
	w := newWorld(t, withoutDriftChecks)
	f, watchdog := w.readyFamily(), w.deadmanSwitch("payments", "watchdog")
	w.apply(watchdog)
	url := f.url()
	w.terdut.takeWrites()

	server := w.terdut.server
	w.edit(server, func() {
		server.Spec.ClusterName, server.Spec.WebhookEndpoint = "prod-eu", "https://alerts.example.com/"
	})
	w.await(f.secret, "the new URL", func() bool { return f.url() == strings.Replace(url, w.terdut.url, "https://alerts.example.com", 1) })
	w.eventually("both switches are renamed", func() bool {
		return !slices.ContainsFunc(w.terdut.team("payments").Switches, func(s faketerdut.Switch) bool { return !strings.HasPrefix(s.Name, "prod-eu/") })
	})
	w.awaitReady(f.source, watchdog)
	w.terdut.expectWrites("PUT /api/teams/1/deadman/switches/1", "PUT /api/teams/1/deadman/switches/2")
}

func TestAMistypedReferenceCanBeCorrected(t *testing.T) {
	w := newWorld(t, withoutDriftChecks, withUsers("ada"))
	team, user := w.team("payments"), w.user("grace")
	team.Spec.ServerRef.Name, user.Spec.ServerRef.Name = "typo", "typo"
	children := []client.Object{
		w.deadmanSwitch("typo", "watchdog"), w.alertSource("typo", "prometheus"), w.escalationRule("typo", "ladder", "ada"), w.schedule("typo", "rotation", "ada"),
	}
	w.create(append(children, team, user)...)
	for _, object := range []client.Object{team, user} {
		w.awaitReason(object, v1alpha1.ReasonServerNotFound)
		must(t, kube.Patch(t.Context(), object, mergePatch(fmt.Sprintf(`{"spec":{"serverRef":{"name":%q}}}`, w.terdut.server.Name))))
	}
	for _, object := range children {
		w.awaitReason(object, v1alpha1.ReasonTeamNotFound, "correct")
		must(t, kube.Patch(t.Context(), object, mergePatch(`{"spec":{"teamRef":{"name":"payments"}}}`)))
	}
	w.awaitReady(append(children, team, user)...)
}
