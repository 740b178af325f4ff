package cmd

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/turnout-edge/turnout/console"
	"github.com/turnout-edge/turnout/origin/tokens"
)

// consoleFlags are those of the pages on an origin's port.
type consoleFlags struct {
	url  string
	oidc console.OIDC
}

func (f *consoleFlags) declare(flags *pflag.FlagSet) {
	flags.StringVar(
		&f.url,
		"console-url",
		"",
		"the `URL` at which people reach the console, such as https://links.example.com",
	)
	flags.StringVar(
		&f.oidc.Issuer,
		"oidc-issuer",
		"",
		"let people sign in through the OpenID Connect provider at this `URL`",
	)
	flags.StringVar(&f.oidc.ClientID, "oidc-client-id", "", "the console's `ID` at that provider")
	flags.StringVar(&f.oidc.ClientSecret, "oidc-client-secret", "", "its `SECRET` there")
}

func (f *consoleFlags) options(hasTokensFile bool) (options console.Options, err error) {
	if f.url != "" {
		u, err := url.Parse(strings.TrimSuffix(strings.TrimRight(f.url, "/")+"/", console.Path))
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil ||
			u.RequestURI() != "/" {
			return options, usagef("--console-url is a scheme and a host, such as https://links.example.com")
		}
		options.URL = &url.URL{Scheme: u.Scheme, Host: u.Host, Path: "/"}
	}
	if f.oidc.Issuer+f.oidc.ClientID+f.oidc.ClientSecret == "" {
		return options, nil
	}
	issuer, err := url.Parse(f.oidc.Issuer)
	switch {
	case f.oidc.Issuer == "" || f.oidc.ClientID == "" || options.URL == nil:
		return options, usagef("OpenID Connect needs --oidc-issuer, --oidc-client-id and --console-url")
	case err != nil || issuer.Scheme != "https" && (issuer.Scheme != "http" || !console.IsLoopback(issuer.Hostname())):
		return options, usagef("--oidc-issuer is an https:// URL")
	case !hasTokensFile:
		return options, usagef("OpenID Connect needs --tokens, a file that names the people who may sign in")
	}
	options.OIDC = &f.oidc
	return options, nil
}

// ownToken returns the token in the file beside an SQLite database. It makes the file if need be.
func ownToken(database string) (token, path string, err error) {
	path = filepath.Join(filepath.Dir(database), "token")
	if !exists(path) {
		if err := createWhole(path, strings.ToLower(rand.Text())+"\n"); err != nil {
			return "", path, fmt.Errorf("making the file of the token: %w", err)
		}
	}
	data, err := os.ReadFile(path) //nolint:gosec // beside the user's database
	token = strings.TrimSpace(strings.TrimPrefix(string(data), "\uFEFF"))
	if err == nil && tokens.IsShort(token) {
		err = fmt.Errorf("%s: %w", path, tokens.ErrShort)
	}
	return token, path, err
}

// createWhole makes a file for its owner alone, unless another process is first. Nobody sees it half written.
func createWhole(path, text string) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".token-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Link(file.Name(), path)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// consoleAddress is where a browser finds the origin's port, without a path.
func (o *openedOrigin) consoleAddress() string {
	if o.console.URL != nil {
		return strings.TrimSuffix(o.console.URL.String(), "/")
	}
	address := url.URL{Scheme: "http", Host: o.listener.Addr().String()}
	if o.tls != nil {
		address.Scheme = "https"
	}
	if tcp, ok := o.listener.Addr().(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		address.Host = fmt.Sprint("localhost:", tcp.Port)
	}
	return address.String()
}
