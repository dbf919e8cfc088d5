package skills

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"agentrc/internal/testkit"
	"agentrc/internal/text"
)

func TestDescriptionsAsPeopleWriteThem(t *testing.T) {
	for front, want := range map[string]string{
		"description: Use: often":                                   "Use: often",
		"description: Fix issue #12 in C# # a comment":              "Fix issue #12 in C#",
		"description: >-\n  Folded\n  name: not a key\n\n  # text":  "Folded name: not a key # text",
		"description: | # why\n  a\n  b\n# comment\nlicense: MIT":   "a b",
		"description:\n  On the\n  next lines\nname: x":             "On the next lines",
		"description: Wrapped with\nno indent, see\nhttps://a.test": "Wrapped with no indent, see https://a.test",
		`description: "Say \"hi\"\n\u00e9 \d" # why`:                `Say "hi" é \d`,
		"description: \"Two\nExamples: lines\"":                     "Two Examples: lines",
		`description: 'It''s'`:                                      "It's",
		`description: 'It's odd'`:                                   "It's odd",
		`description: "Use "x" here"`:                               `Use "x" here`,
		`description: "x" and more`:                                 `"x" and more`,
		"description: \"open\nname: \"x\"":                          `"open`,
		"description: [beta] *bold* `code` @me {x}":                 "[beta] *bold* `code` @me {x}",
		"Description:tight":                                         "tight",
		"description:\tx\x1b[2Jy":                                   "x [2Jy",
		"description: outer\nmetadata:\n  description: inner":       "outer",
		"tools:\n- a\n- b\ndescription: after a list":               "after a list",
		"name: only": "First prose.",
		"":           "First prose.",
	} {
		doc, err := parse("\n--- \n" + front + "\n---\n# Title\n\nFirst prose.\n---\nMore")
		if err != nil || doc.Description != want || doc.body != "# Title\n\nFirst prose.\n---\nMore" {
			t.Errorf("%q: got %q and the body %q, %v; want %q", front, doc.Description, doc.body, err, want)
		}
	}
}

func TestWhatAYAMLLibraryWritesIsReadAlike(t *testing.T) {
	pieces := []string{"word", " ", "\n", "\n\n", ": ", " #", " # ", "#", `"`, "'", `\`, "é", "日本", "- ", "|", ">", "[", "name:", "\t", "😀", "\u00a0", "---", "\a"}
	styles := []yaml.Style{0, yaml.DoubleQuotedStyle, yaml.SingleQuotedStyle, yaml.LiteralStyle, yaml.FoldedStyle}
	compared := 0
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 0))
		want, mapping := map[string]string{}, yaml.Node{Kind: yaml.MappingNode}
		for i := range 3 {
			key, value := fmt.Sprint("key", i), ""
			for range r.IntN(8) {
				value += pieces[r.IntN(len(pieces))]
			}
			mapping.Content = append(mapping.Content,
				&yaml.Node{Kind: yaml.ScalarNode, Value: key}, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value, Style: styles[r.IntN(len(styles))]})
		}
		front, err := yaml.Marshal(&mapping)
		testkit.Must(t, err)
		// The library cannot read back all that it writes, so its own reading is the measure.
		if yaml.Unmarshal(front, &want) != nil {
			continue
		}
		for key, value := range want {
			want[key] = text.OneLine(value)
		}
		compared++
		if got := fields(string(front)); fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
			t.Fatalf("seed %d: got %q, want %q, from\n%s", seed, got, want, front)
		}
	}
	if compared < 2500 {
		t.Errorf("only %d cases were compared", compared)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("---\ndescription: \"a\\\n  b\\\"\narguments: [a, b]\nx: >\n y\n---\n$a")
	f.Fuzz(func(t *testing.T, content string) {
		doc, err := parse(strings.ToValidUTF8(content, "?"))
		if got := doc.Description; err == nil && (len(got) > maxDescription || !utf8.ValidString(got) || got != text.OneLine(got)) {
			t.Errorf("the description is %q", got)
		}
	})
}
