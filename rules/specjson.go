package rules

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// MarshalJSON writes the condition as a link file has it.
func (w When) MarshalJSON() ([]byte, error) {
	if w.Expr != "" {
		return json.Marshal(w.Expr)
	}
	fields, parts := map[string]any{}, map[string]map[string]any{}
	for key, values := range w.Terms {
		var value any = values
		if len(values) == 1 {
			value = values[0]
		}
		part, name, keyed := cutPart(key)
		if !keyed {
			fields[key] = value
			continue
		}
		if parts[string(part)] == nil {
			parts[string(part)] = map[string]any{}
			fields[string(part)] = parts[string(part)]
		}
		parts[string(part)][name] = value
	}
	if w.Not != nil {
		fields["not"] = w.Not
	}
	return json.Marshal(fields)
}

// MarshalJSON writes true, false or the list of names.
func (f ForwardQuery) MarshalJSON() ([]byte, error) {
	if f.All || len(f.Names) == 0 {
		return json.Marshal(f.All)
	}
	return json.Marshal(f.Names)
}

// MarshalJSON writes the items.
func (l *List) MarshalJSON() ([]byte, error) { return json.Marshal(l.Items()) }

// UnmarshalJSON reads what MarshalJSON writes.
func (w *When) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		var expression scalar
		err := json.Unmarshal(data, &expression)
		w.Expr = string(expression)
		return err
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	for key, value := range fields {
		if err := w.unmarshalKey(key, value); err != nil {
			return fmt.Errorf("when.%s: %w", key, err)
		}
	}
	return nil
}

func (w *When) unmarshalKey(key string, value json.RawMessage) error {
	switch key {
	case "not":
		return json.Unmarshal(value, &w.Not)
	case "query", "header", "cookie":
		var named map[string]json.RawMessage
		err := json.Unmarshal(value, &named)
		for name, value := range named {
			err = cmp.Or(err, w.unmarshalKey(key+"."+name, value))
		}
		return err
	}
	if w.Terms == nil {
		w.Terms = map[string][]string{}
	}
	var err error
	w.Terms[key], err = unmarshalTexts(value)
	return err
}

// UnmarshalJSON reads true, false or a list of names.
func (f *ForwardQuery) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, &f.Names)
	}
	return json.Unmarshal(data, &f.All)
}

// UnmarshalJSON reads the items.
func (l *List) UnmarshalJSON(data []byte) error {
	items, err := unmarshalTexts(data)
	*l = *NewList(items...)
	return err
}

// unmarshalTexts reads one value, or a list of them.
func unmarshalTexts(data []byte) ([]string, error) {
	if data[0] != '[' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	var values []scalar
	err := json.Unmarshal(data, &values)
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts, err
}

// scalar is text, or a number or boolean as it was written.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if strings.IndexByte(`"[{n`, data[0]) < 0 {
		*s = scalar(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(s))
}
