package zed

import (
	"strings"
	"testing"
)

func TestSettingsKeepEveryOtherByte(t *testing.T) {
	const entry = `"agent": {
      "type": "custom",
      "command": "/bin/agent",
      "args": ["--acp"],
      "env": {}
    }`
	const servers = "\"agent_servers\": {\n    " + entry + "\n  }"
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	tabs := strings.NewReplacer("  ", "\t").Replace
	for name, test := range map[string]struct{ before, after string }{
		"no file":       {"", "{\n  " + servers + "\n}\n"},
		"only comments": {"// none", "// none\n{\n  " + servers + "\n}\n"},
		"comments and a trailing comma": {
			"// top\n{\n  \"a\":   [1,2,], // about a\n  // \"b\": 2,\n}\n",
			"// top\n{\n  \"a\":   [1,2,], // about a\n  // \"b\": 2,\n  " + servers + ",\n}\n",
		},
		"a comment where the comma goes": {"{\n  \"a\": 1 // about a\n}\n", "{\n  \"a\": 1, // about a\n  " + servers + "\n}\n"},
		"a BOM and CRLF":                 {crlf("\uFEFF{\n  \"a\": 1 // c\n}\n"), crlf("\uFEFF{\n  \"a\": 1, // c\n  " + servers + "\n}\n")},
		"tabs":                           {"{\n\t\"a\": 1\n}\n", tabs("{\n  \"a\": 1,\n  " + servers + "\n}\n")},
		"another agent": {
			"{\n  \"agent_servers\": {\n    \"other\": {}\n  }\n}\n",
			"{\n  \"agent_servers\": {\n    \"other\": {},\n    " + entry + "\n  }\n}\n",
		},
		"the user's own env and flags": {
			`{"agent_servers": {"agent": {"env": {"K": "v"}, "command": /* old */ "/old/agent", "type": "x", "args": ["--acp", "--plan"], "more": 1}}}` + "\n",
			`{"agent_servers": {"agent": {"env": {"K": "v"}, "command": /* old */ "/bin/agent", "type": "custom", "args": ["--acp", "--plan"], "more": 1}}}` + "\n",
		},
	} {
		for _, before := range []string{test.before, test.after} {
			if got, err := WithAgent([]byte(before), "/bin/agent"); string(got) != test.after {
				t.Errorf("%s: %q became %q (%v), want %q", name, before, got, err, test.after)
			}
		}
	}
	for _, unusable := range []string{
		"[]", "{", `{"agent_servers": []}`, `{"agent_servers": {"agent": 1}}`,
		`{"agent_servers": {"agent": {"command": "/opt/namesake/agent", "args": ["acp"], "env": {"ITS_KEY": "k"}}}}`,
		`{"agent_servers": {"agent": {"command": "env", "args": ["-i", "/bin/agent", "--acp"]}}}`,
	} {
		if got, err := WithAgent([]byte(unusable), "/bin/agent"); err == nil {
			t.Errorf("%q became %q", unusable, got)
		}
	}
}
