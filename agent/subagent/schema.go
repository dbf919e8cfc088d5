package subagent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"agentrc/agent"
	"agentrc/agent/event"
	"agentrc/internal/suggest"
	"agentrc/tools"
)

// Schema is a JSON Schema that an answer must fit.
type Schema struct {
	text     json.RawMessage
	resolved *jsonschema.Resolved
}

// NewSchema also refuses the mistakes that the validator would find only in an answer, or never.
func NewSchema(raw json.RawMessage) (*Schema, error) {
	var keywords map[string]json.RawMessage
	if err := json.Unmarshal(raw, &keywords); errors.As(err, new(*json.SyntaxError)) {
		return nil, err
	}
	if keywords == nil {
		return nil, errors.New(`it must be an object, such as {"type": "string"}`)
	}
	resolved, err := tools.CompileSchema(raw)
	if err != nil {
		return nil, err
	}
	root := resolved.Schema()
	// A sample answer, or a provider's wrapper round a schema, may well have a title or a description.
	for _, note := range []string{"$schema", "$id", "$comment", "title", "description", "default", "examples", "format"} {
		delete(keywords, note)
	}
	if len(keywords) > 0 && len(root.Extra) == len(keywords) {
		return nil, errors.New(`it has no keyword such as "type" or "properties", so anything would fit`)
	}
	return &Schema{compact(raw), resolved}, checkParts(root, root)
}

func compact(valid json.RawMessage) json.RawMessage {
	var line bytes.Buffer
	_ = json.Compact(&line, valid)
	return line.Bytes()
}

func checkParts(root, part *jsonschema.Schema) error {
	if part == nil {
		return nil
	}
	types := []string{"object", "array", "string", "number", "integer", "boolean", "null"}
	for _, name := range append([]string{part.Type}, part.Types...) {
		if name != "" && !slices.Contains(types, name) {
			return suggest.Unknown("type", name, types)
		}
	}
	if err := checkSpelling(part); err != nil {
		return err
	}
	if leadsTo(root, part, part, map[*jsonschema.Schema]bool{}) {
		return errors.New("a $ref leads back to itself")
	}
	inner := slices.Concat(inPlace(part), part.PrefixItems, part.ItemsArray)
	inner = append(inner, part.Items, part.Contains, part.AdditionalProperties)
	byName := []map[string]*jsonschema.Schema{part.Properties, part.PatternProperties, part.Defs, part.Definitions}
	for _, named := range byName {
		inner = slices.AppendSeq(inner, maps.Values(named))
	}
	for _, next := range inner {
		if err := checkParts(root, next); err != nil {
			return err
		}
	}
	return nil
}

// checkSpelling refuses a near miss of a keyword. Unknown keywords are legal, so it would silently drop its rule.
func checkSpelling(part *jsonschema.Schema) error {
	keywords := []string{
		"required", "properties", "additionalProperties", "items", "minItems", "maxItems",
		"minLength", "maxLength", "minimum", "maximum", "pattern", "anyOf", "oneOf", "allOf",
	}
	for name := range part.Extra {
		keyword, near := suggest.Nearest(name, keywords)
		similarLength := len(name) >= len(keyword)-1 && len(name) <= len(keyword)+2
		if near && similarLength && !strings.HasPrefix(name, "x-") {
			return suggest.Unknown("keyword", name, keywords)
		}
	}
	return nil
}

// inPlace lists the subschemas that apply to the same value as part does.
func inPlace(part *jsonschema.Schema) []*jsonschema.Schema {
	return slices.Concat(part.AllOf, part.AnyOf, part.OneOf, []*jsonschema.Schema{part.Not, part.If, part.Then, part.Else})
}

// leadsTo reports whether goal is reached without stepping into a property or an item.
// The validator would report such a cycle as a fault of each answer.
func leadsTo(root, from, goal *jsonschema.Schema, seen map[*jsonschema.Schema]bool) bool {
	if from == nil || seen[from] {
		return false
	}
	seen[from] = true
	next := inPlace(from)
	if from.Ref == "#" {
		next = append(next, root)
	} else if from.Ref != "" {
		next = append(next,
			root.Defs[strings.TrimPrefix(from.Ref, "#/$defs/")],
			root.Definitions[strings.TrimPrefix(from.Ref, "#/definitions/")])
	}
	return slices.ContainsFunc(next, func(part *jsonschema.Schema) bool {
		return part == goal || leadsTo(root, part, goal, seen)
	})
}

func (s *Schema) instruction() string {
	return "Give your final answer as JSON alone, fitting this JSON Schema:\n" + string(s.text)
}

// Output returns what a turn needs to end only with an answer that fits. A nil schema takes any.
func (s *Schema) Output() agent.OutputSchema {
	if s == nil {
		return agent.OutputSchema{}
	}
	check := func(answer string) error {
		_, validationErr := s.validate(answer)
		return validationErr
	}
	return agent.OutputSchema{Note: s.instruction(), Check: check}
}

// Decode returns the value of a turn's answer. It fails a turn that a tool has ended with one that does not fit.
func (s *Schema) Decode(outcome agent.Outcome) (agent.Outcome, json.RawMessage) {
	if s == nil || outcome.Stop != event.Done {
		return outcome, nil
	}
	value, err := s.Extract(outcome.Answer)
	if err != nil {
		outcome.Stop, outcome.Err = event.Unmet, err
	}
	return outcome, value
}

// Extract returns the value in an answer, on one line, if it fits.
func (s *Schema) Extract(answer string) (json.RawMessage, error) {
	value, validationErr := s.validate(answer)
	if validationErr != nil {
		return nil, fmt.Errorf("the answer does not fit the schema: %w", validationErr)
	}
	return compact(value), nil
}

// validate checks the whole answer as JSON or, as models like to write it, its one fenced block.
func (s *Schema) validate(answer string) (json.RawMessage, error) {
	const fence = "```"
	text := strings.TrimSpace(answer)
	start, end := strings.Index(text, fence), strings.LastIndex(text, fence)
	if !json.Valid([]byte(text)) && end >= start+len(fence) {
		text = text[start+len(fence) : end]
		if strings.HasPrefix(strings.ToLower(text), "json") {
			text = text[len("json"):]
		}
	}
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return nil, errors.New("it is not JSON")
	}
	return json.RawMessage(text), s.resolved.Validate(value)
}
