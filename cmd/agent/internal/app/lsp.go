package app

import (
	"context"
	"slices"
	"strings"
	"sync"

	"agentrc/agent"
	"agentrc/agent/hook"
	"agentrc/tools"
	"agentrc/tools/lsp"
)

// checksEdits reports whether an edit's result carries the errors that it brings in.
func (a *App) checksEdits() bool {
	_, removed := a.Config.ToolRules.Removal(tools.Spec{Name: lsp.DiagnosticsTool, OptIn: true})
	return !removed
}

// newLanguageServers starts none. Its hooks must come after the user's, which may format what was written.
func (a *App) newLanguageServers() *lsp.Set {
	set := lsp.NewSet(a.Config.LanguageServers)
	if a.checksEdits() {
		r := &editReviewer{set: set}
		a.Config.Hooks = append(a.Config.Hooks,
			hook.Hook{Event: hook.BeforeRun, Source: lsp.DiagnosticsTool, BuiltIn: true, Run: r.before},
			hook.Hook{Event: hook.AfterToolUse, Source: lsp.DiagnosticsTool, BuiltIn: true, Run: r.after})
	}
	return set
}

// languageServerRows are for `agent check`.
func (a *App) languageServerRows() [][]string {
	if !slices.ContainsFunc(a.builtin, func(tool tools.Tool) bool {
		_, removed := a.Config.ToolRules.Removal(tool.Spec())
		return !removed && strings.HasPrefix(tool.Spec().Name, "lsp_")
	}) {
		return nil
	}
	return rowsOf(lsp.Effective(a.Config.LanguageServers), func(server lsp.Server) []string {
		row := []string{server.Name, server.Program(), strings.Join(server.Extensions, " "), server.Source}
		if server.Source == "" {
			row[3] = builtIn
		}
		if server.Find(a.launcher, a.Dirs.Workspace) != nil {
			row[1] += " (not installed)"
		}
		return row
	})
}

// editReviewer adds to the result of each call that writes files the errors that are new in them.
type editReviewer struct {
	set *lsp.Set
	// reviews holds those under way, by reviewKey. told holds what the user has been told is missing.
	reviews, told sync.Map
}

type reviewKey struct {
	agent  *agent.Agent
	callID string
}

func (r *editReviewer) before(ctx context.Context, input hook.Input) (hookResult hook.Result, _ error) {
	acting := agent.Acting(ctx)
	review, missing := r.set.BeginReview(ctx, acting.Env(), input.Writes, func(program string) (tools.ExecContext, bool) {
		return acting.Launch(ctx, lsp.DiagnosticsTool, program)
	})
	if review != nil {
		r.reviews.Store(reviewKey{acting, input.Call.ID}, review)
	}
	if missing != nil {
		if _, again := r.told.LoadOrStore(missing.Error(), true); !again {
			hookResult.Notice = "Edits are not checked for errors: " + missing.Error() + "."
		}
	}
	return hookResult, nil
}

func (r *editReviewer) after(ctx context.Context, input hook.Input) (hookResult hook.Result, _ error) {
	review, begun := r.reviews.LoadAndDelete(reviewKey{agent.Acting(ctx), input.Call.ID})
	if !begun || input.Result.Failed {
		return hookResult, nil
	}
	if report := review.(*lsp.Review).Finish(ctx); report != "" {
		hookResult.Rewrite = new(input.Result.Text + "\n" + report)
	}
	return hookResult, nil
}
