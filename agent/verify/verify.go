// Package verify checks the model's work with the user's command, at the end
// of a turn and before a commit.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"agentrc/agent/checkpoint"
	"agentrc/agent/config"
	"agentrc/agent/hook"
	"agentrc/agent/undo"
	"agentrc/permissions/shell"
	"agentrc/tools/command"
)

// CallName is the name under which the log has each check.
const CallName = "verify"

const defaultTimeout = 10 * time.Minute

// Agent is what this package needs of an agent.
type Agent = undo.Agent

// Plugin returns a function that gives each agent the hooks that carry out a verify block.
func Plugin(cfg config.Verify) func(Agent) []hook.Hook {
	cfg.Timeout = cmp.Or(cfg.Timeout, defaultTimeout)
	// The command has its own time-out, and a revert runs it twice.
	base := hook.Hook{Source: cfg.Source, BuiltIn: true, Timeout: 2*cfg.Timeout + 10*time.Minute}
	shared := new(runs)
	return func(a Agent) []hook.Hook {
		v := verifier{cfg, a, shared}
		commit, stop := base, base
		commit.Event, commit.Run = hook.BeforeRun, v.beforeCommit
		stop.Event, stop.Run = hook.BeforeStop, v.beforeStop
		stop.Required, stop.MaxRepeats = true, cfg.Attempts
		return []hook.Hook{commit, stop}
	}
}

type verifier struct {
	config.Verify
	agent Agent
	runs  *runs
}

func (v verifier) beforeStop(ctx context.Context, input hook.Input) (hook.Result, error) {
	recorder := v.agent.Recorder()
	if err := v.agent.Gate().RecordBackground(false); err != nil {
		return hook.Result{}, err
	}
	if turn := recorder.TurnChanges(); !turn.ChangesWork() && len(turn.Uncovered) == 0 {
		return hook.Result{}, nil
	}
	failure, err := v.check(ctx)
	switch {
	case err != nil || failure == "":
		return hook.Result{}, err
	case input.Repeats < v.Attempts:
		const retry = "Verification failed. Fix the cause (attempt %d of %d).\n%s"
		return hook.Result{Prompt: fmt.Sprintf(retry, input.Repeats+1, v.Attempts, failure)}, nil
	}
	verdict, _, _ := strings.Cut(failure, "\n")
	if v.Revert {
		outcome, err := v.revert(ctx)
		if err != nil {
			return hook.Result{}, err
		}
		verdict += " " + outcome
	}
	return hook.Result{Deny: true, Reason: verdict}, recorder.AddNote("Verification failed for good. " + verdict)
}

// check returns what is wrong, with a first line that sums it up, or "" if the work passes.
func (v verifier) check(ctx context.Context) (string, error) {
	a := v.agent
	if v.KeepTests {
		changes := checkpoint.Shown(a.Recorder().TurnChanges().Changes)
		removed, err := removedTests(a.Checkpoints(), a.Env().Workspace, changes)
		if err != nil {
			return "", err
		}
		if len(removed) > 0 {
			return "Tests were removed, renamed or switched off, and must stay: " + strings.Join(removed, ", ") + ".", nil
		}
	}
	return v.runCommand(ctx)
}

func (v verifier) runCommand(ctx context.Context) (string, error) {
	a := v.agent
	start := len(a.Recorder().TurnChanges().Changes)
	result, err := a.Gate().RunTrusted(ctx, CallName, command.Action(a.Env(), v.Command, v.Timeout))
	v.runs.add(a.Recorder().TurnChanges().Changes, start)
	err = cmp.Or(err, ctx.Err())
	if err != nil || !result.Failed {
		return "", err
	}
	return fmt.Sprintf("%s failed.\n%s", shell.Show(v.Command), result.Text), nil
}
