package imports

import (
	"fmt"
	"slices"
	"testing"
	"unicode/utf8"

	"agentrc/agent/config"
	"agentrc/internal/paths"
	"agentrc/internal/testkit"
	"agentrc/internal/text"
	"agentrc/lua"
	"agentrc/permissions"
)

// No rule, however odd, costs the file its other rules, stops the start, or makes the guard fail at each call.
func FuzzOddRule(f *testing.F) {
	for _, odd := range []string{
		"Read([z-a])", "Edit(a{b)", `Bash(echo "a*)`, "WebFetch(domain:[)", "Read(../../../..)", "mcp__[", "~/[a-", `Read(a\)`,
		`prefix_rule(["a", []], "forbidden")`, `x = "a" + ["b"]`, `network_rule("*.", "https", "deny")`, `"""`, "",
	} {
		f.Add(odd)
	}
	dirs := paths.Dirs{Dir: "/home/me/work", Workspace: "/home/me/work", Home: "/home/me", ConfigDir: f.TempDir()}
	runtime, err := lua.Load(f.Context(), nil, lua.Options{Dirs: dirs}, &config.Config{})
	testkit.Must(f, err)
	f.Cleanup(runtime.Close)
	forms := map[string]string{
		config.Claude: `{"permissions": {"deny": ["Bash(kept *)", %[1]s], "ask": [%[1]s], "allow": [%[1]s]},
			"sandbox": {"filesystem": {"denyRead": [%[1]s]}}}`,
		config.Opencode: `{"permission": {"bash": {%[1]s: "ask", "kept *": "deny"},
			"read": {"*": "deny", %[1]s: "allow"}, "edit": {%[1]s: "deny"}}}`,
	}
	f.Fuzz(func(t *testing.T, odd string) {
		if !utf8.ValidString(odd) { // which a file is once it is decoded
			return
		}
		files := map[string]string{config.Codex: "prefix_rule([\"kept\"], \t\f\v\"forbidden\")\r\n" + odd}
		for agent, form := range forms {
			files[agent] = fmt.Sprintf(form, text.JSON(odd))
		}
		for agent, content := range files {
			rules, err := File{agent, "/home/me/work/rules", dirs.Workspace}.Translate(t.Context(), runtime, dirs, content)
			testkit.Must(t, err)
			var cfg config.Config
			var guard Guard
			for _, rule := range rules {
				_ = rule.Apply(dirs, &cfg, &guard) // an error is a warning about that rule
			}
			if !slices.ContainsFunc(cfg.Rules.DenyCommands, func(r permissions.Rule) bool { return r.Pattern == "kept *" }) {
				t.Errorf("%s: the other rule is lost", agent)
			}
			if _, err := permissions.NewPolicy(dirs, cfg.Rules); err != nil {
				t.Errorf("%s: %v", agent, err)
			}
			for _, check := range guard.checks {
				if _, err := check.catches([]string{"/home/me/work/a"}); err != nil {
					t.Errorf("%s: %v", agent, err)
				}
			}
		}
	})
}
