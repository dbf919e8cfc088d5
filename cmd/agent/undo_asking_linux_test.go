package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestExplainTestAndBacktestAgreeWithARunInAuto(t *testing.T) {
	t.Parallel()
	for _, way := range []struct {
		name            string
		launcher, flags []string
		asks            bool
	}{
		{name: "held"},
		{name: "no listener", launcher: []string{"without-listener"}, asks: true},
		{name: "no sandbox", flags: []string{"--no-sandbox"}, asks: true},
	} {
		t.Run(way.name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.needSandbox()
			r.bash(`git init -q; echo data >.gitignore; mkdir data src; echo 1 | tee data/a src/a a.pyc`)
			agent := func(args ...string) string {
				cmd := r.command(append(args, way.flags...)...)
				if way.launcher != nil {
					cmd.Path, _ = exec.LookPath(way.launcher[0])
					cmd.Args = append(way.launcher, cmd.Args...)
				}
				output, _ := cmd.CombinedOutput() // the status follows the verdict
				return string(output)
			}
			for _, step := range []struct {
				line, target string
				asks         bool
			}{
				{"rm -rf data", "data", way.asks},
				{"find . -name '*.pyc' -delete", "a.pyc", way.asks},
				{"rm -rf src", "src", false},
				{"rm -rf .git", ".git", true},
			} {
				verdict := map[bool]string{true: "ask", false: "allow"}[step.asks]
				if said := agent("explain", "--mode", "auto", step.line); !strings.HasPrefix(said, verdict) {
					t.Errorf("explain %s: want %s, got %s", step.line, verdict, said)
				}
				expect := map[bool]string{true: "expect.asks", false: "expect.allowed"}[step.asks]
				r.write("~/a_test.lua", `test("it", function() `+expect+`("`+step.line+`", { mode = "auto" }) end)`)
				r.wantIn(agent("test", r.path("~/a_test.lua")), "1 passed, 0 failed")
				r.model.Push(shell(step.line), says("Done."))
				said := agent("--mode", "auto", "-p", "go")
				if r.exists(step.target) != step.asks {
					t.Errorf("%s: want %s, got %s", step.line, verdict, said)
				}
			}
			r.bash("rm -rf data")
			r.wantIn(agent("backtest"), "4 calls in 4 sessions: 0 changed")
		})
	}
}

func TestDeletingASessionFreesWhatOnlyItKept(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.needSandbox()
	r.bash(`echo only-one >secret; echo opened >unchanged; yes large | head -c 3000000 >large; echo shared | tee a b`)
	kept := func() string {
		return r.bash(`cat ~/.local/share/agent/workspaces/*/checkpoints/v1/objects/* 2>/dev/null | sort -u`)
	}
	elsewhere := r.path("~/elsewhere")
	r.model.Push(shell("rm secret large a; : >>unchanged"), says("Done."), shell("rm b"), says("Done."))
	r.runTo(0, "--mode", "auto", "--session", "s", "-p", "go")
	r.runTo(0, "--mode", "auto", "--session", "s", "--session-dir", elsewhere, "-p", "go")
	r.wantIn(kept(), "only-one", "large", "opened", "shared")

	r.runTo(0, "sessions", "rm", "s")
	r.wantText(strings.TrimSpace(kept()), "shared")
	r.runTo(0, "--session", "s", "--session-dir", elsewhere, "-p", "/undo")
	r.wantText(r.read("b"), "shared\n")
	r.runTo(0, "sessions", "rm", "s", "--session-dir", elsewhere)
	r.wantText(kept(), "")
}
