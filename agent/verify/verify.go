// Package verify checks the model's work with the user's command, at the end
// of a turn and before a commit.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"agentrc/agent"
	"agentrc/agent/checkpoint"
	"agentrc/agent/config"
	"agentrc/agent/hook"
	"agentrc/permissions/shell"
	"agentrc/tools/command"
)

const defaultTimeout = 10 * time.Minute

// Hooks returns the hooks that carry out a verify block.
func Hooks(config config.Verify) []hook.Hook {
	v := verifier{config, new(runs)}
	v.Timeout = cmp.Or(v.Timeout, defaultTimeout)
	// The command has its own time-out, and a revert runs it twice.
	limit := 2*v.Timeout + 10*time.Minute
	return []hook.Hook{
		{Event: hook.BeforeRun, Source: v.Source, BuiltIn: true, Timeout: limit, Run: v.beforeCommit},
		{Event: hook.BeforeStop, Source: v.Source, BuiltIn: true, Timeout: limit, Required: true, MaxRepeats: v.Attempts, Run: v.beforeStop},
	}
}

type verifier struct {
	config.Verify
	runs *runs
}

func (v verifier) beforeStop(ctx context.Context, input hook.Input) (hook.Result, error) {
	a := agent.Acting(ctx)
	if turn := a.TurnChanges(); len(checkpoint.Net(turn.Changes)) == 0 && len(turn.Uncovered) == 0 {
		return hook.Result{}, nil
	}
	failure, err := v.check(ctx, a)
	switch {
	case err != nil || failure == "":
		return hook.Result{}, err
	case input.Repeats < v.Attempts:
		return hook.Result{Prompt: fmt.Sprintf("Verification failed. Fix the cause (attempt %d of %d).\n%s", input.Repeats+1, v.Attempts, failure)}, nil
	}
	verdict, _, _ := strings.Cut(failure, "\n")
	if v.Revert {
		outcome, err := v.revert(ctx, a)
		if err != nil {
			return hook.Result{}, err
		}
		verdict += " " + outcome
	}
	return hook.Result{Deny: true, Reason: verdict}, a.Tell("Verification failed for good. " + verdict)
}

// check returns what is wrong, with a first line that sums it up, or "" if the work passes.
func (v verifier) check(ctx context.Context, a *agent.Agent) (string, error) {
	if v.KeepTests {
		removed, err := removedTests(a.Checkpoints(), a.Env().Workspace, checkpoint.Net(a.TurnChanges().Changes))
		if err != nil {
			return "", err
		}
		if len(removed) > 0 {
			return "Tests were removed, renamed or switched off, and must stay: " + strings.Join(removed, ", ") + ".", nil
		}
	}
	return v.runCommand(ctx, a)
}

func (v verifier) runCommand(ctx context.Context, a *agent.Agent) (string, error) {
	start := len(a.TurnChanges().Changes)
	result, err := a.Perform(ctx, "verify", command.Action(a.Env(), v.Command, v.Timeout))
	v.runs.add(a.TurnChanges().Changes, start)
	if err = cmp.Or(err, ctx.Err()); err != nil || !result.Failed {
		return "", err
	}
	return fmt.Sprintf("%s failed.\n%s", shell.Show(v.Command), result.Text), nil
}
