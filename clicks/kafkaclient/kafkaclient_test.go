//go:build unix

package kafkaclient

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestParse(t *testing.T) {
	for written, want := range map[string]string{
		"kafka://a:9092":                      "a:9092 clicks.raw",
		"kafka://a/":                          "a clicks.raw",
		"kafka://a:1,[::1]:2,b.example/my-t_": "a:1,[::1]:2,b.example my-t_",
		"kafka://u:p/a?s@s@a:1/t?tls":         "a:1 t",
	} {
		target, err := Parse(written)
		must(t, err)
		if strings.Join(target.Brokers, ",")+" "+target.Topic != want {
			t.Errorf("%s gave %v %s", written, target.Brokers, target.Topic)
		}
	}
}

func TestFaultsAreNamedWithoutThePassword(t *testing.T) {
	for written, want := range map[string]string{
		"u:hunter2@a:1":                           "write kafka://",
		"kafka://u:hunter2@":                      "write kafka://",
		"kafka://u:hunter2/t":                     "write kafka://",
		"kafka://u:hunter2@a,,b":                  "write kafka://",
		"kafka://u:hunter2@a/..":                  "topic's name",
		"kafka://u:hunter2@a/x/y":                 "topic's name",
		"kafka://u:hunter2%@a":                    "%25",
		"kafka://a?sasl=plain":                    "USER:PASSWORD",
		"kafka://a?password=hunter2":              `no option "password"`,
		"kafka://u:hunter2@a?compresion=lz4":      `did you mean "compression"`,
		"kafka://u:hunter2@a?compression=brotli":  "gzip, lz4",
		"kafka://u:hunter2@a?sasl=gssapi":         "scram-sha-512",
		"kafka://u:hunter2@a?tls=maybe":           "true or false",
		"kafka://u:hunter2@a?tls=false&ca=ca.pem": "beside tls=false",
		"kafka://u:hunter2@a?ca=missing.pem":      "missing.pem",
		"kafka://u:hunter2@a?ca=url.go":           "no PEM",
	} {
		_, err := Parse(written)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", written, err, want)
		}
	}
}

// selfSigned returns a file with a certificate and its key, and the settings of a
// server that shows that certificate and asks for it.
func selfSigned(t *testing.T) (string, *tls.Config) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	both := append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	path := filepath.Join(t.TempDir(), "both.pem")
	pool := x509.NewCertPool()
	must(t, os.WriteFile(path, both, 0o600))
	pool.AppendCertsFromPEM(both)
	pair := tls.Certificate{Certificate: [][]byte{certificate}, PrivateKey: private}
	return path, &tls.Config{
		Certificates: []tls.Certificate{pair},
		ClientCAs:    pool,
		ClientAuth:   tls.RequireAndVerifyClientCert,
	}
}

func produce(t *testing.T, url string, patience time.Duration) (log string, err error) {
	t.Helper()
	target, err := Parse(url)
	must(t, err)
	var out bytes.Buffer
	client, err := target.Client(slog.New(slog.NewTextHandler(&out, nil)))
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	err = client.ProduceSync(ctx, kgo.StringRecord("click")).FirstErr()
	client.Close()
	return out.String(), err
}

func TestTLSAndSASL(t *testing.T) {
	file, config := selfSigned(t)
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		t.Run(mechanism, func(t *testing.T) {
			t.Parallel()
			broker := servers.RunKafka(t, kfake.TLS(config), kfake.EnableSASL(),
				kfake.Superuser(mechanism, "pop", "p@ss/word"))
			right, rest := "kafka://pop:p%40ss%2Fword@", broker.Addr+"?sasl="+mechanism+"&cert="+file
			_, err := produce(t, right+rest+"&ca="+file, time.Minute)
			must(t, err)
			if log, err := produce(t, "kafka://pop:hunter2@"+rest+"&ca="+file, time.Second); err == nil ||
				strings.Contains(log, "hunter2") {
				t.Errorf("a wrong password: error %v, log %s", err, log)
			}
			if _, err := produce(t, right+rest, time.Second); err == nil {
				t.Error("an unknown certificate was trusted")
			}
			if broker.Records() != 1 {
				t.Errorf("the topic has %d records", broker.Records())
			}
		})
	}
}
