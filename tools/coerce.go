package tools

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"agentrc/internal/text"
)

// coerce respells a value as its schema wants it. What has no sure reading is left for the validator to refuse.
func coerce(raw json.RawMessage, schema *jsonschema.Schema) json.RawMessage {
	if schema == nil {
		return raw
	}
	wanted, given := typesOf(schema), typeOf(raw)
	if len(wanted) > 0 && !slices.Contains(wanted, given) {
		for _, kind := range wanted {
			if converted, ok := convert(raw, kind); ok {
				raw, given = converted, kind
				break
			}
		}
	}
	var fields Args
	var items []json.RawMessage
	switch {
	case given == "object" && len(schema.Properties) > 0 && json.Unmarshal(raw, &fields) == nil:
		coerceFields(fields, schema)
		return encode(fields)
	case given == "array" && schema.Items != nil && json.Unmarshal(raw, &items) == nil:
		for i, item := range items {
			items[i] = coerce(item, schema.Items)
		}
		return encode(items)
	default:
		return raw
	}
}

// coerceFields respells an object's keys and values, and drops those that say nothing.
func coerceFields(fields Args, schema *jsonschema.Schema) {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		name := declaredName(key, schema)
		if _, taken := fields[name]; !taken {
			fields[name] = fields[key]
			delete(fields, key)
		}
	}
	for name, value := range fields {
		property, declared := schema.Properties[name]
		switch {
		case !declared && isClosed(schema) && isBlank(value):
			delete(fields, name)
		case declared && !slices.Contains(schema.Required, name) && meansAbsent(value, property):
			delete(fields, name)
		default:
			fields[name] = coerce(value, property)
		}
	}
}

func declaredName(key string, schema *jsonschema.Schema) string {
	if _, declared := schema.Properties[key]; declared {
		return key
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if fold(name) == fold(key) {
			return name
		}
	}
	return key
}

// isClosed reports whether the schema refuses the properties that it does not name.
func isClosed(schema *jsonschema.Schema) bool {
	others := schema.AdditionalProperties
	return others != nil && others.Not != nil && len(schema.PatternProperties) == 0
}

func isBlank(raw json.RawMessage) bool {
	return slices.Contains([]string{"null", `""`, "[]", "{}"}, string(raw))
}

// meansAbsent spots the ways in which models fill in an optional argument that they mean to leave out.
func meansAbsent(raw json.RawMessage, schema *jsonschema.Schema) bool {
	wanted := typesOf(schema)
	if len(wanted) == 0 || slices.Contains(wanted, typeOf(raw)) {
		return false
	}
	return slices.Contains([]string{"null", `""`, `"null"`, `"None"`}, string(raw))
}

// typesOf lists the types that a schema takes, or none if it takes any.
func typesOf(schema *jsonschema.Schema) []string {
	if schema == nil {
		return nil
	}
	types := slices.Clone(schema.Types)
	if schema.Type != "" {
		types = append(types, schema.Type)
	}
	if len(types) == 0 {
		for _, choice := range slices.Concat(schema.AnyOf, schema.OneOf) {
			more := typesOf(choice)
			if len(more) == 0 {
				return nil
			}
			types = append(types, more...)
		}
	}
	if slices.Contains(types, "number") {
		types = append(types, "integer")
	}
	return types
}

// typeOf goes by the spelling, so 5.0 is a number and no integer.
func typeOf(raw json.RawMessage) string {
	switch raw[0] {
	case '{':
		return "object"
	case '[':
		return "array"
	case '"':
		return "string"
	case 't', 'f':
		return "boolean"
	case 'n':
		return "null"
	}
	if strings.ContainsAny(string(raw), ".eE") {
		return "number"
	}
	return "integer"
}

func convert(raw json.RawMessage, kind string) (json.RawMessage, bool) {
	given, spelling := typeOf(raw), string(raw)
	if given == "string" {
		_ = json.Unmarshal(raw, &spelling) // it is a string
		spelling = strings.TrimSpace(spelling)
	}
	switch kind {
	case "integer", "number":
		return toNumber(spelling, kind)
	case "boolean":
		return toBoolean(spelling)
	case "string":
		// A server may have made 1.1 of the model's 1.10, or true of its True.
		return encode(spelling), given == "integer"
	case "array", "object":
		inner, ok := text.RepairJSON(spelling)
		if ok && text.CheckJSON([]byte(inner), text.MaxValues) == nil && typeOf([]byte(inner)) == kind {
			return json.RawMessage(inner), true
		}
		isLoneItem := kind == "array" && given != "null" && !strings.HasPrefix(spelling, "[")
		return encode([]json.RawMessage{raw}), isLoneItem
	default:
		return nil, false
	}
}

func toNumber(spelling, kind string) (json.RawMessage, bool) {
	if whole, err := strconv.ParseInt(spelling, 10, 64); err == nil {
		return encode(whole), true
	}
	// Beyond this a float no longer holds every integer.
	const exact = 1 << 53
	number, err := strconv.ParseFloat(spelling, 64)
	switch {
	case err != nil || math.IsNaN(number) || math.Abs(number) > exact:
		return nil, false
	case kind == "number":
		return encode(number), true
	default:
		return encode(int64(number)), number == math.Trunc(number)
	}
}

func toBoolean(spelling string) (json.RawMessage, bool) {
	switch strings.ToLower(spelling) {
	case "true", "yes", "on", "1":
		return encode(true), true
	case "false", "no", "off", "0":
		return encode(false), true
	default:
		return nil, false
	}
}
