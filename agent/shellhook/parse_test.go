package shellhook_test

import (
	"fmt"
	"strings"
	"testing"

	"agentrc/agent/shellhook"
	"agentrc/internal/paths"
)

const settings = `{
  "permissions": {"allow": ["Bash(ls:*)"]}, "hooksEnabled": true,
  "hooks": {
    "Stop": [{"hooks": [{"type": "command", "command": "make test"}]}],
    "_comment": "guards",
    "PreToolUse": [{"matcher": "Bash", "description": "d", "hooks": [
      {"type": "command", "command": "./a.sh", "timeout": 2.5, "statusMessage": "checking"},
      {"command": "./b.sh", "id": "b"}
    ]}],
    "Stop": [{"matcher": null, "hooks": [{"type": "command", "command": "say done"}]}],
    "UserPromptSubmit": [{"hooks": [{"type": "command", "command": "date"}]}],
    "PostToolBatch": []
  }
}`

func TestFileAsPeopleSaveIt(t *testing.T) {
	const want = "before_stop hooks.json:4 10m0s; before_tool_use hooks.json:7 2.5s; before_tool_use hooks.json:8 10m0s; " +
		"before_stop hooks.json:10 10m0s; user_prompt_submit hooks.json:11 30s; "
	for name, content := range map[string]string{
		"clean":           settings,
		"BOM and CRLF":    "\uFEFF" + strings.ReplaceAll(settings, "\n", "\r\n"),
		"comments":        "/* a */" + strings.ReplaceAll(settings, "\n", " // b\n") + "// unended",
		"trailing commas": strings.ReplaceAll(settings, `"}`, `",}`),
	} {
		file, got := parse(t, content), ""
		for _, h := range file.Hooks(nil, shellhook.Options{}) {
			got += fmt.Sprintf("%s %s %v; ", h.Event, h.Source, h.Timeout)
		}
		if got != want || len(file.Notes()) > 0 {
			t.Errorf("%s: got %s%q", name, got, file.Notes())
		}
	}
	for _, content := range []string{"", "\uFEFF\r\n", "// nothing yet", "{}", `{"model": "x"}`} {
		if hooks := parse(t, content).Hooks(nil, shellhook.Options{}); len(hooks) > 0 {
			t.Errorf("%q gives hooks", content)
		}
	}
}

// onLine3 puts one hook on the third line, and its event on the second.
func onLine3(event, hook string) string {
	return fmt.Sprintf("{\"hooks\": {\n%q: [{\"hooks\": [\n%s]}]}}", event, hook)
}

func TestMistakes(t *testing.T) {
	guard := func(hook string) string { return onLine3("PreToolUse", hook) }
	for content, want := range map[string]string{
		"{\n\"hooks\": {]}":                           `:2: not valid JSON: invalid character ']'`,
		"{\n\"hooks\": {":                             `:2: not valid JSON`,
		"[]":                                          `:1: the file must hold one object`,
		`{"hooks": [{"event": "pre_tool_use"}]}`:      `:1: hooks is a list, as in yolop's`,
		`{"hooks": 1}`:                                `:1: hooks must be an object`,
		`{"Hooks": {}}`:                               `:1: unknown key "Hooks"; did you mean "hooks"?`,
		`{"PreToolUse": []}`:                          `:1: PreToolUse belongs inside "hooks"`,
		`{"hooks": {"Stop": {}}}`:                     `:1: Stop must be a list`,
		`{"hooks": {"Stop": [{"command": "x"}]}}`:     `:1: each entry of an event must look like`,
		`{"hooks": {"Stop": [{"matchers": "x"}]}}`:    `:1: unknown key "matchers"; did you mean "matcher"?`,
		`{"hooks": {"Stop": [{"hooks": "x"}]}}`:       `:1: hooks must be a list`,
		hooksFile("PreToolUse", "^(?!Read)", "x"):     `:1: the matcher is not a regular expression in RE2`,
		onLine3("PreTooluse", "{}"):                   `:2: unknown event "PreTooluse"; did you mean "PreToolUse"?`,
		onLine3("before_tool_use", "{}"):              `:2: before_tool_use is the name in Lua; here it is "PreToolUse"`,
		onLine3("PostToolBatch", "{}"):                `:2: this agent has no PostToolBatch event, and going on would drop a guard`,
		onLine3("Stop", `{"type": "agent"}`):          `:3: this agent has no agent hooks, and going on would drop a guard`,
		guard(`{"type": "http", "url": "x"}`):         `:3: this agent has no http hooks`,
		guard(`{"shell": "powershell"}`):              `:3: this agent has no powershell hooks`,
		guard(`"./x.sh"`):                             `:3: a hook must look like`,
		guard(`{"type": "comand"}`):                   `:3: unknown type "comand"; did you mean "command"?`,
		guard(`{"type": "command"}`):                  `:3: the hook has no command`,
		guard(`{"command": ["x"]}`):                   `:3: command must be a string`,
		guard(`{"command": "x", "command": "y"}`):     `:3: command is given twice`,
		guard(`{"command": "echo 'x"}`):               `:3: the command is not valid bash`,
		guard(`{"command": "x", "timout": 1}`):        `:3: unknown key "timout"; did you mean "timeout"?`,
		guard(`{"command": "x", "timeout": "5"}`):     `:3: timeout must be a number of seconds`,
		guard(`{"command": "x", "timeout": 0}`):       `:3: timeout must be more than 0`,
		guard(`{"command": "x", "onFailure": "no"}`):  `:3: unknown onFailure "no"; choose from block, continue`,
		guard(`{"command": "x", "if": "Bash(x"}`):     `:3: "if" must be one rule`,
		guard(`{"command": "x", "if": "A(x)|B(y)"}`):  `:3: "if" must be one rule`,
		guard(`{"command": "x", "if": "Edit|Write"}`): `:3: "if" must be one rule`,
		strings.Repeat("[", 2<<20):                    ` is larger than 1 MB`,
	} {
		_, err := shellhook.Parse("hooks.json", []byte(content))
		wantText(t, fmt.Sprintf("%.100s", content), fmt.Sprint(err), "hooks.json"+want)
	}
}

