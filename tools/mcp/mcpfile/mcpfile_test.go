package mcpfile

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"agentrc/internal/testkit"
)

func parse(t *testing.T, content string) *File {
	t.Helper()
	f, err := Parse("f", []byte(content))
	testkit.Must(t, err)
	return f
}

func TestDeclarationsAsOtherClientsWriteThem(t *testing.T) {
	for declaration, want := range map[string]string{
		`{"command":"c","args":["a",1],"env":{"N":2,"B":true},"autoApprove":[],}`: "c[a 1]map[B:true N:2] false false 0s 0s",
		`{"type":"sse","url":"u","timeout":30,"disabled":true}`:                   "[]map[]u true true 30s 0s",
		`{"type":"streamable-http","url":"u","command":"c","timeout":600000}`:     "[]map[]u false false 0s 10m0s",
		`{"httpUrl":"u","enabled":false,"oauth":{"scopes":"a b"}}`:                "[]map[]u false true 0s 0s",
		`{"serverUrl":"u","call_timeout":5}`:                                      "[]map[]u false false 0s 5s",
		`{"comand":"c"}`:                                                          "it needs either a command or a url",
		`{"type":"ws","url":"u"}`:                                                 `its type is "ws", not stdio, http or sse`,
		`{"command":"c","args":"a"}`:                                              "args cannot be a JSON string",
		`"c"`:                                                                     "a server cannot be a JSON string",
	} {
		for _, form := range []string{"{\n\"mcpServers\": {\"s\": %s}}", "\uFEFF{ // mine\r\n\"servers\": {\"s\": %s}\r\n} // end"} {
			s := parse(t, fmt.Sprintf(form, declaration)).Servers()[0]
			got := fmt.Sprintf("%s%v%v%s %v %v %v %v", s.Command, s.Args, s.Env, s.URL, s.SSE, s.Disabled, s.Timeout, s.CallTimeout)
			if s.Flaw != "" {
				got = s.Flaw
			}
			if got != want || s.Name != "s" || s.Source != "f:2" {
				t.Errorf("%s: got %s of %s at %s", declaration, got, s.Name, s.Source)
			}
		}
	}
	for content, want := range map[string]string{"{\n\"a\" 1}": "f is not valid JSON: line 2", "[]": "must have the form", `{"mcpServers":[]}`: "must have the form"} {
		if _, err := Parse("f", []byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", content, err)
		}
	}
}

func TestEditsChangeNothingElse(t *testing.T) {
	const before = `// ours
{
    "mcpServers": {
        // the first
        "a/~": { "command": "a", "other": [1,2] } // why
    },
    "unknown": 1.0
}
`
	const after = `// ours
{
    "mcpServers": {
        // the first
        "a/~": { "command": "a", "other": [1,2], "disabled": true }, // why
        "b": {
            "url": "u?a&b",
            "disabled": true
        }
    },
    "unknown": 1.0
}
`
	for _, saved := range []func(string) string{strings.Clone, func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") }} {
		f := parse(t, saved(before))
		testkit.Must(t, f.Add("b", Declaration{URL: "u?a&b"}))
		testkit.Must(t, f.Enable("b", false))
		testkit.Must(t, f.Enable("a/~", false))
		if got := string(f.Bytes()); got != saved(after) {
			t.Errorf("got %s", got)
		}
		f = parse(t, saved(after))
		testkit.Must(t, f.Remove("b"))
		testkit.Must(t, f.Enable("a/~", true))
		if got := string(f.Bytes()); got != saved(before) {
			t.Errorf("got %s", got)
		}
	}
}

// Other clients read the same file, and take no trailing comma.
func TestPlainJSONStaysPlain(t *testing.T) {
	for _, content := range []string{"", "{}", `{"mcpServers":{"x":{"command":"c","enabled":true}}}`} {
		f := parse(t, content)
		for _, err := range []error{f.Add("a", Declaration{Command: "c"}), f.Add("b", Declaration{URL: "u"}), f.Enable("a", false), f.Remove("b")} {
			testkit.Must(t, err)
		}
		servers := parse(t, string(f.Bytes())).Servers()
		if last := servers[len(servers)-1]; !json.Valid(f.Bytes()) || last.Name != "a" || !last.Disabled {
			t.Errorf("got %s", f.Bytes())
		}
	}
}
