package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrc/agent/event"
	"agentrc/internal/diff"
	"agentrc/lua"
	"agentrc/permissions/trust"
)

// runnable is all the configuration that can run something, read once.
type runnable struct {
	lua     []lua.Source
	hooks   []*hookFile
	servers []*serverFile
}

func (a *App) discover(withProject bool, named []string) (runnable, error) {
	sources, luaErr := lua.Discover(a.Dirs, withProject, named)
	hooks, hooksErr := a.discoverHookFiles(withProject)
	servers, serversErr := a.discoverServerFiles(withProject)
	return runnable{sources, hooks, servers}, errors.Join(luaErr, hooksErr, serversErr)
}

// claim is a file of the project's that needs trust.
type claim struct {
	trust.File
	// guards: to run without it would drop rules or hooks.
	guards bool
	// rejected is set to keep it from running.
	rejected *bool
}

func (c runnable) claims() []claim {
	var claims []claim
	for i, source := range c.lua {
		if source.Project != "" {
			claims = append(claims, claim{source.File, source.Role == lua.RC, &c.lua[i].Untrusted})
		}
	}
	for _, hooks := range c.hooks {
		for _, file := range hooks.files {
			if hooks.project != "" {
				claims = append(claims, claim{file, true, &hooks.untrusted})
			}
		}
	}
	for _, file := range c.servers {
		if file.project != "" {
			claims = append(claims, claim{file.File, false, &file.untrusted})
		}
	}
	return claims
}

func (a *App) untrusted(claims []claim) ([]trust.Change, error) {
	var files []trust.File
	for _, claim := range claims {
		if content, found := a.brieflyTrusted[claim.Path]; !found || content != string(claim.Content) {
			files = append(files, claim.File)
		}
	}
	return trust.In(a.Dirs).Untrusted(files)
}

// requireTrust asks about the project's new code, and rejects what stays untrusted.
func (a *App) requireTrust(ctx context.Context, claims []claim) error {
	changes, err := a.untrusted(claims)
	if err != nil || len(changes) == 0 {
		return err
	}
	yes, accept := "trust it", trust.In(a.Dirs).Accept
	if a.options.BriefTrust {
		yes, accept = `trust it for this session ("agent trust" makes it last)`, a.trustBriefly
	}
	answer, err := a.ui.Ask(ctx, event.Question{
		Title: "Trust this project's configuration?", Body: a.diffOf(changes), Format: event.Diff,
		Reason: "it is new or has changed, and would run with all your rights",
		Choices: []event.Choice{
			{Key: "y", Label: yes},
			{Key: "n", Label: "go on without these files and their rules"},
		},
	})
	nobody := errors.Is(err, event.ErrNobody)
	switch {
	case err != nil && !nobody:
		return err
	case answer.Key == "y":
		return accept(changes)
	}
	for _, claim := range claims {
		if !slices.ContainsFunc(changes, func(change trust.Change) bool { return change.Path == claim.Path }) {
			continue
		}
		*claim.rejected = true
		name := a.Dirs.Show(claim.Path)
		if nobody && claim.guards {
			return fmt.Errorf(`%s is not trusted, and running without it would drop its guards. Read it, then run "agent trust"; or pass --trust for one run, or --safe-mode to ignore the project's files`, name)
		}
		a.warn(`Skipped %s, which is not trusted; "agent trust" accepts it.`, name)
	}
	return nil
}

func (a *App) trustBriefly(changes []trust.Change) error {
	if a.brieflyTrusted == nil {
		a.brieflyTrusted = map[string]string{}
	}
	for _, change := range changes {
		a.brieflyTrusted[change.Path] = string(change.Content)
	}
	return nil
}

func (a *App) diffOf(changes []trust.Change) string {
	var text strings.Builder
	for _, change := range changes {
		name := a.Dirs.Show(change.Path)
		before, after := change.Previous, string(change.Content)
		// A shell reads past NULs, so only what the kernel itself would load is summed up.
		if strings.HasPrefix(after, "\x7fELF") || strings.HasPrefix(after, "\xcf\xfa\xed\xfe") {
			before, after = "", fmt.Sprintf("(a compiled program of %d bytes)\n", len(after))
		}
		text.WriteString(diff.Unified(name, name, before, after))
	}
	return text.String()
}

// Trust accepts the project's code and its tests as they stand, and shows what that was.
func (a *App) Trust() error {
	found, err := a.discover(true, nil)
	tests, testsErr := a.testClaims()
	if err := errors.Join(err, testsErr); err != nil {
		return Usage(err)
	}
	changes, err := a.untrusted(append(found.claims(), tests...))
	if err != nil {
		return err
	}
	if len(changes) == 0 {
		a.ui.Print("There is nothing new to trust here.")
		return nil
	}
	if err := trust.In(a.Dirs).Accept(changes); err != nil {
		return err
	}
	a.ui.PrintDiff(a.diffOf(changes))
	for _, change := range changes {
		a.ui.Print("Trusted " + a.Dirs.Show(change.Path))
	}
	return nil
}
