package wire

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"agentrc/agent/llm"
)

// maxInlinedBytes bounds how much a schema grows, since each level of $refs can double it.
const maxInlinedBytes = 256 << 10

// InlinedSchema is Schema for Gemini, which refuses many kinds of $ref and ignores const.
// Each $ref is replaced by its target. One that loops, or leads nowhere, allows any value.
func (c *Client) InlinedSchema(tool llm.Tool) json.RawMessage {
	schema := c.Schema(tool)
	if !strings.Contains(string(schema), `"$ref"`) && !strings.Contains(string(schema), `"const"`) {
		return schema
	}
	key := inlinedKey(schema)
	if known, ok := c.schemas.Load(key); ok {
		return known.(json.RawMessage)
	}
	in := inliner{root: schema, targets: map[string]json.RawMessage{}, room: maxInlinedBytes}
	inlined := in.inline(schema, nil)
	c.schemas.Store(key, inlined)
	return inlined
}

// inlinedKey keeps inlined schemas apart from the others in the cache.
type inlinedKey string

type inliner struct {
	root    json.RawMessage
	targets map[string]json.RawMessage
	room    int
}

// inline rewrites one schema, which lies within the targets of the open $refs.
func (in *inliner) inline(raw json.RawMessage, open []string) json.RawMessage {
	if objectOf(raw) == nil {
		return raw
	}
	return edit(raw, func(schema object) {
		delete(schema, "$defs")
		delete(schema, "definitions")
		if schema["const"] != nil {
			schema["enum"] = encode([]json.RawMessage{schema["const"]})
			delete(schema, "const")
		}
		editSubschemas(schema, func(inner json.RawMessage) json.RawMessage { return in.inline(inner, open) })

		var ref string
		_ = json.Unmarshal(schema["$ref"], &ref) // most have none
		delete(schema, "$ref")
		target := in.target(ref)
		if target == nil || slices.Contains(open, ref) || len(open) > maxSchemaDepth || len(target) > in.room {
			return
		}
		in.room -= len(target)
		for key, value := range objectOf(in.inline(target, append(open, ref))) {
			if schema[key] == nil {
				schema[key] = value
			}
		}
	})
}

func (in *inliner) target(ref string) json.RawMessage {
	target, known := in.targets[ref]
	if !known {
		target = resolve(in.root, ref)
		in.targets[ref] = target
	}
	return target
}

// editSubschemas applies change to each schema directly within one, in a fixed order.
func editSubschemas(schema object, change func(json.RawMessage) json.RawMessage) {
	single := []string{"items", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else"}
	for _, key := range single {
		if schema[key] != nil {
			schema[key] = change(schema[key])
		}
	}
	for _, key := range []string{"properties", "patternProperties"} {
		if schema[key] != nil {
			schema[key] = edit(schema[key], func(members object) {
				for _, name := range slices.Sorted(maps.Keys(members)) {
					members[name] = change(members[name])
				}
			})
		}
	}
	for _, key := range []string{"anyOf", "oneOf", "allOf", "prefixItems"} {
		list := listOf[json.RawMessage](schema[key])
		for i, inner := range list {
			list[i] = change(inner)
		}
		if list != nil {
			schema[key] = encode(list)
		}
	}
}

// resolve follows a $ref such as #/$defs/Item, and returns nil if it leads nowhere in root.
func resolve(root json.RawMessage, ref string) json.RawMessage {
	pointer, found := strings.CutPrefix(ref, "#/")
	if !found {
		return nil
	}
	target := root
	for step := range strings.SplitSeq(pointer, "/") {
		list := listOf[json.RawMessage](target)
		index, err := strconv.Atoi(step)
		if err == nil && 0 <= index && index < len(list) {
			target = list[index]
		} else {
			target = objectOf(target)[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
		}
	}
	return target
}
