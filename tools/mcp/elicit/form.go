package elicit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"agentrc/internal/text"
	"agentrc/tools"
)

// maxFields and maxLabel keep a form within what a person can read.
const maxFields, maxLabel = 50, 200

type form []*field

// field is one property of a form's schema.
type field struct {
	name, label, help string
	kind              string
	required          bool
	// options are what may be chosen, if the value is not typed.
	options []option
	schema  *jsonschema.Resolved
	// value is nil while the field is empty.
	value json.RawMessage
}

type option struct {
	Const json.RawMessage
	Title string
}

// choices holds the ways in which a schema lists options.
type choices struct {
	Enum         []json.RawMessage
	EnumNames    []string
	OneOf, AnyOf []option
}

func (c choices) options() []option {
	options := slices.Concat(c.OneOf, c.AnyOf)
	for i, value := range c.Enum {
		options = append(options, option{Const: value})
		if i < len(c.EnumNames) {
			options[len(options)-1].Title = c.EnumNames[i]
		}
	}
	options = slices.DeleteFunc(options, func(o option) bool { return o.Const == nil })
	if len(options) == 0 {
		return nil
	}
	for i, o := range options {
		options[i].Title = label(cmp.Or(o.Title, plain(o.Const)))
	}
	return options
}

// parseForm puts the required fields first, since the order of the properties is lost on the way.
func parseForm(raw json.RawMessage) (form, error) {
	var schema struct {
		Properties map[string]json.RawMessage
		Required   []string
	}
	if err := json.Unmarshal(raw, &schema); err != nil {
		return nil, err
	}
	if len(schema.Properties) > maxFields {
		return nil, fmt.Errorf("it has over %d fields", maxFields)
	}
	var fields form
	for _, name := range slices.Concat(schema.Required, slices.Sorted(maps.Keys(schema.Properties))) {
		property, waiting := schema.Properties[name]
		if !waiting {
			continue
		}
		delete(schema.Properties, name)
		f, err := parseField(name, property)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", label(name), err)
		}
		f.required = slices.Contains(schema.Required, name)
		fields = append(fields, f)
	}
	return fields, nil
}

func parseField(name string, raw json.RawMessage) (*field, error) {
	var property struct {
		choices
		Type, Title, Description string
		Default                  json.RawMessage
		Items                    choices
	}
	if err := json.Unmarshal(raw, &property); err != nil {
		return nil, err
	}
	f := &field{
		name: name, label: label(cmp.Or(property.Title, name)), help: label(property.Description),
		kind: cmp.Or(property.Type, "string"), options: property.options(),
	}
	switch f.kind {
	case "boolean":
		f.options = []option{{[]byte("true"), "yes"}, {[]byte("false"), "no"}}
	case "array":
		f.options = property.Items.options()
	}
	if f.options == nil && !slices.Contains([]string{"string", "number", "integer"}, f.kind) {
		return nil, fmt.Errorf("a field cannot be of the type %s", label(f.kind))
	}
	// A schema that cannot be compiled, such as one with a lookahead, is left for the server to check.
	f.schema, _ = tools.CompileSchema(raw)
	if property.Default != nil && string(property.Default) != "null" && f.check(property.Default) == nil {
		f.value = property.Default
	}
	return f, nil
}

func (f *field) check(value json.RawMessage) error {
	var decoded any
	if err := json.Unmarshal(value, &decoded); err != nil || f.schema == nil {
		return err
	}
	return f.schema.Validate(decoded)
}

func (f form) complete() bool {
	return !slices.ContainsFunc(f, func(f *field) bool { return f.required && f.value == nil })
}

func (f form) values() map[string]json.RawMessage {
	values := map[string]json.RawMessage{}
	for _, field := range f {
		if field.value != nil {
			values[field.name] = field.value
		}
	}
	return values
}

func (f form) String() string {
	var lines []string
	for _, field := range f {
		lines = append(lines, field.label+": "+field.shown())
	}
	return strings.Join(lines, "\n")
}

func (f *field) shown() string {
	switch {
	case f.value == nil && f.required:
		return "(required)"
	case f.value == nil:
		return "(empty)"
	case f.options == nil:
		return text.OneLine(plain(f.value))
	}
	var titles []string
	for _, o := range f.options {
		if f.has(o) {
			titles = append(titles, o.Title)
		}
	}
	return cmp.Or(strings.Join(titles, ", "), "(none)")
}

// has reports whether the option is chosen.
func (f *field) has(o option) bool {
	var chosen []json.RawMessage
	if json.Unmarshal(f.value, &chosen) != nil {
		chosen = []json.RawMessage{f.value}
	}
	return slices.ContainsFunc(chosen, func(value json.RawMessage) bool { return string(value) == string(o.Const) })
}

// plain gives a string without its quotes, and any other value as it is written.
func plain(value json.RawMessage) string {
	var words string
	if json.Unmarshal(value, &words) != nil {
		return string(value)
	}
	return words
}

func label(words string) string { return text.Shorten(text.OneLine(words), maxLabel) }
