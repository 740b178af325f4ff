package console

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/turnout-edge/turnout/internal/base/passhash"
	"github.com/turnout-edge/turnout/origin/api"
	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/importers"
	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/linkwriter"
)

// unnamed stands for the slug of a new link that has none yet.
const unnamed = "new-link"

// draft is a link in the editor.
type draft struct {
	Domain string          `json:"domain"`
	Slug   string          `json:"slug"`
	Spec   json.RawMessage `json:"spec"`
}

func (d *draft) id() api.ID { return api.ID{Domain: d.Domain, Slug: cmp.Or(d.Slug, unnamed)} }

func asYAML(id api.ID, spec *rules.Spec) (string, error) {
	var text strings.Builder
	err := linkwriter.Write(&text, []linkwriter.Link{{Domain: id.Domain, Slug: id.Slug, Spec: spec}})
	return text.String(), err
}

type yamlText struct {
	Text string `json:"text"`
}

// toYAML takes a draft that need not compile yet.
func toYAML(r *http.Request) (written yamlText, err error) {
	d, err := decode[draft](r)
	if err != nil {
		return written, err
	}
	spec, err := linkfile.ParseLink(d.Spec)
	if err == nil {
		written.Text, err = asYAML(d.id(), spec)
	}
	return written, invalid(err)
}

func (c *Console) fromYAML(r *http.Request) (draft, error) {
	written, err := decode[yamlText](r)
	if err != nil {
		return draft{}, err
	}
	drafts, err := c.draftsIn([]byte(written.Text))
	if err != nil || len(drafts) != 1 {
		return draft{}, invalid(cmp.Or(err, errors.New("write exactly one link here")))
	}
	if drafts[0].Slug == unnamed {
		drafts[0].Slug = ""
	}
	return drafts[0], nil
}

func (c *Console) draftsIn(file []byte) (drafts []draft, err error) {
	set, err := linkfile.Loader{Compiler: c.Origin.Compiler, KeepJSON: true}.Parse("YAML", file)
	if err != nil {
		return nil, err
	}
	for _, e := range set.Entries {
		drafts = append(drafts, draft{Domain: e.Link.Domain(), Slug: e.Link.Slug(), Spec: e.JSON})
	}
	return drafts, nil
}

// invalid returns nil for nil.
func invalid(err error) error {
	if err == nil {
		return nil
	}
	return api.Refusal(api.Invalid, "%v", err)
}

// hashPassword takes turns, since each hash takes much memory.
func (c *Console) hashPassword(r *http.Request) (string, error) {
	password, err := decode[string](r)
	if err != nil {
		return "", err
	}
	if err := passhash.CheckPassword(password); err != nil {
		return "", invalid(err)
	}
	c.hashing.Lock()
	defer c.hashing.Unlock()
	return passhash.Hash(password), nil
}

// maxImported is as many links as a page can preview. turnout import takes any number.
const maxImported = 10_000

type imported struct {
	Links []draft `json:"links"`
	// Remarks has what was not carried over, and what else to know.
	Remarks []string `json:"remarks"`
}

// importLinks reads another service's export, and stores nothing.
func (c *Console) importLinks(r *http.Request) (result imported, err error) {
	var file bytes.Buffer
	report, err := importers.Import(&file, r.URL.Query().Get("format"), importers.File{Name: "line", Content: r.Body})
	if err == nil && report.Links > maxImported {
		err = fmt.Errorf("this has %d links, and the console takes %d at once; turnout import takes any number",
			report.Links, maxImported)
	}
	if err == nil {
		result.Links, err = c.draftsIn(file.Bytes())
	}
	for _, loss := range report.Losses {
		result.Remarks = append(result.Remarks, fmt.Sprintf("line %d: %s", loss.Line, loss.Reason))
	}
	result.Remarks = append(result.Remarks, report.Notes...)
	return result, invalid(err)
}
