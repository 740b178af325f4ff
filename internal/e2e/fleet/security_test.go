//go:build unix

package fleet

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/internal/testkit/servers"
)

func write(t *testing.T, path string, data []byte) string {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// certificate writes a self-signed certificate for 127.0.0.1 into a folder, for its owner.
func certificate(t *testing.T, folder string) (cert, key string) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	private, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	cert = write(t, filepath.Join(folder, "server.crt"),
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	key = write(t, filepath.Join(folder, "server.key"),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))
	servers.GiveToOwnerOf(t, folder, cert, key)
	return cert, key
}

func TestTLSEverywhereAndNoSecretInTheLogs(t *testing.T) {
	t.Parallel()
	const secret = "s3cret-value-0123456789"
	binary := servers.BuildTurnout(t)
	db := servers.RunPostgres(t)
	folder := t.TempDir()
	cert, key := certificate(t, db.Data)
	db.Exec("ALTER SYSTEM SET ssl = on")
	db.Kill()
	db.Start()
	redisAddr := servers.Addr(t)
	originAddr := servers.Addr(t)
	popAddr := servers.Addr(t)
	servers.RunRedis(t, "tls-port "+servers.Port(redisAddr), "tls-cert-file "+cert, "tls-key-file "+key,
		"tls-auth-clients no", "requirepass "+secret)
	redis := []string{
		"--redis-file",
		write(t, filepath.Join(folder, "redis"), []byte("rediss://:"+secret+"@"+redisAddr+"\n")),
		"--redis-ca",
		cert,
	}
	token := []string{"--token-file", write(t, filepath.Join(folder, "token"), []byte(secret+"\n"))}
	url := "postgres://turnout:" + secret + "@" + db.Addr + "/postgres?sslmode=verify-full&sslrootcert=" + cert

	origin := servers.RunTurnout(
		t,
		binary,
		slices.Concat([]string{"origin", "--db", url, "--listen", originAddr, "--tls-cert", cert, "--tls-key", key}, redis,
			token)...)
	reach := []string{"--origin", "https://" + originAddr, "--origin-ca", cert, "--token", secret}
	pop := &servers.POP{
		URL: "http://" + popAddr,
		Turnout: servers.RunTurnout(
			t,
			binary,
			slices.Concat([]string{"serve", onDemand, "--listen", popAddr}, reach, redis)...),
	}
	f := servers.Client(t, binary)

	wantText(t, wantExit(t, f, 1, "export", "--origin", "https://"+originAddr), "certificate")
	version := 0
	servers.Eventually(t, "a link by way of Redis", func() bool {
		version++
		wantExit(
			t,
			f,
			0,
			slices.Concat([]string{"apply", "--wait", links(t, fmt.Sprint("links: {a: /", version, "}"))}, reach)...)
		wantRedirect(t, pop, "/a", fmt.Sprint("/", version))
		return metric(pop, "l2_hit_total") > 0
	})

	output := origin.Output() + pop.Output() + servers.Get("http://"+pop.Admin+"/metrics").Body +
		wantExit(t, f, 2, "origin", "--db", "postgres://u:"+secret+"%zz@host/db") +
		wantExit(t, f, 1, "origin", "--db", "postgres://u:"+secret+"@"+servers.Addr(t)+"/db") +
		wantExit(t, f, 2, "origin", "--db", url, "--redis", "redis://:"+secret+"%zz@host") +
		wantExit(t, f, 2, "export", "--origin", "https://u:"+secret+"@host")
	if strings.Contains(output, secret) {
		t.Errorf("a secret is in the output:\n%s", output)
	}
	wantText(t, wantExit(t, f, 2, "origin", "--db", url, "--token", ""), "without a token")
	wantText(t, wantExit(t, f, 1, "serve", "--origin", "https://"+originAddr, "--origin-ca", cert, "--token", "wrong"),
		"token is wrong")
}
