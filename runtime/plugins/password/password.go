// Package password guards the links that have a password_hash with a form.
package password

import (
	"context"
	"errors"
	"net/http"
	goruntime "runtime"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/turnout-edge/turnout/internal/base/passhash"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/runtime"
	"github.com/turnout-edge/turnout/runtime/internal/page"
)

// config is the plugin's block. A visitor has Attempts at each link, and gets
// one back after each Refill.
type config struct {
	Attempts int           `yaml:"attempts"`
	Refill   time.Duration `yaml:"refill"`
}

type gate struct {
	config   config
	attempts *attempts
	hashers  *hashers
	forms    forms

	right, wrong, limited, busy prometheus.Counter
}

var _ runtime.PasswordGate = (*gate)(nil)

// Plugin returns the plugin.
func Plugin() runtime.Plugin {
	g := &gate{config: config{Attempts: 10, Refill: time.Minute}}
	return runtime.Plugin{Name: "password", Config: &g.config, Gate: g, Start: g.start}
}

func (g *gate) start(_ context.Context, host *runtime.Host) error {
	if c := g.config; c.Attempts < 1 || c.Attempts > 10_000 || c.Refill < time.Second || c.Refill > 24*time.Hour {
		return errors.New("attempts is from 1 to 10000, and refill from 1s to 24h")
	}
	g.attempts = newAttempts(g.config, host.Now)
	g.hashers = newHashers(goruntime.GOMAXPROCS(0))
	g.forms = newForms(g.config.Refill)
	results := promauto.With(host.Metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "turnout_password_attempts_total", Help: "Passwords posted to protected links, by result.",
	}, []string{"result"})
	g.right = results.WithLabelValues("right")
	g.wrong = results.WithLabelValues("wrong")
	g.limited = results.WithLabelValues("limited")
	g.busy = results.WithLabelValues("busy")
	return nil
}

func (*gate) GuardsPasswords() {}

func (g *gate) Check(v *runtime.Visit) *runtime.Answer {
	switch {
	case v.Decision.Link.PasswordHash() == "":
		return nil
	case v.Method == http.MethodGet || v.Method == http.MethodHead:
		if v.Decision.Kind() == rules.CardPage {
			return nil // the server leaves the destination out of it
		}
		return g.forms.blank.to(v)
	case v.Method == http.MethodPost:
		return g.try(v)
	}
	return g.forms.wrongMethod.to(v)
}

// try takes the attempt before hashing and gives it back unless the guess was
// wrong, so that guesses sent all at once are limited too.
func (g *gate) try(v *runtime.Visit) *runtime.Answer {
	who := g.attempts.guesser(v.Request.IP, v.Decision.Link)
	if wait := g.attempts.take(who); wait > 0 {
		g.limited.Inc()
		return retryAfter(g.forms.limited.to(v), wait)
	}
	guess := v.Form().Get(page.PasswordField)
	hash := v.Decision.Link.PasswordHash()
	if guess == "" {
		g.attempts.giveBack(who)
		return g.forms.empty.to(v)
	}
	matches := false
	check := func() { matches = passhash.MatchesAnyForm(hash, guess) }
	if len(guess) <= passhash.MaxBytes && !g.hashers.run(passhash.Threads(hash), check) {
		g.attempts.giveBack(who)
		g.busy.Inc()
		return retryAfter(g.forms.busy.to(v), g.hashers.patience)
	}
	if !matches {
		g.wrong.Inc()
		return g.forms.wrong.to(v)
	}
	g.attempts.giveBack(who)
	g.right.Inc()
	v.SeeOther()
	return nil
}
