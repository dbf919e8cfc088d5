package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"agentrc/agent"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/render"
	"agentrc/internal/paths"
	"agentrc/internal/text"
	"agentrc/lua/check/backtest"
)

// Backtest prints which of the workspace's saved calls today's configuration
// would decide otherwise, and the rules that would spare the user some prompts.
func Backtest(ctx context.Context, h *host.Host) error {
	// Each launch folder may have rc files of its own.
	loaded := []*host.Host{h}
	defer func() {
		for _, other := range loaded[1:] {
			closeHost(other)
		}
	}()
	configure := func(ctx context.Context, dir string) (paths.Dirs, agent.Loaded, error) {
		if _, err := os.Stat(dir); err != nil {
			dir = h.Dirs.Workspace
		}
		if dir == h.Dirs.Dir {
			return h.Dirs, h.Config().Loaded, nil
		}
		options := h.Options
		options.Dir = dir
		other, err := loadHost(ctx, options, io.Discard)
		if err != nil {
			return paths.Dirs{}, agent.Loaded{}, err
		}
		loaded = append(loaded, other)
		return other.Dirs, other.Config().Loaded, nil
	}
	done := h.User.Progress("replaying the sessions")
	report, err := backtest.Run(ctx, backtest.Job{Store: h.Sessions, Dirs: h.Dirs, Configure: configure})
	done()
	if err != nil {
		return err
	}
	for _, problem := range report.Problems {
		h.User.Warnf("%s", problem)
	}
	// A model wrote these texts. Masking comes first, since a cut secret would not be found.
	oneLine := func(text string) string {
		const width = 200
		for _, configured := range loaded {
			text = configured.Secrets().Mask(text)
		}
		return render.Line(text, width)
	}
	sections := [][]string{
		describeChanges(report.Changes, oneLine),
		describeProposals(report.Proposals),
		describeStubbed(report.Stubbed, oneLine),
	}
	for _, section := range sections {
		if len(section) > 0 {
			h.User.Print(strings.Join(section, "\n") + "\n\n")
		}
	}
	h.User.Print(summarize(report))
	return nil
}

func times(n int) string {
	if n == 1 {
		return ""
	}
	return fmt.Sprintf("  (%d times)", n)
}

// describeChanges gives a line for each call, and the reason once below the calls that share it.
func describeChanges(counts map[backtest.Change]int, oneLine func(string) string) []string {
	changes := slices.SortedFunc(maps.Keys(counts), func(a, b backtest.Change) int {
		return cmp.Or(
			compareCauses(a, b),
			cmp.Compare(counts[b], counts[a]),
			cmp.Compare(a.Tool, b.Tool),
			cmp.Compare(a.Subject, b.Subject),
		)
	})
	var lines []string
	for i, change := range changes {
		call := oneLine(change.Tool+" "+change.Subject) + times(counts[change])
		line := fmt.Sprintf("%s -> %s  %s  %s", change.From, change.To, call, change.Source)
		lines = append(lines, strings.TrimSpace(line))
		if i+1 == len(changes) || compareCauses(change, changes[i+1]) != 0 {
			lines = append(lines, frontend.Gutter+oneLine(change.Reason))
		}
	}
	return lines
}

func compareCauses(a, b backtest.Change) int {
	return cmp.Or(
		cmp.Compare(a.From, b.From),
		cmp.Compare(b.To, a.To),
		cmp.Compare(a.Source, b.Source),
		cmp.Compare(a.Reason, b.Reason),
	)
}

func describeProposals(proposals []backtest.Proposal) []string {
	if len(proposals) == 0 {
		return nil
	}
	lines := []string{"-- Rules for what you keep approving:"}
	for _, proposal := range proposals {
		lines = append(lines, fmt.Sprintf("%s -- approved %d times", proposal.Lua, proposal.Approvals))
	}
	return lines
}

func describeStubbed(counts map[string]int, oneLine func(string) string) []string {
	const maxListed = 10
	effects := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
	var lines []string
	for _, effect := range effects[:min(len(effects), maxListed)] {
		lines = append(lines, "A hook would "+oneLine(effect)+times(counts[effect]))
	}
	if len(effects) > maxListed {
		lines = append(lines, fmt.Sprintf("and do %s.", text.Count(len(effects)-maxListed, "other thing")))
	}
	return lines
}

func summarize(report backtest.Report) string {
	if report.Calls == 0 {
		return "This workspace has no saved calls to replay."
	}
	changed := 0
	for change, n := range report.Changes {
		if change.To != backtest.Unknown {
			changed += n
		}
	}
	calls, sessions := text.Count(report.Calls, "call"), text.Count(report.Sessions, "session")
	summary := fmt.Sprintf("%s in %s: %d changed", calls, sessions, changed)
	if report.Unknown > 0 {
		summary += fmt.Sprintf(", %d unknown", report.Unknown)
	}
	return summary
}
