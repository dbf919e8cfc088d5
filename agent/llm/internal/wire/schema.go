package wire

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"

	"agentrc/agent/llm"
)

const (
	maxSchemaDepth = 32
	maxPropertyKey = 64
)

// object is a JSON object whose values keep their bytes, and so their order.
type object = map[string]json.RawMessage

// objectOf returns nil for anything but an object.
func objectOf(data []byte) object {
	var fields object
	if json.Unmarshal(data, &fields) != nil {
		return nil
	}
	return fields
}

func listOf[T any](data []byte) []T {
	var list []T
	if json.Unmarshal(data, &list) != nil {
		return nil
	}
	return list
}

// encode cannot fail on what was decoded from JSON.
func encode(value any) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}

// Functions describes tools as Chat Completions and Ollama want them.
func (c *Client) Functions(tools []llm.Tool) []openai.Tool {
	functions := make([]openai.Tool, len(tools))
	for i, tool := range tools {
		functions[i] = openai.Tool{Type: openai.ToolTypeFunction, Function: &openai.FunctionDefinition{
			Name: tool.Name, Description: tool.Description, Parameters: c.Schema(tool),
		}}
	}
	return functions
}

// Schema returns a tool's schema in a form that every API takes, since one that
// is refused fails the whole request. It may be looser than the tool's own,
// against which a call is still checked. A sound schema is left as it is.
func (c *Client) Schema(tool llm.Tool) json.RawMessage {
	key := string(tool.Schema)
	if known, ok := c.schemas.Load(key); ok {
		return known.(json.RawMessage)
	}
	adapted := adaptRoot([]byte(strings.ToValidUTF8(key, "\uFFFD")))
	c.schemas.Store(key, adapted)
	return adapted
}

// adaptRoot makes the root a plain object with properties.
func adaptRoot(raw json.RawMessage) json.RawMessage {
	return edit(adapt(raw, 0), func(root object) {
		f := flattener{root: encode(root), properties: map[string][]json.RawMessage{}, followed: map[string]bool{}}
		required := f.gather(root)
		for _, key := range []string{"anyOf", "oneOf", "allOf", "$ref", "not", "enum", "const"} {
			delete(root, key)
		}
		root["type"] = json.RawMessage(`"object"`)
		if root["properties"] == nil {
			root["properties"] = json.RawMessage("{}")
		}
		root["properties"] = edit(root["properties"], func(properties object) {
			for name, forms := range f.properties {
				if properties[name] == nil {
					properties[name] = anyOf(forms)
				}
			}
			describeOddProperties(root, properties)
			required = slices.DeleteFunc(required, func(name string) bool { return properties[name] == nil })
		})
		if !slices.Equal(required, listOf[string](root["required"])) {
			root["required"] = encode(append([]string{}, required...))
		}
	})
}

// flattener gathers the properties of a root's alternatives.
type flattener struct {
	root       json.RawMessage
	properties map[string][]json.RawMessage
	followed   map[string]bool
}

// gather returns the properties that every reading of schema requires.
func (f *flattener) gather(schema object) []string {
	for name, form := range objectOf(schema["properties"]) {
		if !slices.ContainsFunc(f.properties[name], func(known json.RawMessage) bool { return bytes.Equal(known, form) }) {
			f.properties[name] = append(f.properties[name], form)
		}
	}
	required := listOf[string](schema["required"])
	var ref string
	if json.Unmarshal(schema["$ref"], &ref) == nil && !f.followed[ref] {
		f.followed[ref] = true
		required = append(required, f.gather(objectOf(resolve(f.root, ref)))...)
	}
	for _, part := range listOf[object](schema["allOf"]) {
		required = append(required, f.gather(part)...)
	}
	for _, key := range []string{"anyOf", "oneOf"} {
		var common []string
		for i, choice := range listOf[object](schema[key]) {
			if own := f.gather(choice); i == 0 {
				common = own
			} else {
				common = slices.DeleteFunc(common, func(name string) bool { return !slices.Contains(own, name) })
			}
		}
		required = append(required, common...)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(required, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

// describeOddProperties moves arguments such as "$filter", whose names Anthropic
// refuses, into the description, where a model can still learn of them.
func describeOddProperties(root, properties object) {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
	odd := object{}
	for name, form := range properties {
		if name == "" || len(name) > maxPropertyKey || strings.Trim(name, allowed) != "" {
			odd[name] = form
			delete(properties, name)
		}
	}
	if len(odd) > 0 {
		var description string
		_ = json.Unmarshal(root["description"], &description) // there may be none
		root["description"] = encode(strings.TrimSpace(description + " Also takes these properties: " + string(encode(odd))))
		delete(root, "additionalProperties")
	}
}

// adapt rewrites the forms of older drafts, and those that OpenAI or Ollama refuse.
func adapt(raw json.RawMessage, depth int) json.RawMessage {
	if depth > maxSchemaDepth {
		return json.RawMessage("{}")
	}
	return edit(raw, func(schema object) {
		delete(schema, "$schema")
		if listOf[string](schema["required"]) == nil {
			delete(schema, "required")
		}
		for _, key := range []string{"exclusiveMinimum", "exclusiveMaximum"} {
			if value := string(schema[key]); value == "true" || value == "false" {
				delete(schema, key)
			}
		}
		if tuple := listOf[json.RawMessage](schema["items"]); tuple != nil {
			schema["items"] = anyOf(tuple)
		}
		if schema["items"] != nil || bytes.Contains(schema["type"], []byte(`"array"`)) {
			schema["items"] = adapt(schema["items"], depth+1)
		}
		if objectOf(schema["additionalProperties"]) != nil {
			schema["additionalProperties"] = adapt(schema["additionalProperties"], depth+1)
		}
		for _, key := range []string{"properties", "$defs", "definitions"} {
			if schema[key] != nil {
				schema[key] = edit(schema[key], func(members object) {
					for name, member := range members {
						members[name] = adapt(member, depth+1)
					}
				})
			}
		}
		for _, key := range []string{"anyOf", "oneOf", "allOf"} {
			choices := listOf[json.RawMessage](schema[key])
			for i, choice := range choices {
				choices[i] = adapt(choice, depth+1)
				if !bytes.Equal(choice, choices[i]) {
					schema[key] = nil
				}
			}
			if schema[key] == nil && choices != nil {
				schema[key] = encode(choices)
			}
		}
	})
}

func anyOf(forms []json.RawMessage) json.RawMessage {
	switch len(forms) {
	case 0:
		return json.RawMessage("{}")
	case 1:
		return forms[0]
	default:
		return encode(object{"anyOf": encode(forms)})
	}
}

// edit applies change to an object, or to {} in place of anything else. It keeps
// the bytes if nothing changed, since a model writes arguments in their order.
func edit(raw json.RawMessage, change func(object)) json.RawMessage {
	before := objectOf(raw)
	after := object{}
	maps.Copy(after, before)
	change(after)
	if before != nil && maps.EqualFunc(before, after, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) }) {
		return raw
	}
	return encode(after)
}
