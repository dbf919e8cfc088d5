package command

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"agentrc/permissions/shell"
	"agentrc/tools/tooltest"
)

func TestForeignCalls(t *testing.T) {
	tooltest.New(t, Tool()).WantReadAs([][3]string{
		{"Bash", `{"command":"a","description":"d","timeout":1500}`, `{"command":"a","timeout":1.5}`},
		{"Bash", `{"command":"a","timeout":60}`, `{"command":"a","timeout":60}`},
		{"Bash", `{"command":"a","timeout_ms":60}`, `{"command":"a","timeout":0.06}`},
		{"bash", `{"command":"a","timeout":500}`, `{"command":"a","timeout":500}`},
		{"Bash", `{"command":"a","dangerouslyDisableSandbox":true}`, `{"command":"a","unsandboxed":true}`},
		{"Bash", `{"command":"a","run_in_background":true,"timeout":5}`, `call spawn_background {"command":"a"}`},
		{"shell", `{"command":["bash","-lc","a | b"],"workdir":"w"}`, `{"command":"a | b","cwd":"w"}`},
		{"shell", `{"command":["echo","a b","$x",";",5,""]}`, `{"command":"echo 'a b' '$x' ';' 5 ''"}`},
		{"shell", `{"command":["./bash","-c","a b"]}`, `{"command":"./bash -c 'a b'"}`},
		{"shell", `{"command":"[\"ls\", \"-l\"]","timeout_ms":"250"}`, `{"command":"ls -l","timeout":0.25}`},
		{"shell", `{"command":["ls -l"]}`, `{"command":"ls -l"}`},
		{"shell_command", `{"command":"[ -f a ]","login":true}`, `{"command":"[ -f a ]"}`},
		{"shell", `{"command":"a","sandbox_permissions":"use_default","run_in_background":false}`, `{"command":"a"}`},
		{"exec_command", `{"cmd":"a","yield_time_ms":1000,"max_output_tokens":9,"tty":false}`, `{"command":"a"}`},
		{"exec_command", `{"cmd":"a","sandbox_permissions":"require_escalated"}`, `"unsandboxed":true}`},
		{"exec_command", `{"cmd":"a","tty":true}`, "no terminal"},
		{"exec_command", `{"cmd":"a","shell":"fish"}`, "fish -c"},
		{"run_command", `{"command":"a","env":{"B":"c d","A":1}}`, `in the command: {"command":"export A=1 B='c d'; a"}`},
		{"run_command", `{"command":"a","env":{}}`, `{"command":"a"}`},
		{"run_command", `{"command":"a","env":{"A;b":"c"}}`, "not the name of a variable"},
		{"run_shell_command", `{"command":"a","dry_run":true}`, `takes no "dry_run"`},
	})
}

func FuzzArgvKeepsItsWords(f *testing.F) {
	f.Add("a b\x00$(x);'\x00*\x00~\x00")
	f.Fuzz(func(t *testing.T, joined string) {
		raw, _ := json.Marshal(append([]string{"program"}, strings.Split(joined, "\x00")...))
		argv := argvIn(raw)
		line, err := shell.Parse(lineOf(argv), "/w", "/home")
		if err != nil {
			t.Skip()
		}
		same := func(got *shell.Word, want string) bool { return got.Text == want }
		if len(line.Commands) != 1 || !slices.EqualFunc(line.Commands[0].Words, argv, same) {
			t.Errorf("%q became %s", argv, line.Text)
		}
	})
}
