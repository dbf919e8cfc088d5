package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"agentrc/internal/suggest"
	"agentrc/internal/text"
)

var (
	// remarks are what a model says about its call. No tool would act on them.
	remarks = []string{"explanation", "justification", "rationale", "reasoning", "thought", "thoughts", "intent"}
	// labels are remarks too to a built-in tool, but could be content to a tool of the user's.
	labels = []string{"description", "reason", "summary", "title", "comment", "purpose", "task_progress"}
	// switches change a call's effect only if they are on.
	switches = []string{"dry_run", "append", "background", "run_in_background", "is_background", "force", "sudo"}
	// envelopes are the keys under which a model may put all its arguments once more.
	envelopes = []string{"arguments", "args", "parameters", "params", "input"}
)

// check reads a call's arguments as forgivingly as is safe, and holds them to the schema.
// It encodes them afresh, so that a repeated key cannot be read two ways.
func (e entry) check(alias, written string) (json.RawMessage, error) {
	args, err := ParseArgs(written)
	// Only an MCP server's schema can be unusable here, and the server checks its own calls.
	resolved, unusable := e.schema()
	if unusable != nil {
		return encode(args), err
	}
	schema, spec := resolved.Schema(), e.tool.Spec()
	if bare, isBare := bareText(written); err != nil && isBare && len(schema.Required) == 1 {
		args, err = Args{schema.Required[0]: encode(bare)}, nil
	}
	if err == nil {
		args = withoutEnvelope(args, spec.Name, schema)
		err = adapt(args, alias, spec, schema)
	}
	if err == nil {
		err = validate(args, resolved)
	}
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, usage(spec, schema))
	}
	return encode(args), nil
}

func withoutEnvelope(args Args, name string, schema *jsonschema.Schema) Args {
	size := len(args)
	if string(args["name"]) == string(encode(name)) {
		size--
	}
	for _, key := range envelopes {
		raw, found := args[key]
		if _, declared := schema.Properties[key]; !found || declared || size != 1 || !isClosed(schema) {
			continue
		}
		if inner, err := ParseArgs(string(raw)); err == nil {
			return inner
		}
	}
	return args
}

func adapt(args Args, alias string, spec Spec, schema *jsonschema.Schema) error {
	if spec.Adapt != nil {
		maps.DeleteFunc(args, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
		if err := spec.Adapt(alias, args); err != nil {
			return err
		}
	}
	coerceFields(args, schema)
	if !isClosed(schema) {
		return nil
	}
	harmless := args.spellings(remarks...)
	if spec.Source == "" {
		harmless = append(harmless, args.spellings(labels...)...)
	}
	for _, key := range args.spellings(switches...) {
		if value, _ := convert(args[key], "boolean"); string(value) == "false" {
			harmless = append(harmless, key)
		}
	}
	for _, key := range harmless {
		if _, declared := schema.Properties[key]; !declared {
			delete(args, key)
		}
	}
	return nil
}

func validate(args Args, resolved *jsonschema.Resolved) error {
	err := fit(args, resolved)
	if err == nil {
		return nil
	}
	// Models write null for an optional argument that they mean to leave out.
	maps.DeleteFunc(args, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	schema := resolved.Schema()
	names := slices.Sorted(maps.Keys(schema.Properties))
	for _, key := range slices.Sorted(maps.Keys(args)) {
		if isClosed(schema) && !slices.Contains(names, key) {
			return unknownArgument(key, names)
		}
	}
	for _, name := range schema.Required {
		if _, given := args[name]; !given {
			return fmt.Errorf("%q is missing", name)
		}
	}
	return fit(args, resolved)
}

func unknownArgument(key string, names []string) error {
	problem := fmt.Sprintf("it takes no %.80q, so nothing was done", key)
	if nearest, near := suggest.Nearest(key, names); near {
		problem += fmt.Sprintf("; did you mean %q?", nearest)
	}
	return errors.New(problem)
}

func fit(args Args, resolved *jsonschema.Resolved) error {
	var instance any // the validator takes only what encoding/json makes
	if err := json.Unmarshal(encode(args), &instance); err != nil {
		return err
	}
	if err := resolved.Validate(instance); err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "validating root: "))
	}
	return nil
}

// maxExample keeps a server's vast schema out of an error.
const maxExample = 1000

// usage shows a call with all its arguments, since a deferred tool's schema may never have been seen.
func usage(spec Spec, schema *jsonschema.Schema) string {
	if spec.Example != "" {
		return fmt.Sprintf("Call %s like this: %s", spec.Name, spec.Example)
	}
	advice := fmt.Sprintf("Call %s like this: %s", spec.Name, text.Clip([]byte(example(schema)), maxExample))
	switch {
	case len(schema.Required) == len(schema.Properties):
		return advice
	case len(schema.Required) == 0:
		return advice + " (leave out what you do not need)"
	default:
		return fmt.Sprintf("%s (required: %s)", advice, strings.Join(schema.Required, ", "))
	}
}

func example(schema *jsonschema.Schema) string {
	types := typesOf(schema)
	switch {
	case schema != nil && len(schema.Enum) > 0:
		return string(encode(schema.Enum[0]))
	case slices.Contains(types, "object"):
		var fields []string
		for _, name := range propertyOrder(schema) {
			fields = append(fields, fmt.Sprintf("%s: %s", encode(name), example(schema.Properties[name])))
		}
		return "{" + strings.Join(fields, ", ") + "}"
	case slices.Contains(types, "array"):
		return "[" + example(schema.Items) + "]"
	case slices.Contains(types, "integer"):
		return "1"
	case slices.Contains(types, "boolean"):
		return "false"
	default:
		return `"..."`
	}
}

// propertyOrder puts the required ones first.
func propertyOrder(schema *jsonschema.Schema) []string {
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(schema.Properties)), func(name string) bool {
		return slices.Contains(schema.Required, name)
	})
	return slices.Concat(schema.Required, optional)
}
