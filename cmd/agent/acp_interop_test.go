//go:build interop

package main

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"agentrc/agent/llm/llmtest"
	"agentrc/internal/testkit"
)

// acpxRig has noisy hooks, and a wrapper that keeps all that the agent writes to stdout.
func acpxRig(t *testing.T, steps ...llmtest.Step) *rig {
	r := newTaskRig(t, noisyRC, steps...)
	r.write("~/recorded", "#!/bin/bash\nexec agent --acp > >(tee -a ~/stdout)\n")
	t.Cleanup(func() {
		_ = r.acpxCommand("sessions", "close").Run() // which ends the process that acpx keeps for a session
		r.wantIn(r.read("~/stdout"), "by print")
		for line := range strings.Lines(r.read("~/stdout")) {
			if !strings.HasPrefix(line, `{"jsonrpc":"2.0",`) || !json.Valid([]byte(line)) {
				t.Errorf("not protocol: %q", line)
			}
		}
	})
	return r
}

func (r *rig) acpxCommand(args ...string) *exec.Cmd {
	cmd := exec.Command("acpx", append([]string{"--agent", r.path("~/recorded"), "--ttl", "5", "--timeout", "60"}, args...)...)
	cmd.Dir, cmd.Env = r.project, r.env
	return cmd
}

func (r *rig) acpx(args ...string) string {
	r.Helper()
	output, err := r.acpxCommand(args...).CombinedOutput()
	if err != nil {
		r.Fatalf("acpx %q: %v\n%s", args, err, output)
	}
	return string(output)
}

func TestAcpxAnswersAPermissionRequest(t *testing.T) {
	r := acpxRig(t, writes("allowed", "x\n"), says("Written."), writes("refused", "x\n"), says("Left alone."))
	r.wantIn(r.acpx("--approve-all", "exec", "write it"), "session/request_permission", "write_file allowed", "Written.", "end_turn")
	output, _ := r.acpxCommand("--deny-all", "exec", "write another").CombinedOutput() // its status tells of the refusal
	r.wantIn(string(output), "Left alone.")
	r.wantText(r.read("allowed")+r.read("refused"), "x\n")
}

// By default acpx approves whatever is called a read.
func TestAcpxReadsNoSecretUnasked(t *testing.T) {
	r := acpxRig(t, call("read_file", "path", ".env"), says("Left alone."))
	r.write(".env", "COLOUR=blue")
	_ = r.acpxCommand("exec", "read it").Run() // its status tells of the refusal
	r.wantIn(r.last().ToolResults[0], "declined")
}

func TestAcpxTakesABurstOfCalls(t *testing.T) {
	r := acpxRig(t)
	r.write("~/.agentrc.lua", `print "by print"
		skill "many" { description = "Call", run = function() for _ = 1, 300 do agent.call("list_files", {}) end end }`)
	output := r.acpx("exec", "/many")
	r.wantNotIn(output, "[error]")
	if calls := strings.Count(r.read("~/stdout"), `"sessionUpdate":"tool_call"`); calls != 300 {
		t.Errorf("%d calls were shown", calls)
	}
}

func TestAcpxCancelsATurn(t *testing.T) {
	r := acpxRig(t, shell("./job"), says("Going on."))
	r.acpx("sessions", "new")
	var output bytes.Buffer
	prompt := r.acpxCommand("prompt", "run it")
	prompt.Stdout = &output
	testkit.Must(t, prompt.Start())
	pid := r.awaitPid()
	r.acpx("cancel")
	testkit.Must(t, prompt.Wait())
	r.wantIn(output.String(), "[done] cancelled")
	r.wantGone(pid)
	r.wantIn(r.acpx("prompt", "next"), "Going on.")
}

// acpx resumes where it can, and loads where it is not told that it can.
func TestAcpxReturnsToASession(t *testing.T) {
	for method, filter := range map[string]string{"session/resume": "", "session/load": `s/,"resume":{}//`} {
		t.Run(method, func(t *testing.T) {
			r := acpxRig(t, says("Noted."), says("It was blue."))
			r.write("~/recorded", "#!/bin/bash\necho $$ >pid\nexec agent --acp > >(tee -a ~/stdout | sed -u '"+filter+"')\n")
			r.acpx("sessions", "new")
			r.acpx("--ttl", "1", "prompt", "the colour is blue")
			r.wantGone(r.awaitPid())
			r.wantIn(r.acpx("--format", "json", "prompt", "which colour?"), method, "It was blue.")
			r.wantIn(r.told(), "the colour is blue")
			if replayed := strings.Contains(r.read("~/stdout"), "user_message_chunk"); replayed != (filter != "") {
				t.Errorf("replayed: %v", replayed)
			}
			r.wantIn(r.acpx("sessions", "list"), "the colour is blue")
		})
	}
}
