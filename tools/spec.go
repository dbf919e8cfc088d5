package tools

import (
	"bytes"
	"encoding/json"
	"slices"
)

// Given makes the Schema of a Spec from one that is already written.
func Given(schema json.RawMessage) func() json.RawMessage {
	return func() json.RawMessage { return schema }
}

// Offered returns the schema as the model gets it: compact, as the log holds
// it. A built-in tool refuses unknown arguments without spending bytes to say so.
func (s Spec) Offered() json.RawMessage {
	var schema bytes.Buffer
	if err := json.Compact(&schema, s.Schema()); err != nil {
		return s.Schema()
	}
	if s.Source != "" {
		return schema.Bytes()
	}
	offered := bytes.ReplaceAll(schema.Bytes(), []byte(`,"additionalProperties":false`), nil)
	// Go's lists and pointers can be null, which a model need not be told.
	for _, kind := range []string{`"array"`, `"string"`} {
		offered = bytes.ReplaceAll(offered, []byte(`["null",`+kind+`]`), []byte(kind))
	}
	return bytes.ReplaceAll(offered, []byte(`,"additionalProperties":true`), nil)
}

// Defer returns the tools marked as ones that the model must search for.
func Defer(tools []Tool) []Tool {
	return markAll(tools, func(spec *Spec) { spec.Deferred = true })
}

// OptIn returns the tools marked as off until a rule names them.
func OptIn(tools ...Tool) []Tool { return markAll(tools, func(spec *Spec) { spec.OptIn = true }) }

// Listed returns the tool marked as one that the model sees in full.
func Listed(tool Tool) Tool { return marked{tool, func(spec *Spec) { spec.Deferred = false }} }

// Checked returns the tools, with those that cannot work in env marked as unavailable.
func Checked(env *Env, tools []Tool) []Tool {
	checked := slices.Clone(tools)
	for i, tool := range checked {
		if check := tool.Spec().Check; check != nil && check(env) != nil {
			checked[i] = marked{tool, func(spec *Spec) { spec.Unavailable = true }}
		}
	}
	return checked
}

// IsListed reports whether the model gets the tool in full, with every request.
func (s Spec) IsListed() bool { return !s.Deferred && !s.Unavailable }

func markAll(tools []Tool, mark func(*Spec)) []Tool {
	all := make([]Tool, len(tools))
	for i, tool := range tools {
		all[i] = marked{tool, mark}
	}
	return all
}

type marked struct {
	Tool
	mark func(*Spec)
}

func (m marked) Spec() Spec {
	spec := m.Tool.Spec()
	m.mark(&spec)
	return spec
}
