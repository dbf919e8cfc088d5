// Package reference describes all that the agent adds to Lua. The manual's
// reference page, the editor's type stubs and the keys that the verbs accept
// come from these tables. They are constant data, so start-up does no work for them.
package reference

import "strings"

// Section is one part of the API.
type Section struct {
	Title, Intro string
	Globals      []Global
	Events       []Event
	Shapes       []*Shape
}

// Global is a function or, if it has a Type, a value. All types are written as
// lua-language-server writes them, and all descriptions in Markdown.
type Global struct {
	Name, Doc string
	Type      string
	// Params holds each parameter as "name: type".
	Params  []string
	Returns string
	// Named says that it is also called as verb "name" { ... }.
	Named bool
	// Usage, if set, stands on the page in the place of the signature.
	Usage string
}

// Event is a point at which hooks run.
type Event struct{ Name, Params, Doc string }

// Shape is a table with known keys.
type Shape struct {
	Name string
	// Items is the type of its list items, if it may have any.
	Items  string
	Fields []Field
	// See links to the page that explains the keys, which the reference page then only names.
	See string
}

// Field is one key. The Type of one that may be absent ends with "?".
type Field struct{ Name, Type, Doc string }

// Keys lists the names of the fields.
func (s *Shape) Keys() []string {
	keys := make([]string, len(s.Fields))
	for i, field := range s.Fields {
		keys[i] = field.Name
	}
	return keys
}

// Sections returns the whole API.
func Sections() []Section {
	return []Section{verbs, options(), hooks, api, host, tests}
}

func (g Global) paramNames() string {
	names := make([]string, len(g.Params))
	for i, param := range g.Params {
		names[i], _, _ = strings.Cut(param, ":")
	}
	return strings.Join(names, ", ")
}

// Optional reports whether the key may be absent.
func (f Field) Optional() bool { return strings.HasSuffix(f.Type, "?") }
