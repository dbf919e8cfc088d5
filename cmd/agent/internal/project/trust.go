package project

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/internal/diff"
	"agentrc/lua"
	"agentrc/permissions/trust"
)

// trustCandidate is a file of the project's that needs trust.
type trustCandidate struct {
	trust.File
	// guards: to run without it would drop rules or hooks.
	guards bool
	// rejected is set to keep it from running.
	rejected *bool
}

func (c Files) toTrust() []trustCandidate {
	var candidates []trustCandidate
	for i, source := range c.Lua {
		if source.Project != "" {
			candidates = append(candidates, trustCandidate{source.File, source.MayGuard(), &c.Lua[i].Untrusted})
		}
	}
	for _, hooks := range c.Hooks {
		for _, file := range hooks.Files {
			if hooks.Project != "" {
				candidates = append(candidates, trustCandidate{file, true, &hooks.Untrusted})
			}
		}
	}
	for _, file := range c.Servers {
		if file.Project != "" {
			candidates = append(candidates, trustCandidate{file.File, false, &file.Untrusted})
		}
	}
	for _, file := range c.Pins {
		if file.Project != "" && len(file.Pins) > 0 {
			candidates = append(candidates, trustCandidate{file.File, true, &file.Untrusted})
		}
	}
	return candidates
}

func (p *Project) untrusted(candidates []trustCandidate) ([]trust.Change, error) {
	var files []trust.File
	for _, candidate := range candidates {
		if !p.isBrieflyTrusted(candidate.File) {
			files = append(files, candidate.File)
		}
	}
	return trust.In(p.Dirs).Untrusted(files)
}

func (p *Project) isBrieflyTrusted(file trust.File) bool {
	content, found := p.brieflyTrusted[file.Path]
	return found && content == string(file.Content)
}

func (p *Project) yesLabel() string {
	if p.BriefTrust {
		return `Yes, for this session ("agent trust" makes it last)`
	}
	return "Yes, trust it"
}

// requireTrust asks about the project's new code, and rejects what stays untrusted.
func (p *Project) requireTrust(ctx context.Context, candidates []trustCandidate) error {
	changes, err := p.untrusted(candidates)
	if err != nil || len(changes) == 0 {
		return err
	}
	accept := trust.In(p.Dirs).Accept
	if p.BriefTrust {
		accept = p.trustBriefly
	}
	if p.accepting {
		return p.accept(trust.In(p.Dirs), changes)
	}
	reason := "it is new or has changed, and would run with all your rights"
	if slices.ContainsFunc(changes, func(c trust.Change) bool { return filepath.Base(c.Path) == "plugins.json" }) {
		reason += "; a yes also fetches and installs the plugins that it pins"
	}
	var answer event.Answer
	if p.Trial == nil {
		answer, err = p.User.Ask(ctx, event.Question{
			Title: "Trust this project's configuration?", Body: p.diffOf(changes), Format: event.Diff, Reason: reason,
			Choices: []event.Choice{
				{Key: "y", Label: p.yesLabel()},
				{Key: "n", Label: "No, go on without these files and their rules"},
			},
		})
	}
	nobody := errors.Is(err, event.ErrNobody)
	switch {
	case err != nil && !nobody:
		return err
	case answer.Key == "y":
		return accept(changes)
	}
	for _, candidate := range candidates {
		if !slices.ContainsFunc(changes, func(change trust.Change) bool { return change.Path == candidate.Path }) {
			continue
		}
		*candidate.rejected = true
		name := p.Dirs.Show(candidate.Path)
		if nobody && candidate.guards {
			return fmt.Errorf(`%s is not trusted, and running without it would drop its guards. `+
				`Read it, then run "agent trust"; `+
				`or pass --trust for one run, or --safe-mode to ignore the project's files`, name)
		}
		p.User.Warnf(`Skipped %s, which is not trusted; "agent trust" accepts it.`, name)
	}
	return nil
}

func (p *Project) trustBriefly(changes []trust.Change) error {
	if p.brieflyTrusted == nil {
		p.brieflyTrusted = map[string]string{}
	}
	for _, change := range changes {
		p.brieflyTrusted[change.Path] = string(change.Content)
	}
	return nil
}

func (p *Project) diffOf(changes []trust.Change) string {
	var text strings.Builder
	for _, change := range changes {
		name := p.Dirs.Show(change.Path)
		before, after := change.Previous, change.Text()
		// A shell reads past NULs, so only what the kernel itself would load is summed up.
		if strings.HasPrefix(after, "\x7fELF") || strings.HasPrefix(after, "\xcf\xfa\xed\xfe") {
			before, after = "", fmt.Sprintf("(a compiled program of %d bytes)\n", len(after))
		}
		text.WriteString(diff.Unified(name, name, before, after))
	}
	return text.String()
}

// Trust accepts the project's code and its tests as they stand, and shows what that was. It installs the
// plugins that the project pins. Only a loading of the configuration, by load, finds those that it names by path.
// mustLoad says that there is more of that kind.
func (p *Project) Trust(ctx context.Context, mustLoad bool, load func(context.Context) error) error {
	found, err := p.Discover(true, nil)
	tests, testsErr := p.testsToTrust()
	if err := errors.Join(err, testsErr); err != nil {
		return frontend.Usage(err)
	}
	changes, err := p.untrusted(append(found.toTrust(), tests...))
	if err != nil {
		return err
	}
	if err := p.accept(trust.In(p.Dirs), changes); err != nil {
		return err
	}
	for _, file := range found.Pins[min(1, len(found.Pins)):] { // the first is the user's own
		if err := p.installAgreed(ctx, file); err != nil {
			return err
		}
	}
	usesVerb := regexp.MustCompile(`\bplugin[ (]*["']`).MatchString
	if mustLoad || slices.ContainsFunc(found.Lua, func(source lua.Source) bool { return usesVerb(source.Text()) }) {
		p.accepting = true
		err = load(ctx)
	}
	if err == nil && !p.accepted {
		p.User.Print("There is nothing new to trust here.")
	}
	return err
}

// accept trusts the changes, and shows them.
func (p *Project) accept(ledger trust.Ledger, changes []trust.Change) error {
	if len(changes) == 0 {
		return nil
	}
	if err := ledger.Accept(changes); err != nil {
		return err
	}
	p.accepted = true
	p.User.PrintDiff(p.diffOf(changes))
	for _, change := range changes {
		p.User.Print("Trusted " + p.Dirs.Show(change.Path))
	}
	return nil
}

// Applies reports whether a file of MCP servers is in force.
func (p *Project) Applies(file *ServerFile) (bool, error) {
	if p.SafeMode && file.Project != "" {
		return false, nil
	}
	unknown, err := p.untrusted(Files{Servers: []*ServerFile{file}}.toTrust())
	return p.TrustAll || len(unknown) == 0, err
}

// trustEdit trusts what the user has done to a trusted or a new file,
// but an edit lends no trust to what somebody else has put there.
func (p *Project) trustEdit(path string, before, after []byte) error {
	ledger := trust.In(p.Dirs)
	unknown, err := ledger.Untrusted([]trust.File{{Path: path, Content: before}})
	if err != nil {
		return err
	}
	if len(before) > 0 && len(unknown) > 0 {
		p.User.Warnf(`The rest of %s is not trusted; "agent trust" accepts it.`, p.Dirs.Show(path))
		return nil
	}
	return ledger.Accept([]trust.Change{{File: trust.File{Path: path, Content: after}}})
}
