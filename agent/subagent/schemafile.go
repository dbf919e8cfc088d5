package subagent

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"agentrc/internal/jsonc"
	"agentrc/internal/text"
)

// ParseSchemaFile reads a schema that a person wrote. An error names the line at fault.
func ParseSchemaFile(name string, content []byte) (*Schema, error) {
	content = text.UTF8(content)
	doc, err := jsonc.Parse(name, content, text.MaxValues)
	if err != nil {
		return nil, err
	}
	// The parser supplies an object where there is none, and any answer would fit that.
	if doc.Root.StartOffset >= len(bytes.TrimRight(content, " \t\r\n")) {
		return nil, fmt.Errorf("%s holds no JSON Schema", name)
	}
	schema, err := NewSchema(jsonc.Plain(doc.Root))
	if err == nil {
		return schema, nil
	}
	place := doc.Root
	if keyword, cause := faultIn(&doc.Root, doc.Root); cause != nil {
		place, err = keyword, cause
	}
	return nil, fmt.Errorf("%s is not a valid JSON Schema: %w", doc.At(place), err)
}

// faultIn finds the first keyword that is wrong by itself, in a schema or a list of them.
// The validator's own errors have no position.
func faultIn(root *hujson.Value, part hujson.Value) (keyword hujson.Value, err error) {
	switch part := part.Value.(type) {
	case *hujson.Array:
		for _, schema := range part.Elements {
			if keyword, err := faultIn(root, schema); err != nil {
				return keyword, err
			}
		}
	case *hujson.Object:
		for _, member := range part.Members {
			if keyword, err := faultInKeyword(root, member); err != nil {
				return keyword, err
			}
		}
	}
	return hujson.Value{}, nil
}

func faultInKeyword(root *hujson.Value, member hujson.ObjectMember) (keyword hujson.Value, err error) {
	switch jsonc.Key(member) {
	case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas":
		if byName, is := member.Value.Value.(*hujson.Object); is {
			schemas := &hujson.Array{}
			for _, named := range byName.Members {
				schemas.Elements = append(schemas.Elements, named.Value)
			}
			return faultIn(root, hujson.Value{Value: schemas})
		}
	case "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "contains",
		"additionalProperties", "propertyNames", "unevaluatedItems", "unevaluatedProperties":
		if _, isLiteral := member.Value.Value.(hujson.Literal); !isLiteral {
			return faultIn(root, member.Value)
		}
	case "$ref", "$dynamicRef":
		target, _ := member.Value.Value.(hujson.Literal)
		if pointer, isLocal := strings.CutPrefix(target.String(), "#"); isLocal {
			if strings.HasPrefix(pointer, "/") && root.Find(pointer) == nil {
				return member.Name, fmt.Errorf("%.80q leads nowhere", target.String())
			}
			return hujson.Value{}, nil
		}
	}
	_, err = NewSchema(fmt.Appendf(nil, `{"allOf":[{%s:%s}]}`, jsonc.Plain(member.Name), jsonc.Plain(member.Value)))
	return member.Name, err
}
