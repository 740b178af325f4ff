// Package kafkaclient reads kafka:// URLs and makes clients for them.
package kafkaclient

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/turnout-edge/turnout/internal/base/suggest"
)

const defaultTopic = "clicks.raw"

var (
	errForm = errors.New("write kafka://[USER:PASSWORD@]HOST:PORT[,HOST:PORT...][/TOPIC][?OPTIONS]")

	hostPattern  = regexp.MustCompile(`^([\w.-]+|\[[\da-fA-F:.]+\])(:\d{1,5})?$`)
	topicPattern = regexp.MustCompile(`^[\w.-]{1,249}$`)

	optionNames = []string{"tls", "ca", "cert", "key", "sasl", "compression"}
	codecs      = map[string]kgo.CompressionCodec{
		"snappy": kgo.SnappyCompression(), "lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
		"gzip": kgo.GzipCompression(), "none": kgo.NoCompression(),
	}
)

// Target is a topic, and how to reach its cluster.
type Target struct {
	Brokers []string
	Topic   string

	tls   *tls.Config
	sasl  sasl.Mechanism
	codec kgo.CompressionCodec
}

// Parse reads a kafka:// URL and the files that it names. Its errors never quote
// the URL, which may hold a password.
func Parse(written string) (*Target, error) {
	rest, ok := strings.CutPrefix(written, "kafka://")
	if !ok {
		return nil, errForm
	}
	// net/url cannot read a list of hosts.
	var login string
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		login, rest = rest[:at], rest[at+1:]
	}
	rest, query, _ := strings.Cut(rest, "?")
	hosts, topic, _ := strings.Cut(rest, "/")
	t := &Target{Brokers: strings.Split(hosts, ","), Topic: cmp.Or(strings.TrimSuffix(topic, "/"), defaultTopic)}
	options, err := url.ParseQuery(query)
	if err != nil || slices.ContainsFunc(t.Brokers, func(host string) bool { return !hostPattern.MatchString(host) }) {
		return nil, errForm
	}
	if !topicPattern.MatchString(t.Topic) || strings.Trim(t.Topic, ".") == "" {
		return nil, errors.New("a topic's name has up to 249 letters, digits, dots, dashes and underscores")
	}
	for name := range options {
		if !slices.Contains(optionNames, name) {
			return nil, fmt.Errorf("there is no option %q%s", name, suggest.Hint(name, optionNames))
		}
	}
	t.codec, ok = codecs[cmp.Or(options.Get("compression"), "snappy")]
	if !ok {
		return nil, fmt.Errorf("compression is one of %s", strings.Join(slices.Sorted(maps.Keys(codecs)), ", "))
	}
	if err := errors.Join(t.readTLS(options), t.readLogin(login, options.Get("sasl"))); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Target) readLogin(login, mechanism string) error {
	if login == "" && mechanism == "" {
		return nil
	}
	user, password, _ := strings.Cut(login, ":")
	user, userErr := url.PathUnescape(user)
	password, passwordErr := url.PathUnescape(password)
	if userErr != nil || passwordErr != nil || user == "" || password == "" {
		return errors.New("SASL needs USER:PASSWORD@ before the hosts, with any % in them written %25")
	}
	switch strings.ToLower(mechanism) {
	case "", "scram-sha-256":
		t.sasl = scram.Auth{User: user, Pass: password}.AsSha256Mechanism()
	case "scram-sha-512":
		t.sasl = scram.Auth{User: user, Pass: password}.AsSha512Mechanism()
	case "plain":
		t.sasl = plain.Auth{User: user, Pass: password}.AsMechanism()
	default:
		return errors.New("sasl is one of plain, scram-sha-256, scram-sha-512")
	}
	return nil
}

func (t *Target) readTLS(options url.Values) error {
	ca := options.Get("ca")
	cert := options.Get("cert")
	key := options.Get("key")
	hasFiles := ca+cert+key != ""
	switch on, err := strconv.ParseBool(cmp.Or(options.Get("tls"), strconv.FormatBool(hasFiles || options.Has("tls")))); {
	case err != nil:
		return errors.New("tls is true or false")
	case !on && hasFiles:
		return errors.New("ca, cert and key cannot stand beside tls=false")
	case !on:
		return nil
	}
	t.tls = &tls.Config{MinVersion: tls.VersionTLS12}
	if ca != "" {
		roots, err := os.ReadFile(ca) //nolint:gosec // the operator names the file
		if err != nil {
			return fmt.Errorf("ca: %w", err)
		}
		t.tls.RootCAs = x509.NewCertPool()
		if !t.tls.RootCAs.AppendCertsFromPEM(roots) {
			return fmt.Errorf("ca: %s holds no PEM certificate", ca)
		}
	}
	if cert+key != "" {
		pair, err := tls.LoadX509KeyPair(cert, cmp.Or(key, cert))
		if err != nil {
			return fmt.Errorf("cert and key: %w", err)
		}
		t.tls.Certificates = []tls.Certificate{pair}
	}
	return nil
}
