package tools

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tailscale/hujson"

	"agentrc/internal/jsonc"
	"agentrc/internal/text"
)

const (
	// maxSchemaValues: the validator holds a kilobyte for each schema within a schema.
	maxSchemaValues = 100_000
	// maxBranches is how many schemas may apply to one value. Forty references that
	// each double would keep the validator, which cannot be interrupted, busy for days.
	maxBranches = 100_000
)

// CompileSchema readies a JSON Schema for validation.
func CompileSchema(raw json.RawMessage) (*jsonschema.Resolved, error) {
	if err := text.CheckJSON(raw, maxSchemaValues); err != nil {
		return nil, err
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(raw, &schema); err != nil {
		return nil, err
	}
	if err := checkBranching(raw); err != nil {
		return nil, err
	}
	// The validator refuses drafts that it does not know, though they agree on ordinary keywords.
	if !strings.Contains(schema.Schema, "2020-12") && schema.Schema != "" {
		schema.Schema = "http://json-schema.org/draft-07/schema#"
	}
	return schema.Resolve(nil)
}

func checkBranching(raw []byte) error {
	if !bytes.Contains(raw, []byte(`"$ref"`)) {
		return nil
	}
	root, err := hujson.Parse(raw)
	if err != nil {
		return err
	}
	b := branching{&root, map[*hujson.Value]int{}}
	for value := range root.All() {
		if b.count(value) > maxBranches {
			return fmt.Errorf("its references lead to more than %d schemas for one value", maxBranches)
		}
	}
	return nil
}

type branching struct {
	root    *hujson.Value
	counted map[*hujson.Value]int
}

// count says how many schemas are applied to a value along with this one.
func (b branching) count(schema *hujson.Value) int {
	if n, seen := b.counted[schema]; seen || schema == nil {
		return n
	}
	n := 1
	b.counted[schema] = n // the validator itself stops at a cycle
	switch value := schema.Value.(type) {
	case *hujson.Array:
		for i := range value.Elements {
			n += b.count(&value.Elements[i])
		}
	case *hujson.Object:
		for i := range value.Members {
			n += b.count(b.applied(&value.Members[i]))
		}
	}
	b.counted[schema] = min(n, maxBranches+1)
	return b.counted[schema]
}

// applied returns what a keyword applies to the same value, or nil.
func (b branching) applied(keyword *hujson.ObjectMember) *hujson.Value {
	switch jsonc.Key(*keyword) {
	case "allOf", "anyOf", "oneOf", "not", "if", "then", "else":
		return &keyword.Value
	case "$ref":
		literal, _ := keyword.Value.Value.(hujson.Literal)
		if target, err := url.Parse(literal.String()); err == nil {
			return b.root.Find(target.Fragment)
		}
	}
	return nil
}
