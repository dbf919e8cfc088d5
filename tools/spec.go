package tools

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// Given makes the Schema of a Spec from one that is already written.
func Given(schema json.RawMessage) func() json.RawMessage {
	return func() json.RawMessage { return schema }
}

// Offered returns the schema as the model gets it: compact, as the log holds it.
func (s Spec) Offered() json.RawMessage {
	if s.offered != nil {
		return s.offered()
	}
	var schema bytes.Buffer
	if err := json.Compact(&schema, s.Schema()); err != nil {
		return s.Schema()
	}
	return schema.Bytes()
}

// simplify removes from a derived schema what comes of Go's types and would only distract a model:
// that lists and pointers can be null, and whether an object takes other keys.
func simplify(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if len(schema.Types) == 2 && schema.Types[0] == "null" {
		schema.Type, schema.Types = schema.Types[1], nil
	}
	// A map keeps the type of its values.
	if others := schema.AdditionalProperties; others != nil && others.Type == "" && others.Types == nil {
		schema.AdditionalProperties = nil
	}
	simplify(schema.AdditionalProperties)
	simplify(schema.Items)
	for _, property := range schema.Properties {
		simplify(property)
	}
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
