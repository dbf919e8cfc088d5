package subagent

import (
	"strings"
	"testing"
)

func TestAnErrorInASchemaFileHasItsLine(t *testing.T) {
	for content, want := range map[string]string{
		"{\n\"type\": \"object\"\n\"required\": []}":                        "line 3",
		"{\"properties\": {\n\"type\": {},\n\"b\": {\"type\": \"strng\"}}}": `s.json:3 is not a valid JSON Schema: unknown type "strng"`,
		"{\"type\": \"object\",\n\"requird\": []}":                          `s.json:2 is not a valid JSON Schema: unknown keyword "requird"`,
		"{\"anyOf\": [{},\n{\"required\": \"a\"}]}":                         "s.json:2 ",
		"{\"items\": {\n\n\"pattern\": \"(\"}}":                             "s.json:3 ",
		"{\"$defs\": {\"a\": {}},\n\"$ref\": \"#/$defs/b\"}":                `s.json:2 is not a valid JSON Schema: "#/$defs/b" leads nowhere`,
		"\n{\"name\": \"Ann\"}":                                             "s.json:2 is not a valid JSON Schema: it has no keyword",
		"":                                                                  "holds no JSON Schema",
		"// to do\n":                                                        "holds no JSON Schema",
	} {
		if _, err := ParseSchemaFile("s.json", []byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

func TestASchemaFileMayHaveCommentsAndTrailingCommas(t *testing.T) {
	schema, err := ParseSchemaFile("s.json", []byte("// why\r\n{\"required\": [\"a\",],}"))
	if err != nil || string(schema.text) != `{"required":["a"]}` {
		t.Errorf("got %v, %v", schema, err)
	}
}
