package wire

import (
	"fmt"
	"strings"
	"testing"

	"agentrc/agent/llm"
)

func inlined(properties, rest string) string {
	schema := `{"properties":` + properties + `,"type":"object"` + rest + `}`
	return string(new(Client).InlinedSchema(llm.Tool{Schema: []byte(schema)}))
}

func TestInlinedSchema(t *testing.T) {
	for _, test := range []struct{ properties, rest, want string }{
		{`{"z":{"type":"string"},"const":{}}`, ``, `{"z":{"type":"string"},"const":{}}`},
		{`{"a":{"anyOf":[{"const":1}],"default":{"const":2}}}`, ``, `{"a":{"anyOf":[{"enum":[1]}],"default":{"const":2}}}`},
		{
			`{"a":{"$ref":"#/definitions/a~1b","title":"own"}}`, `,"definitions":{"a/b":{"title":"other","type":"string"}}`,
			`{"a":{"title":"own","type":"string"}}`,
		},
		{
			`{"a":{"anyOf":[{"type":"null"}]},"b":{"items":{"$ref":"#/properties/a/anyOf/0"}}}`, ``,
			`{"a":{"anyOf":[{"type":"null"}]},"b":{"items":{"type":"null"}}}`,
		},
		{`{"a":{"$ref":"#/$defs/loop"}}`, `,"$defs":{"loop":{"items":{"$ref":"#/$defs/loop"}}}`, `{"a":{"items":{}}}`},
		{`{"a":{"$ref":"#"},"b":{"$ref":"#/none"},"c":{"$ref":"other.json"}}`, ``, `{"a":{},"b":{},"c":{}}`},
	} {
		want := `{"properties":` + test.want + `,"type":"object"}`
		if got := inlined(test.properties, test.rest); got != want {
			t.Errorf("%s%s:\n got %s\nwant %s", test.properties, test.rest, got, want)
		}
	}
}

func TestInliningIsBounded(t *testing.T) {
	var levels []string
	for i := range 40 {
		levels = append(levels, fmt.Sprintf(`"d%d":{"anyOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1))
	}
	got := inlined(`{"a":{"$ref":"#/$defs/d0"}}`, `,"$defs":{`+strings.Join(levels, ",")+`}`)
	if len(got) > maxInlinedBytes || strings.Contains(got, "$ref") {
		t.Errorf("got %d bytes: %.200s", len(got), got)
	}
}
