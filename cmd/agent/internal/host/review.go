package host

import (
	"context"
	"sync"

	"agentrc/agent"
	"agentrc/agent/hook"
	"agentrc/tools"
	"agentrc/tools/lsp"
)

// checksEdits reports whether an edit's result carries the errors that it brings in.
func (l loader) checksEdits() bool {
	_, removed := l.cfg.ToolRules.Removal(tools.Spec{Name: lsp.DiagnosticsTool, OptIn: true})
	return !removed
}

// editReviewer adds to the result of each call that writes files the errors that are new in them.
type editReviewer struct {
	set *lsp.Set
	// reported holds what the user has been told is missing.
	reported sync.Map
}

func (r *editReviewer) hookFor(a *agent.Agent) hook.Hook {
	run := func(ctx context.Context, input hook.Input) (hook.Result, error) {
		permit := func(program string) (tools.ExecContext, bool) {
			return a.Gate().Policy.PermitProgram(ctx, lsp.DiagnosticsTool, program)
		}
		var result hook.Result
		review, missing := r.set.BeginReview(ctx, a.Env(), input.Effects.Writes, permit)
		if review != nil {
			result.AfterRun = review.Finish
		}
		if missing == nil {
			return result, nil
		}
		_, reported := r.reported.LoadOrStore(missing.Error(), true)
		if !reported {
			result.Notice = "Edits are not checked for errors: " + missing.Error() + "."
		}
		return result, nil
	}
	return hook.Hook{Event: hook.BeforeRun, Source: lsp.DiagnosticsTool, BuiltIn: true, Run: run}
}
