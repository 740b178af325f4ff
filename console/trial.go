package console

import (
	"cmp"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/turnout-edge/turnout/rules"
)

// trial is one request, put to the evaluator.
type trial struct {
	compiler *rules.Compiler
	links    *catalog
	test     rules.Test
	// now stands in for the time wherever the test pins none.
	now time.Time

	request    *rules.Request
	candidates []rules.Candidate
	decision   rules.Decision
	steps      []rules.Step
	// headersRead has the headers that the decision looked at.
	headersRead map[string]bool
}

// recordedHeaders notes which headers are asked for. Plugins may ask for any.
type recordedHeaders struct {
	rules.Headers
	read map[string]bool
}

func (h recordedHeaders) Get(name string) string {
	h.read[http.CanonicalHeaderKey(name)] = true
	return h.Headers.Get(name)
}

// run decides the test. If that takes the time and none is pinned, it pins the
// present, so that the copied test and the shared URL keep their answer.
func (t *trial) run() (err error) {
	if err := t.decide(); err != nil {
		return err
	}
	t.candidates, _ = rules.Candidates(t.links.table, t.request.Host, t.request.Path) // a Table never fails
	if errors.Is(t.decision.Err, rules.ErrNoTime) {
		t.test.Given["now"] = t.now.In(t.decision.Link.Plan().Zone).Format(time.RFC3339)
		err = t.decide()
	}
	t.request.Now = t.now // for the variables that the page shows, though no rule read them
	for _, candidate := range t.candidates {
		if unusable := t.links.entryOf(candidate.Link).unusable; unusable != nil {
			return unusable
		}
		if candidate.Link == t.decision.Link {
			break
		}
	}
	return err
}

func (t *trial) decide() (err error) {
	t.request, err = t.compiler.Request(&t.test)
	if err != nil {
		return inFormWords(err)
	}
	headers := t.request.Headers
	t.headersRead = map[string]bool{"X-Forwarded-For": true} // the request's address comes from it
	t.request.Headers = recordedHeaders{headers, t.headersRead}
	t.decision, t.steps = t.compiler.NewEvaluator().Explain(t.links.table, t.request)
	t.request.Headers = headers
	return nil
}

// asked returns the first link that the request is put to, or else the fallback.
func (t *trial) asked(fallback *entry) *entry {
	if len(t.candidates) == 0 {
		return fallback
	}
	return t.links.entryOf(t.candidates[0].Link)
}

// reader returns the variables as one link sees them. The language and the time depend on the link.
func (t *trial) reader(link *rules.Link, request *rules.Request) func(name string) string {
	evaluator := t.compiler.NewEvaluator()
	evaluator.Decide(rules.NewTable([]*rules.Link{link}), request)
	return func(name string) string { return evaluator.Read(t.compiler.Ref(name)) }
}

// inFormWords names the faulty fields as the form does, and not as a link file does.
func inFormWords(err error) error {
	problems, _ := errors.AsType[rules.Problems](err)
	var all []error
	for _, problem := range problems {
		all = append(all, errors.New(strings.TrimPrefix(problem.Field, "given.")+": "+problem.Message))
	}
	return cmp.Or(errors.Join(all...), err)
}
