package console

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"time"

	"github.com/turnout-edge/turnout/console/qr"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/rules"
)

const (
	maxVisit = 64 << 10
	// patience is how long ClickHouse and the origin have to answer.
	patience = 20 * time.Second
)

//go:embed page
var page embed.FS

// source is where the pages get their links: a Playground, or a person's session at an origin.
type source interface {
	state(ctx context.Context) (pageState, error)
	list(ctx context.Context, query listQuery) (listing, error)
	open(ctx context.Context, name string) (linkPage, error)
	answer(ctx context.Context, asked tried) (answer, error)
	shares(ctx context.Context, name string) (shares, error)
	history(ctx context.Context, name string) (linkHistory, error)
}

// pageState is what the pages need to know before they draw anything.
type pageState struct {
	*snapshot
	HasTraffic bool     `json:"hasTraffic"`
	HasHistory bool     `json:"hasHistory"`
	Domains    []string `json:"domains"`
	// User is nil in the playground.
	User *user `json:"user,omitempty"`
}

// files serves the pages themselves, which hold no links.
func files() http.Handler {
	folder, _ := fs.Sub(page, "page") // it fails only for a malformed name
	return http.FileServerFS(folder)
}

// reads answers what the pages ask of any source.
func reads(compiler *rules.Compiler, sourceOf func(*http.Request) source) *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("GET /api/inputs", answering(func(*http.Request) ([]input, error) { return inputsOf(compiler), nil }))
	mux.Handle(
		"GET /api/state",
		answering(func(r *http.Request) (pageState, error) { return sourceOf(r).state(r.Context()) }),
	)
	mux.Handle("GET /api/links", answering(func(r *http.Request) (listing, error) {
		return sourceOf(r).list(r.Context(), listQueryOf(r.URL.Query()))
	}))
	mux.Handle("GET /api/link", answering(func(r *http.Request) (linkPage, error) {
		return sourceOf(r).open(r.Context(), r.FormValue("link"))
	}))
	mux.Handle("GET /api/traffic", answering(func(r *http.Request) (shares, error) {
		return sourceOf(r).shares(r.Context(), r.FormValue("link"))
	}))
	mux.Handle("GET /api/history", answering(func(r *http.Request) (linkHistory, error) {
		return sourceOf(r).history(r.Context(), r.FormValue("link"))
	}))
	mux.Handle("POST /api/visit", answering(func(r *http.Request) (answer, error) {
		asked, err := decode[tried](r)
		if err != nil || len(asked.Headers)+len(asked.Path) > maxVisit {
			return answer{}, api.Refusal(api.BadRequest,
				"this visitor cannot be read; with the pasted headers, one takes at most 64 KiB")
		}
		result, err := sourceOf(r).answer(r.Context(), asked)
		if err != nil {
			result = answer{Problem: err.Error(), Shared: asked.withoutHeaders()}
		}
		return result, nil
	}))
	mux.HandleFunc("GET /api/qr", serveQR)
	return mux
}

// answering serves a function's result as JSON, and its error as the API does.
func answering[T any](answer func(*http.Request) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), patience)
		defer cancel()
		r.Body = http.MaxBytesReader(w, r.Body, api.MaxLinkBytes)
		value, err := answer(r.WithContext(ctx))
		if err == nil {
			reply(w, http.StatusOK, value)
		} else if refused, ok := errors.AsType[*api.Error](err); ok {
			reply(w, refused.Status, refused)
		} else {
			reply(w, http.StatusBadGateway, api.Error{Message: err.Error()})
		}
	})
}

func decode[T any](r *http.Request) (value T, err error) {
	err = json.NewDecoder(r.Body).Decode(&value)
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return value, api.Refusal(http.StatusRequestEntityTooLarge, "this is over the limit of 8 MiB")
	} else if err != nil {
		return value, api.Unreadable(err)
	}
	return value, nil
}

func reply[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // it fails only if the page has gone
}

// serveQR draws the code of a URL, as SVG unless PNG is asked for.
func serveQR(w http.ResponseWriter, r *http.Request) {
	const pixels = 1024
	address, err := qr.Address(r.FormValue("url"))
	code, encodeErr := qr.Encode(address, "m")
	if err = cmp.Or(err, encodeErr); err != nil {
		reply(w, api.BadRequest, api.Error{Message: err.Error()})
		return
	}
	kind, image := "image/svg+xml", code.SVG(pixels)
	if r.FormValue("format") == "png" {
		kind = "image/png"
		image, _ = code.PNG(pixels) // every code fits in so many
	}
	w.Header().Set("Content-Type", kind)
	_, _ = w.Write(image) //nolint:gosec // squares, and none of the URL's text
}
