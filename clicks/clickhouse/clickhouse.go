// Package clickhouse keeps clicks in ClickHouse: the tables, their rows and how
// long those stay.
//
// It uses the HTTP interface, because the official driver needs a recent server.
package clickhouse

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

const defaultDatabase = "turnout"

var databasePattern = regexp.MustCompile(`^[\w-]+$`)

// Client is a server and one of its databases.
type Client struct {
	Database string

	endpoint       url.URL
	settings       url.Values
	user, password string
	http           *http.Client
}

// New reads a URL, and connects to nothing. No error of this package quotes the
// URL, which may hold a password.
func New(written string) (*Client, error) {
	u, err := url.Parse(written)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.Fragment != "" {
		return nil, errors.New(
			"name ClickHouse's HTTP port, as in http://[USER:PASSWORD@]HOST:8123[/DATABASE], " +
				"with any / ? # or % in the password percent-encoded",
		)
	}
	settings := u.Query()
	password, _ := u.User.Password()
	c := &Client{
		Database: cmp.Or(strings.Trim(u.Path, "/"), settings.Get("database"), defaultDatabase),
		endpoint: url.URL{Scheme: u.Scheme, Host: u.Host, Path: "/"}, settings: settings,
		user: cmp.Or(u.User.Username(), settings.Get("user")), password: cmp.Or(password, settings.Get("password")),
		// A redirect would turn an insert into a GET that succeeds.
		http: &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}
	if !databasePattern.MatchString(c.Database) {
		return nil, errors.New("a database's name has only letters, digits, dashes and underscores")
	}
	for _, name := range []string{"database", "user", "password"} {
		settings.Del(name)
	}
	settings.Set("wait_end_of_query", "1") // or a late failure comes under status 200
	return c, nil
}

// Table returns the full name of a table, for use in SQL.
func (c *Client) Table(name string) string { return "`" + c.Database + "`.`" + name + "`" }

// Quote returns text as an SQL string. Whatever could mean something is escaped by
// its code, since old servers have no query parameters.
func Quote(text string) string {
	quoted := []byte{'\''}
	for _, c := range []byte(text) {
		if 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' {
			quoted = append(quoted, c)
		} else {
			quoted = fmt.Appendf(quoted, `\x%02X`, c)
		}
	}
	return string(append(quoted, '\''))
}

// Error is the server's refusal.
type Error struct {
	Status  int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("ClickHouse answered %d: %s", e.Status, e.Message) }

var errorCode = regexp.MustCompile(`Code: (\d+)`)

// deniedCodes are ClickHouse's error codes for a login or a right. Some servers send them with status 500.
var deniedCodes = map[string]bool{
	"164": true, // READONLY
	"192": true, // UNKNOWN_USER
	"193": true, // WRONG_PASSWORD
	"194": true, // REQUIRED_PASSWORD
	"195": true, // IP_ADDRESS_NOT_ALLOWED
	"291": true, // DATABASE_ACCESS_DENIED
	"497": true, // ACCESS_DENIED
	"516": true, // AUTHENTICATION_FAILED
}

// Denied reports whether err is about the user, the password or their rights.
func Denied(err error) bool {
	refusal, ok := errors.AsType[*Error](err)
	if !ok {
		return false
	}
	code := errorCode.FindStringSubmatch(refusal.Message)
	return refusal.Status == http.StatusUnauthorized || refusal.Status == http.StatusForbidden ||
		code != nil && deniedCodes[code[1]]
}

// Exec runs a statement.
func (c *Client) Exec(ctx context.Context, sql string) error {
	return c.post(ctx, c.settings, []byte(sql), discard)
}

// Insert adds rows, given in the RowBinary format, to those columns of a table.
func (c *Client) Insert(ctx context.Context, table string, columns []string, rows []byte) error {
	params := maps.Clone(c.settings)
	params.Set("query", "INSERT INTO "+c.Table(table)+" (`"+strings.Join(columns, "`, `")+"`) FORMAT RowBinary")
	return c.post(ctx, params, rows, discard)
}

// Select streams a query's rows, decoded by Row's json tags. Servers differ in
// whether they quote a 64-bit number, so select it as a string.
func Select[Row any](ctx context.Context, c *Client, sql string, visit func(Row)) error {
	return c.post(ctx, c.settings, []byte(sql+" FORMAT JSONEachRow"), func(body io.Reader) error {
		for decoder := json.NewDecoder(body); ; {
			var row Row
			if err := decoder.Decode(&row); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return fmt.Errorf("reading ClickHouse's answer: %w", err)
			}
			visit(row)
		}
	})
}

func discard(body io.Reader) error {
	_, err := io.Copy(io.Discard, body)
	return err
}

func (c *Client) post(ctx context.Context, params url.Values, body []byte, read func(io.Reader) error) error {
	endpoint := c.endpoint
	endpoint.RawQuery = params.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	// The server drops idle connections within seconds, and a POST that meets
	// that moment would fail.
	request.Close = true
	if c.user+c.password != "" {
		request.SetBasicAuth(cmp.Or(c.user, "default"), c.password)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return fmt.Errorf("cannot reach ClickHouse at %s: %w", endpoint.Host, errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		message, _ := io.ReadAll(io.LimitReader(response.Body, 1000)) // the status alone will do
		return &Error{response.StatusCode, strings.Join(strings.Fields(string(message)), " ")}
	}
	return read(response.Body)
}
