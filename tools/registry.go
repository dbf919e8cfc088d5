package tools

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gobwas/glob"
	"github.com/google/jsonschema-go/jsonschema"

	"agentrc/tools/spell"
	"agentrc/tools/text"
)

// Registry is a fixed set of tools. A tool that is not in it does not exist.
type Registry struct {
	names   []string
	entries map[string]entry
}

type entry struct {
	tool   Tool
	schema func() (*jsonschema.Resolved, error)
}

// NewRegistry keeps the order of tools. A later tool replaces an earlier one of its name.
func NewRegistry(tools ...Tool) *Registry {
	r := &Registry{entries: make(map[string]entry, len(tools))}
	for _, tool := range tools {
		spec := tool.Spec()
		if _, replaces := r.entries[spec.Name]; !replaces {
			r.names = append(r.names, spec.Name)
		}
		r.entries[spec.Name] = entry{tool, sync.OnceValues(func() (*jsonschema.Resolved, error) {
			return CompileSchema(spec.Schema())
		})}
	}
	return r
}

// All returns the tools in order.
func (r *Registry) All() []Tool {
	all := make([]Tool, len(r.names))
	for i, name := range r.names {
		all[i] = r.entries[name].tool
	}
	return all
}

// Prepare checks a call's arguments against the tool's schema and prepares it.
// It returns the arguments in the one reading that hooks and the tool share.
func (r *Registry) Prepare(env *Env, name, args string) (Action, json.RawMessage, error) {
	entry, found := r.entries[name]
	if !found {
		return Action{}, nil, spell.Unknown("tool", name, r.names)
	}
	checked, err := entry.check(args)
	if err != nil {
		return Action{}, nil, fmt.Errorf("invalid arguments for %s: %w", name, err)
	}
	action, err := entry.tool.Prepare(env, checked)
	return action, checked, err
}

func (e entry) check(args string) (json.RawMessage, error) {
	if err := text.CheckJSON([]byte(args), text.MaxValues); err != nil {
		return nil, err
	}
	var fields map[string]json.RawMessage
	if strings.TrimSpace(args) != "" {
		if err := json.Unmarshal([]byte(args), &fields); err != nil {
			if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); wrongType {
				return nil, errors.New("they must be one JSON object")
			}
			return nil, fmt.Errorf("they are not valid JSON (%w); send the call again", err)
		}
	}
	if fields == nil {
		fields = map[string]json.RawMessage{}
	}
	checked, err := e.validate(fields)
	if err != nil {
		// Models write null for an optional argument that they mean to leave out.
		maps.DeleteFunc(fields, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
		return e.validate(fields)
	}
	return checked, nil
}

// validate encodes fields afresh, so that a repeated key cannot be read two ways.
func (e entry) validate(fields map[string]json.RawMessage) (json.RawMessage, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(fields); err != nil {
		return nil, err
	}
	args := bytes.TrimSpace(encoded.Bytes())
	// Only an MCP server's schema can be unusable here, and the server checks its own calls.
	if schema, unusable := e.schema(); unusable == nil {
		var instance any
		if err := json.Unmarshal(args, &instance); err != nil {
			return nil, err
		}
		if err := schema.Validate(instance); err != nil {
			names := slices.Sorted(maps.Keys(schema.Schema().Properties))
			return nil, fmt.Errorf("%s (the arguments are: %s)", strings.TrimPrefix(err.Error(), "validating root: "), strings.Join(names, ", "))
		}
	}
	return args, nil
}

// Has reports whether the tool exists.
func (r *Registry) Has(name string) bool {
	_, found := r.entries[name]
	return found
}

// Matching returns the names that match one of the globs, and reports any glob that matches none.
func (r *Registry) Matching(globs []string) (names []string, err error) {
	for _, source := range globs {
		pattern, bad := glob.Compile(source)
		if bad != nil || !slices.ContainsFunc(r.names, pattern.Match) {
			err = errors.Join(err, spell.Unknown("tool", source, r.names))
			continue
		}
		names = append(names, slices.DeleteFunc(slices.Clone(r.names), func(name string) bool { return !pattern.Match(name) })...)
	}
	return names, err
}

// Names returns the name of each tool.
func Names(list []Tool) []string {
	names := make([]string, len(list))
	for i, tool := range list {
		names[i] = tool.Spec().Name
	}
	return names
}
