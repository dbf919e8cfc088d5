package app

import (
	"context"
	"slices"
	"strings"
	"sync"

	"agentrc/agent"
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
			agent.Hook{Event: agent.BeforeRun, Source: lsp.DiagnosticsTool, BuiltIn: true, Run: r.before},
			agent.Hook{Event: agent.AfterToolUse, Source: lsp.DiagnosticsTool, BuiltIn: true, Run: r.after})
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

func (r *editReviewer) before(ctx context.Context, occasion agent.Occasion) (ruling agent.Ruling, _ error) {
	acting := agent.Acting(ctx)
	review, missing := r.set.BeginReview(ctx, acting.Env(), occasion.Writes, func(program string) (tools.Permit, bool) {
		return acting.Launch(ctx, lsp.DiagnosticsTool, program)
	})
	if review != nil {
		r.reviews.Store(reviewKey{acting, occasion.Call.ID}, review)
	}
	if missing != nil {
		if _, again := r.told.LoadOrStore(missing.Error(), true); !again {
			ruling.Notice = "Edits are not checked for errors: " + missing.Error() + "."
		}
	}
	return ruling, nil
}

func (r *editReviewer) after(ctx context.Context, occasion agent.Occasion) (ruling agent.Ruling, _ error) {
	review, begun := r.reviews.LoadAndDelete(reviewKey{agent.Acting(ctx), occasion.Call.ID})
	if !begun || occasion.Result.Failed {
		return ruling, nil
	}
	if report := review.(*lsp.Review).Finish(ctx); report != "" {
		ruling.Rewrite = new(occasion.Result.Text + "\n" + report)
	}
	return ruling, nil
}
