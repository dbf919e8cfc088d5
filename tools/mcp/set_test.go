package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"agentrc/internal/proc"
	"agentrc/internal/testkit"
	"agentrc/tools"
	"agentrc/tools/tooltest"
)

func TestASlowServersToolsComeLater(t *testing.T) {
	b, slow := tooltest.New(t), server("real")
	slow.Command, slow.Args, slow.Timeout = "bash", []string{"-c", `until [ -e go ]; do echo waiting $((n++)) >&2; sleep 0.01; done; exec "$0"`, slow.Command}, 300*time.Millisecond
	set, problems := open(t, b, slow)
	wantError(t, errors.Join(problems...), "no answer within 300ms")
	time.Sleep(50 * time.Millisecond)
	if _, again := set.Tools(t.Context()); fmt.Sprint(again) != fmt.Sprint(problems) {
		t.Errorf("%v became the new problem %v", problems, again)
	}
	b.Put("go", "")
	testkit.Eventually(t, "they come", func() bool {
		b.Tools, problems = set.Tools(t.Context())
		return len(b.Tools) == 2 && problems == nil
	})
	if again, _ := set.Tools(t.Context()); !slices.Equal(again, b.Tools) {
		t.Error("unchanged tools are other values")
	}
}

func TestEndlessPagesAreRefused(t *testing.T) {
	_, problems := open(t, tooltest.New(t), server("endless"))
	wantError(t, errors.Join(problems...), "over 5000 tools, or as many pages")
}

func TestPrompts(t *testing.T) {
	set, _ := open(t, tooltest.New(t), server("real"))
	if got := fmt.Sprint(set.Prompts()); got != "[{s:greet WHO [TONE] Greet someone.}]" || set.MayPrompt("t:greet") {
		t.Errorf("got %s", got)
	}
	for typed, wanted := range map[string]string{
		"Ann":                    "Greet <Ann> in the tone <>.",
		`"Ann Lee" not too warm`: "Greet <Ann Lee> in the tone <not too warm>.",
		"tone=dry Ann a=b":       "Greet <Ann a=b> in the tone <dry>.",
		"":                       "who is missing; write /s:greet WHO [TONE]",
		"who=a tone=b c":         `"c" is one argument too many; write /s:greet WHO [TONE]`,
	} {
		got, err := set.Expand(t.Context(), "s:greet", typed)
		if err != nil {
			got = err.Error()
		}
		if got != wanted {
			t.Errorf("%q: got %q", typed, got)
		}
	}
	_, err := set.Expand(t.Context(), "s:gret", "")
	wantError(t, err, `did you mean "s:greet"`)
}

func TestVariables(t *testing.T) {
	options := optionsOf(tooltest.New(t))
	options.Environ = []string{"A=a", "EMPTY=", "LOOP=${A}", "OPENAI_API_KEY=sk-provider"}
	options.Launcher = proc.NewLauncher(options.Dirs.Dir, options.Environ)
	for text, wanted := range map[string]string{
		"${A}/${env:A}/${A:-d}":                "a/a/a",
		"${NO:-d}/${EMPTY:-d}/${NO:-}${EMPTY}": "d/d/",
		"${LOOP} $A ${#A} ${A":                 "${A} $A ${#A} ${A",
		"${workspaceFolder}":                   options.Dirs.Workspace,
		"Bearer ${T}":                          "the variable T is not set",
		"${input:api-key}":                     "only VS Code asks for ${input:api-key}; name an environment variable in its place",
	} {
		resolved, err := Server{Command: "c", Args: []string{text}, Variables: NoProviderKeys}.resolve(options)
		if err != nil {
			resolved.Args[0] = err.Error()
		}
		if resolved.Args[0] != wanted {
			t.Errorf("%s: got %s", text, resolved.Args[0])
		}
	}
	const key = "${OPENAI_API_KEY:-none}"
	for _, leaking := range []Server{{URL: "https://a.example/" + key}, {URL: "https://a.example", Headers: map[string]string{"X": key}}} {
		leaking.Variables = NoProviderKeys
		_, err := leaking.resolve(options)
		wantError(t, err, "OPENAI_API_KEY is a provider's key")
		leaking.Variables = AllVariables
		_, err = leaking.resolve(options)
		must(t, err)
	}
	if got := (Server{URL: "https://me:pw@a.example/x@y?key=k"}).Target(); got != "https://a.example/x@y" {
		t.Errorf("got %s", got)
	}
}

func TestAlternativesAtTheRootBecomeOneObject(t *testing.T) {
	for _, c := range []struct{ sent, want, valid string }{
		{`{"anyOf":[{"properties":{"id":{"type":"integer"}},"required":["id"]},{"properties":{"name":{}},"required":["name"]}]}`,
			`{"description":"Give id, or name.","properties":{"id":{"type":"integer"},"name":{}},"required":[],"type":"object"}`, `{"name":"n"}`},
		{`{"type":"object","oneOf":[{"$ref":"#/$defs/a"},{"properties":{"k":{"const":2}},"required":["k"]}],"$defs":{"a":{"properties":{"k":{"const":1}},"required":["k"]}}}`,
			`{"$defs":{"a":{"properties":{"k":{"const":1}},"required":["k"]}},"properties":{"k":{"anyOf":[{"const":1},{"const":2}]}},"required":["k"],"type":"object"}`, `{"k":2}`},
		{`{"properties":{"a":{}},"allOf":[{"required":["a"]},{"properties":{"b":{}}}],"not":{"required":["c"]}}`,
			`{"properties":{"a":{},"b":{}},"required":["a"],"type":"object"}`, `{"a":1}`},
		{`{"$ref":"#/$defs/a","$defs":{"a":{"$ref":"#/$defs/a"}}}`, "its input schema cannot be made one object: it has too many branches", ""},
		{`{"anyOf":[{"$ref":"https://a.example/s"}]}`, "its input schema cannot be made one object: a branch is malformed, or refers to something outside it", ""},
	} {
		got, err := objectSchema(json.RawMessage(c.sent))
		if err != nil {
			got = []byte(err.Error())
		} else {
			_, _, err = tools.NewRegistry(&tool{spec: tools.Spec{Name: "t", Schema: tools.Given(got)}}).Prepare(nil, "t", "t", c.valid)
			must(t, err)
		}
		if string(got) != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.sent, got, c.want)
		}
	}
}
