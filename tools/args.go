package tools

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"agentrc/internal/text"
)

// Args are the arguments of a call, before they are checked against the schema.
type Args map[string]json.RawMessage

// fold gives one form to file_path, filePath and File-Path.
func fold(name string) string { return strings.ToLower(separators.Replace(name)) }

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// spellings returns the keys that are one of names, in any case and with any separators.
func (a Args) spellings(names ...string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a)), func(key string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return fold(name) == fold(key) })
	})
}

// Rename gives name to the argument that goes by one of its aliases. One that
// contradicts a value already there stays, so that the call is refused.
func (a Args) Rename(name string, aliases ...string) {
	for _, key := range a.spellings(append(aliases, name)...) {
		present, taken := a[name]
		if key == name || taken && !bytes.Equal(present, a[key]) {
			continue
		}
		a[name] = a[key]
		delete(a, key)
	}
}

// Drop removes arguments that would not change what the call does.
func (a Args) Drop(names ...string) {
	for _, key := range a.spellings(names...) {
		delete(a, key)
	}
}

// Take removes an argument and returns its value, which may be in any honest spelling, such as "5" for 5.
func Take[T any](args Args, name string, aliases ...string) (value T, found bool, err error) {
	args.Rename(name, aliases...)
	raw, found := args[name]
	if !found {
		return value, false, nil
	}
	delete(args, name)
	schema, err := jsonschema.For[T](nil)
	if _, verbatim := any(value).(json.RawMessage); verbatim {
		schema = nil
	}
	if err == nil && meansAbsent(raw, schema) {
		return value, false, nil
	}
	if json.Unmarshal(coerce(raw, schema), &value) != nil {
		return value, true, fmt.Errorf("%s cannot be %.40s", name, raw)
	}
	return value, true, nil
}

// Set gives an argument a value.
func Set[T any](args Args, name string, value T) { args[name] = encode(value) }

// JSON encodes the arguments.
func (a Args) JSON() json.RawMessage { return encode(a) }

// encode leaves <, > and & as they are, since hooks and the user read the result.
func encode[T any](value T) json.RawMessage {
	return text.ReadableJSON(value)
}
