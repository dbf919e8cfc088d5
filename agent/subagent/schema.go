package subagent

import (
	"bytes"
	"context"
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
	} else if keywords == nil {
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
	// Unknown keywords are legal, so a misspelt one would silently drop its rule. Only near misses count.
	rules := []string{"required", "properties", "additionalProperties", "items", "minItems", "maxItems", "minLength", "maxLength", "minimum", "maximum", "pattern", "anyOf", "oneOf", "allOf"}
	for name := range part.Extra {
		if rule, near := suggest.Nearest(name, rules); near && len(name) >= len(rule)-1 && len(name) <= len(rule)+2 && !strings.HasPrefix(name, "x-") {
			return suggest.Unknown("keyword", name, rules)
		}
	}
	if leadsTo(root, part, part, map[*jsonschema.Schema]bool{}) {
		return errors.New("a $ref leads back to itself")
	}
	inner := slices.Concat(alongside(part), part.PrefixItems, part.ItemsArray, []*jsonschema.Schema{part.Items, part.Contains, part.AdditionalProperties})
	for _, named := range []map[string]*jsonschema.Schema{part.Properties, part.PatternProperties, part.Defs, part.Definitions} {
		inner = slices.AppendSeq(inner, maps.Values(named))
	}
	for _, next := range inner {
		if err := checkParts(root, next); err != nil {
			return err
		}
	}
	return nil
}

// alongside lists the parts that judge the same value as part does.
func alongside(part *jsonschema.Schema) []*jsonschema.Schema {
	return slices.Concat(part.AllOf, part.AnyOf, part.OneOf, []*jsonschema.Schema{part.Not, part.If, part.Then, part.Else})
}

// leadsTo finds a circle that never steps into the value. The validator would blame each answer for it.
func leadsTo(root, from, goal *jsonschema.Schema, seen map[*jsonschema.Schema]bool) bool {
	if from == nil || seen[from] {
		return false
	}
	seen[from] = true
	next := alongside(from)
	if from.Ref == "#" {
		next = append(next, root)
	} else if from.Ref != "" {
		next = append(next, root.Defs[strings.TrimPrefix(from.Ref, "#/$defs/")], root.Definitions[strings.TrimPrefix(from.Ref, "#/definitions/")])
	}
	return slices.ContainsFunc(next, func(part *jsonschema.Schema) bool { return part == goal || leadsTo(root, part, goal, seen) })
}

func (s *Schema) demand() string {
	return "Give your final answer as JSON alone, fitting this JSON Schema:\n" + string(s.text)
}

// Run takes one of a's turns, which is done only with an answer that fits. A nil schema takes any, and gives no value.
func (s *Schema) Run(ctx context.Context, a *agent.Agent) (outcome agent.Outcome, value json.RawMessage) {
	if s == nil {
		return a.Run(ctx, agent.OutputSchema{}), nil
	}
	output := agent.OutputSchema{Check: func(answer string) error {
		_, validationErr := s.fit(answer)
		return validationErr
	}}
	// A subagent has it in its prompt. The user's message stays as the user wrote it.
	if a == a.Main() {
		output.Note = s.demand()
	}
	// A tool can end a turn without that check.
	if outcome = a.Run(ctx, output); outcome.Stop == event.Done {
		if value, outcome.Err = s.Extract(outcome.Answer); outcome.Err != nil {
			outcome.Stop = event.Unmet
		}
	}
	return outcome, value
}

// Extract returns the value in an answer, on one line, if it fits.
func (s *Schema) Extract(answer string) (json.RawMessage, error) {
	value, validationErr := s.fit(answer)
	if validationErr != nil {
		return nil, fmt.Errorf("the answer does not fit the schema: %w", validationErr)
	}
	return compact(value), nil
}

// fit takes the whole answer for JSON or, as models like to write it, its one fenced block.
func (s *Schema) fit(answer string) (json.RawMessage, error) {
	text := strings.TrimSpace(answer)
	if start, end := strings.Index(text, "```"), strings.LastIndex(text, "```"); !json.Valid([]byte(text)) && end >= start+len("```") {
		if text = text[start+len("```") : end]; strings.HasPrefix(strings.ToLower(text), "json") {
			text = text[len("json"):]
		}
	}
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return nil, errors.New("it is not JSON")
	}
	return json.RawMessage(text), s.resolved.Validate(value)
}
