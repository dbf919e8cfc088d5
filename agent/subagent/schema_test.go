package subagent

import (
	"fmt"
	"strings"
	"testing"
)

func TestASchemasMistakesAreNamed(t *testing.T) {
	for schema, want := range map[string]string{
		`{}`: "<nil>", `{"type":["string","null"],"x-own":1}`: "<nil>",
		`{"properties":{"next":{"$ref":"#"}}}`:                                   "<nil>",
		`{"$schema":"http://json-schema.org/draft-04/schema#","type":"string"}`:  "<nil>",
		`{"anyOf":[{"$ref":"#/$defs/a"},{"$ref":"#/$defs/a"}],"$defs":{"a":{}}}`: "<nil>",
		``:                           "unexpected end",
		`{"type":"object",}`:         "invalid character",
		`null`:                       "must be an object",
		`[]`:                         "must be an object",
		`{"verdict":"string"}`:       "anything would fit",
		`{"items":{"type":"strin"}}`: `did you mean "string"`,
		`{"name":"n","description":"d","schema":{"type":"string"}}`: "anything would fit",
		`{"type":"object","require":["a"]}`:                         `did you mean "required"`,
		`{"properties":{"a":{"max_length":1}}}`:                     `did you mean "maxLength"`,
		`{"title":"t"}`:                                             "<nil>",
		`{"type":"object","nullable":true,"example":1,"discriminator":{},"propertyOrdering":[],"x-items":1,"id":"a"}`: "<nil>",
		`{"required":"a"}`:      "required",
		`{"pattern":"(?=a)"}`:   "pattern",
		`{"$ref":"other.json"}`: "other.json",
		`{"$ref":"#"}`:          "back to itself",
		`{"$defs":{"a":{"allOf":[{"$ref":"#/$defs/b"}]},"b":{"$ref":"#/$defs/a"}}}`: "back to itself",
	} {
		if _, err := NewSchema([]byte(schema)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", schema, err, want)
		}
	}
}

func TestTheValueIsFoundInAnAnswer(t *testing.T) {
	schema, err := NewSchema([]byte(`{}`))
	if err != nil {
		t.Fatal(err)
	}
	for answer, want := range map[string]string{
		" [1, 2]\n": "[1,2]", "null": "null", "So:\n```json\r\n{\"a\": 1}\r\n```\nDone.": `{"a":1}`, "\"```a```\"": "\"```a```\"",
		"```JSON\n1\n```": "1", "": "", "````": "", "```": "", "{} {}": "",
	} {
		if value, err := schema.Extract(answer); string(value) != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %s, %v; want %s", answer, value, err, want)
		}
	}
}
