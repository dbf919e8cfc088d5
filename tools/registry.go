package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gobwas/glob"
	"github.com/google/jsonschema-go/jsonschema"

	"agentrc/internal/suggest"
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

// Prepare checks a call's arguments against the tool's schema and prepares it. alias is what Resolve gave, or
// the name again. It returns the arguments in the one reading that hooks and the tool share.
func (r *Registry) Prepare(env *Env, name, alias, args string) (Action, json.RawMessage, error) {
	entry, found := r.entries[name]
	if !found {
		return Action{}, nil, r.unknown(name)
	}
	checked, err := entry.check(alias, args)
	if err != nil {
		return Action{}, nil, fmt.Errorf("invalid arguments for %s: %w", name, err)
	}
	action, err := entry.tool.Prepare(env, checked)
	return action, checked, err
}

// Spec returns that of the named tool, or the zero value if there is none.
func (r *Registry) Spec(name string) Spec {
	entry, found := r.entries[name]
	if !found {
		return Spec{}
	}
	return entry.tool.Spec()
}

// Specs returns those of all the tools, in order.
func (r *Registry) Specs() []Spec {
	specs := make([]Spec, len(r.names))
	for i, name := range r.names {
		specs[i] = r.Spec(name)
	}
	return specs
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
			err = errors.Join(err, suggest.Unknown("tool", source, r.names))
			continue
		}
		for _, name := range r.names {
			if pattern.Match(name) {
				names = append(names, name)
			}
		}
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
