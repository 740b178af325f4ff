package rules_test

import (
	"encoding/json"
	"testing"

	"github.com/turnout-edge/turnout/rules"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

func TestUnmarshalAgreesWithTheParser(t *testing.T) {
	for _, text := range []string{
		`{"rules": [{"when": {"country": ["KP", "IR"]}, "status": 451}], "forward_query": false}`,
		`{"rules": [{"when": {"bot": true, "hour": 9, "query": {"id": [7, "x"]}, "not": {"os": "ios"}}, "to": "/a"}]}`,
		`{"rules": [{"when": "country in near", "to": "/a"}], "lists": {"near": ["DE"]}, "forward_query": ["utm_*"]}`,
	} {
		want, err := linkfile.ParseLink([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		var got rules.Spec
		if err := json.Unmarshal([]byte(text), &got); err != nil {
			t.Fatal(err)
		}
		wantJSON, _ := json.Marshal(want)
		gotJSON, _ := json.Marshal(got)
		if string(gotJSON) != string(wantJSON) {
			t.Errorf("got  %s\nwant %s", gotJSON, wantJSON)
		}
	}
}

func TestUnmarshalRefusesWhatItCannotHold(t *testing.T) {
	for _, text := range []string{`{"country": {"is": "DE"}}`, `["bot"]`, `{"query": "a"}`} {
		if err := json.Unmarshal([]byte(text), &rules.When{}); err == nil {
			t.Errorf("%s is taken", text)
		}
	}
}
