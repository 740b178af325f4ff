package console

import (
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/turnout-edge/turnout/clicks/clickstore"
	"github.com/turnout-edge/turnout/origin/httpapi"
	"github.com/turnout-edge/turnout/origin/service"
)

// Path is where a Console is served.
const Path = "/console/"

// Options configure a Console.
type Options struct {
	Origin *service.Service
	API    *httpapi.Handler
	// URL, unless nil, is where browsers reach the console's port.
	URL *url.URL
	// OIDC is nil if people sign in only with tokens. It needs URL.
	OIDC *OIDC
	// PublicPort, unless "", is where this machine serves the links.
	PublicPort string
}

// Console is the pages of an origin. It has no rules about access or links: it finds out
// who is asking, and calls the origin's operations as them.
type Console struct {
	Options
	sessions, invitations *tickets
	hashing               sync.Mutex
}

// Mount adds a Console to the API's port.
func Mount(options Options) *Console {
	c := &Console{Options: options, sessions: newTickets(sessionLife), invitations: newTickets(invitationLife)}
	private := reads(c.Origin.Compiler, func(r *http.Request) source { return sessionOf(r) })
	private.Handle("GET /api/days", answering(func(r *http.Request) ([]clickstore.Day, error) {
		return sessionOf(r).days(r.Context(), r.URL.Query())
	}))
	private.Handle("POST /api/to-yaml", answering(toYAML))
	private.Handle("POST /api/from-yaml", answering(c.fromYAML))
	private.Handle("POST /api/password", answering(c.hashPassword))
	private.Handle("POST /api/import", answering(c.importLinks))

	mux := http.NewServeMux()
	mux.Handle("/", files())
	mux.Handle("/api/", c.signedIn(private))
	// The API's own mux reads these paths, since this one would take an escaped slash for a trailing one.
	withAPI := func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/v1/") {
			c.signedIn(http.HandlerFunc(c.serveAPI)).ServeHTTP(w, r)
			return
		}
		mux.ServeHTTP(w, r)
	}
	mux.HandleFunc("POST /sign-in", c.signIn)
	mux.HandleFunc("POST /sign-out", c.signOut)
	if c.OIDC != nil {
		mux.HandleFunc("GET /oidc", c.startOIDC)
		mux.HandleFunc("GET "+callbackPath, c.finishOIDC)
	}
	c.API.Handle(
		Path,
		http.StripPrefix(strings.TrimSuffix(Path, "/"), guard(http.HandlerFunc(withAPI), "/", callbackPath)),
	)
	c.API.Handle("GET /{$}", http.RedirectHandler(Path, http.StatusFound))
	return c
}

func (c *Console) serveAPI(w http.ResponseWriter, r *http.Request) {
	c.API.ServeAs(w, r, sessionOf(r).caller)
}
