package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	maxSchema = 256 << 10
	// maxBranches ends the reading of a schema that refers to itself.
	maxBranches = 200
)

// keywords is a schema with its values as they were sent.
type keywords map[string]json.RawMessage

// objectSchema returns the schema as it was sent, but for the root that providers insist on: a plain object.
func objectSchema(sent json.RawMessage) (json.RawMessage, error) {
	var root keywords
	if len(sent) > maxSchema {
		return nil, fmt.Errorf("its input schema is over %d kB", maxSchema>>10)
	}
	if len(sent) > 0 && json.Unmarshal(sent, &root) != nil {
		return nil, errors.New("its input schema is not a JSON object")
	}
	refused := []string{"anyOf", "oneOf", "allOf", "not", "enum", "$ref"}
	kind, typed := root["type"]
	switch {
	case len(root) == 0:
		return json.RawMessage(`{"type":"object","properties":{}}`), nil
	case typed && string(kind) != `"object"`:
		return nil, fmt.Errorf("its input schema has the type %s, not object", kind)
	case slices.ContainsFunc(refused, func(keyword string) bool { return root[keyword] != nil }):
		return flatten(root, sent, refused)
	case !typed:
		return append([]byte(`{"type":"object",`), bytes.TrimSpace(sent)[1:]...), nil
	}
	return sent, nil
}

// flatten gives the root the properties of all its branches. The result takes
// all that the original does; the server refuses what it takes beyond that.
func flatten(root keywords, sent json.RawMessage, refused []string) (json.RawMessage, error) {
	f := flattening{root: root, properties: map[string][]json.RawMessage{}}
	required, err := f.read(sent)
	if err != nil {
		return nil, fmt.Errorf("its input schema cannot be made one object: %w", err)
	}
	properties, flat := keywords{}, maps.Clone(root)
	for name, forms := range f.properties {
		properties[name] = forms[0]
		if len(forms) > 1 {
			properties[name] = encode(map[string][]json.RawMessage{"anyOf": forms})
		}
	}
	for _, keyword := range refused {
		delete(flat, keyword)
	}
	flat["type"] = encode("object")
	flat["properties"] = encode(properties)
	flat["required"] = encode(append([]string{}, required...))
	if len(f.choices) > 0 {
		var description string
		_ = json.Unmarshal(root["description"], &description) // there may be none
		flat["description"] = encode(strings.TrimSpace(description + " Give " + strings.Join(f.choices, "; and ") + "."))
	}
	return encode(flat), nil
}

type flattening struct {
	root keywords
	// properties has each form in which a branch takes a property.
	properties map[string][]json.RawMessage
	// choices says in words what the alternatives require.
	choices  []string
	branches int
}

// read takes in a schema's properties, and returns those that it always requires.
func (f *flattening) read(raw json.RawMessage) ([]string, error) {
	var schema struct {
		Ref                 string `json:"$ref"`
		Properties          keywords
		Required            []string
		AllOf, AnyOf, OneOf []json.RawMessage
	}
	f.branches++
	if f.branches > maxBranches {
		return nil, errors.New("it has too many branches")
	}
	if json.Unmarshal(raw, &schema) != nil {
		return nil, errors.New("a branch is malformed, or refers to something outside it")
	}
	for name, form := range schema.Properties {
		if !slices.ContainsFunc(f.properties[name], func(known json.RawMessage) bool { return bytes.Equal(known, form) }) {
			f.properties[name] = append(f.properties[name], form)
		}
	}
	if schema.Ref != "" {
		var definitions keywords
		group, name, _ := strings.Cut(strings.TrimPrefix(schema.Ref, "#/"), "/")
		_ = json.Unmarshal(f.root[group], &definitions) // what is missing is refused as a branch
		schema.AllOf = append(schema.AllOf, definitions[name])
	}
	required := schema.Required
	for _, part := range schema.AllOf {
		more, err := f.read(part)
		if err != nil {
			return nil, err
		}
		required = append(required, more...)
	}
	for _, alternatives := range [][]json.RawMessage{schema.AnyOf, schema.OneOf} {
		common, err := f.readAlternatives(alternatives)
		if err != nil {
			return nil, err
		}
		required = append(required, common...)
	}
	slices.Sort(required)
	return slices.Compact(required), nil
}

func (f *flattening) readAlternatives(alternatives []json.RawMessage) (common []string, err error) {
	var ways []string
	for i, alternative := range alternatives {
		required, err := f.read(alternative)
		if err != nil {
			return nil, err
		}
		ways = append(ways, strings.Join(required, " and "))
		if i == 0 {
			common = required
		}
		common = slices.DeleteFunc(common, func(name string) bool { return !slices.Contains(required, name) })
	}
	ways = slices.Compact(ways)
	if len(ways) > 1 && !slices.Contains(ways, "") {
		f.choices = append(f.choices, strings.Join(ways, ", or "))
	}
	return common, nil
}

// encode is for values that were decoded from JSON, and so cannot fail.
func encode[T any](value T) json.RawMessage {
	encoded, _ := json.Marshal(value)
	return encoded
}
