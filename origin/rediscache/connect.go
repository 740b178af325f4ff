package rediscache

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// go-redis logs each failed dial. Failures are counted and logged here instead.
var silenceLibrary = sync.OnceFunc(logging.Disable)

// connect returns a client that gives up quickly. By default go-redis ignores a
// context's deadline, and retries for longer than the origin takes to answer.
func connect(address string, roots *x509.CertPool, timeout time.Duration) (redis.UniversalClient, error) {
	silenceLibrary()
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		// The parser's own message would quote the password.
		return nil, errors.New(
			"not a Redis URL; write redis://HOST:PORT, and percent-encode special characters in a password",
		)
	}
	var mode string
	u.Scheme, mode, _ = strings.Cut(u.Scheme, "+")
	switch query := u.Query(); {
	case mode == "sentinel" || mode == "" && query.Has("master_name"):
		o, err := redis.ParseFailoverURL(u.String())
		if err != nil || o.MasterName == "" {
			return nil, errors.Join(err,
				errors.New("a Sentinel URL is redis+sentinel://HOST:PORT?master_name=NAME&addr=HOST:PORT"))
		}
		o.Dialer = tlsDialer(o.TLSConfig, roots, u.Hostname(), timeout)
		o.ContextTimeoutEnabled = true
		o.MaxRetries = -1
		o.DialerRetries = 1
		o.DialTimeout = timeout
		return redis.NewFailoverClient(o), nil
	case mode == "cluster" || mode == "" && query.Has("addr"):
		o, err := redis.ParseClusterURL(u.String())
		if err != nil {
			return nil, err
		}
		o.Dialer = tlsDialer(o.TLSConfig, roots, u.Hostname(), timeout)
		o.ContextTimeoutEnabled = true
		o.MaxRetries = -1
		o.DialerRetries = 1
		o.DialTimeout = timeout
		// Replicas may answer: an old record fails the cache's floor check, and is only a miss.
		o.ReadOnly = true
		o.ClusterStateReloadInterval = 2 * time.Second
		return redis.NewClusterClient(o), nil
	case mode != "":
		return nil, fmt.Errorf("unknown kind of Redis %q; use redis+cluster:// or redis+sentinel://", mode)
	}
	o, err := redis.ParseURL(u.String())
	if err != nil {
		return nil, err
	}
	o.Dialer = tlsDialer(o.TLSConfig, roots, u.Hostname(), timeout)
	o.ContextTimeoutEnabled = true
	o.MaxRetries = -1
	o.DialerRetries = 1
	o.DialTimeout = timeout
	return redis.NewClient(o), nil
}
