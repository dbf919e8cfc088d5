package llmtest

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

const nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

func (r *Request) checkName(what, name string, limit int) {
	r.require(name != "" && len(name) <= limit && strings.Trim(name, nameCharacters) == "",
		"%s %q does not match ^[a-zA-Z0-9_-]{1,%d}$", what, name, limit)
}

func (r *Request) checkEffort(effort string, levels ...string) {
	r.require(effort == "" || slices.Contains(levels, effort), "effort %q is not one of %v", effort, levels)
}

func openAIEfforts() []string {
	return []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}
}

// checkArgs holds every API to what Anthropic and llama-server demand.
func (r *Request) checkArgs(args string) {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(args), &fields) != nil || fields == nil {
		r.refuse("the arguments %q are not a JSON object", args)
		return
	}
	var previous rune
	for i := 0; i < len(args); i++ {
		var unit rune
		if args[i] == '\\' {
			i++
			if args[i] == 'u' {
				n, _ := strconv.ParseUint(args[i+1:i+5], 16, 16)
				unit, i = rune(n), i+4
			}
		}
		high, low := utf16.IsSurrogate(previous) && previous < 0xdc00, utf16.IsSurrogate(unit) && unit >= 0xdc00
		r.require(high == low, "the arguments hold half a surrogate pair")
		previous = unit
	}
}

// checkPairing wants each call's result right after it.
func (r *Request) checkPairing() {
	var waiting []string
	seen := map[string]bool{}
	answering := false
	for _, e := range append(r.events, event{kind: userSpeaks}) {
		if e.kind == answered {
			i := slices.Index(waiting, e.id)
			r.require(i >= 0, "tool result %q has no call", e.id)
			if i >= 0 {
				waiting = slices.Delete(waiting, i, i+1)
			}
			answering = true
			continue
		}
		// Where a reply is a list of blocks, text may follow a call.
		sameReply := e.kind == called || e.kind == assistantSpeaks && r.API != Chat && r.API != Ollama
		if answering || !sameReply {
			r.require(len(waiting) == 0, "tool calls %q lack results right after them", waiting)
			waiting, answering = nil, false
		}
		if e.kind == called {
			r.require(!seen[e.id], "tool call id %q repeats", e.id)
			seen[e.id] = true
			waiting = append(waiting, e.id)
		}
	}
}

// checkSchema refuses what any one of the services refuses in a tool's schema.
func (r *Request) checkSchema(tool string, raw json.RawMessage) {
	var root object
	if json.Unmarshal(raw, &root) != nil || root["type"] != "object" {
		r.refuse("the schema of %s must have type object", tool)
		return
	}
	for _, key := range []string{"anyOf", "oneOf", "allOf", "enum", "not"} {
		r.require(root[key] == nil, "the schema of %s has %s at the top level", tool, key)
	}
	properties, ok := root["properties"].(object)
	r.require(ok, "the schema of %s lacks properties", tool)
	for name := range properties {
		r.checkName("property", strings.ReplaceAll(name, ".", "_"), 64)
	}
	r.checkSubschema(tool, root)
}

func (r *Request) checkSubschema(tool string, value any) {
	schema, ok := value.(object)
	if !ok {
		r.refuse("in the schema of %s, %v is not an object", tool, value)
		return
	}
	r.require(schema["type"] != "array" || schema["items"] != nil, "in the schema of %s, an array lacks items", tool)
	// Gemini's rules for a $ref are many, and differ from model to model.
	r.require(r.API != Gemini || schema["$ref"] == nil, "the schema of %s has a $ref", tool)
	if required, present := schema["required"]; present {
		_, isList := required.([]any)
		r.require(isList, "in the schema of %s, required is not a list", tool)
	}
	if items := schema["items"]; items != nil {
		r.checkSubschema(tool, items)
	}
	properties, _ := schema["properties"].(object)
	for _, property := range properties {
		r.checkSubschema(tool, property)
	}
	choices, _ := schema["anyOf"].([]any)
	for _, choice := range choices {
		r.checkSubschema(tool, choice)
	}
}

type cacheMark struct{ Type string }

func (r *Request) checkCacheMarks(n int) {
	r.require(n <= 4, "at most 4 cache_control marks are allowed, found %d", n)
}

// function is how Chat and Ollama describe a tool.
type function struct {
	Type     string
	Function struct {
		Name, Description string
		Parameters        json.RawMessage
	}
}

func (r *Request) addFunctions(tools []function) {
	for _, tool := range tools {
		r.require(tool.Type == "function", "a tool has type %q", tool.Type)
		r.addTool(tool.Function.Name, tool.Function.Description, tool.Function.Parameters)
	}
}
