package apply

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/origin/client"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

func TestAnOriginThatTakesAPatternForASlugIsSentNothing(t *testing.T) {
	firstRelease := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/plan" {
			t.Errorf("got a request for %s", r.URL)
		}
		_, _ = io.WriteString(w, `{"steps":[{"slug":"a/{id}","action":"create"}]}`)
	}))
	defer firstRelease.Close()
	origin, err := client.New(client.Config{URL: firstRelease.URL, Token: "token"})
	if err != nil {
		t.Fatal(err)
	}
	set, err := linkfile.Loader{KeepJSON: true}.Parse("links.yaml", []byte("patterns:\n  /a/{id}: /b\n"))
	if err != nil {
		t.Fatal(err)
	}
	job := Job{Origin: origin, Out: io.Discard}
	_, err = job.Apply(t.Context(), Files{Set: set})
	if err == nil || !strings.Contains(err.Error(), "upgrade the origin") {
		t.Errorf("got %v", err)
	}
}