func TestNotes(t *testing.T) {
	for _, c := range []struct {
		content, note string
		hooks         int
	}{
		{onLine3("FileChanged", "{}"), "hooks.json:2: this agent has no FileChanged event", 0},
		{onLine3("PreCompact", "{}"), "hooks.json:2: this agent has no PreCompact event", 0},
		{onLine3("PostToolUse", `{"type": "prompt", "prompt": "x"}`), "hooks.json:3: this agent has no prompt hooks", 0},
		{onLine3("Stop", `{"command": "x", "if": "Bash"}`), "this Stop hook never runs", 0},
		{onLine3("Stop", `{"command": "x", "enabled": false}`), `hooks.json:3: the key "enabled" has no effect`, 1},
		{hooksFile("PreToolUse", "bash", "x"), `no built-in tool is named "bash"; did you mean "Bash"?`, 1},
		{hooksFile("PreToolUse", "Bash(git commit:*)", "x"), `put that rule in the hook's "if"`, 1},
		{hooksFile("PreToolUse", "Bash(Output)?", "x"), "", 1},
		{hooksFile("PreToolUse", "BashOutput|MultiEdit|TodoWrite|WebFetch|grep|task|ticket", "x"), "", 1},
	} {
		file := parse(t, c.content)
		wantText(t, c.content, strings.Join(file.Notes(), "\n"), c.note)
		if got := len(file.Hooks(nil, shellhook.Options{})); got != c.hooks {
			t.Errorf("%s: got %d hooks, want %d", c.content, got, c.hooks)
		}
	}
}

// A project's file is parsed, and its commands are searched, before anyone has trusted it.
func FuzzUntrustedFile(f *testing.F) {
	f.Add(settings, `a="${CLAUDE_PROJECT_DIR:-$(pwd)}"; cd "$a" && for h in x/*.sh; do sh -c "$h $((1+2)) ${a:1:2} ${a[@]}" <(b); done`)
	f.Add(onLine3("Stop", `{"command": "x", "args": ["y"]}`), "a=xxxxxxxx;"+strings.Repeat(`a=$a$a;`, 60)+`${a//?/${a//?/${a//?/$a}}} {1..9999999999}`)
	f.Add("{}", `a=a; ${a@K} ${a@k} ${a@Q} $((a)) $((a=1)) $((a++)) ${b:=c} ${!a} ${!a*} ${a: -9:-9} @(a|b) "$(<a)" $((1/0))`)
	dir := paths.Resolve(f.TempDir())
	f.Fuzz(func(t *testing.T, content, command string) {
		for _, content := range []string{content, hooksFile("Stop", "", command)} {
			file, err := shellhook.Parse("hooks.json", []byte(content))
			if err != nil {
				wantText(t, "the error", err.Error(), "hooks.json")
			} else if scripts := file.Scripts(paths.Dirs{Workspace: dir}, dir); len(scripts) > 0 {
				t.Errorf("an empty project has the scripts %q", scripts)
			}
		}
	})
}
