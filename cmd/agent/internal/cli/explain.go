package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"agentrc/agent/dryrun"
	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/slash"
	"agentrc/lua/vm"
	"agentrc/permissions"
	"agentrc/tools"
)

// Explain prints what the gate would do with a call. No tool runs, no server
// starts, and a hook's commands and writes are only reported, unless --run-hooks is given.
func Explain(ctx context.Context, h *host.Host, name, args string) error {
	if err := h.Config().CheckMode(h.Config().Mode); err != nil {
		return err
	}
	var stubbed dryrun.Effects
	fakes := dryrun.Inert(stubbed.Add)
	fakes.UI = noticeUI{shown: h.User}
	dry, err := dryrun.Open(h.Dirs, h.Config().Loaded, fakes)
	if err != nil {
		return err
	}
	defer dry.Close()

	if !h.Options.RunHooks {
		ctx = vm.DryRun(ctx, stubbed.Add)
	}
	dry.Begin(ctx, "explain")
	atStart := stubbed.Take()
	evaluation := dry.Evaluate(ctx, tools.Call{ID: "explain", Name: name, Args: args, Origin: tools.FromModel})
	lines := []string{fmt.Sprintf("%s %s", evaluation.Verdict, evaluation.Explain())}
	during := stubbed.Take()
	if cause := dry.RestsOn(evaluation, dryrun.MadeUp(atStart), dryrun.MadeUp(during)); cause != "" {
		first := "unknown a hook would " + cause + ", which was not done"
		if !h.Options.RunHooks {
			first += "; --run-hooks lets hooks run their commands"
		}
		lines = []string{first, "  with an empty answer: " + lines[0]}
	}
	if evaluation.Rewritten {
		lines = append(lines, "  a hook rewrites the arguments to "+evaluation.Call.Args)
	}
	if evaluation.Verdict == permissions.Ask && evaluation.Remedy != "" {
		lines = append(lines, "  to allow it: "+evaluation.Remedy)
	}
	for _, effect := range append(atStart, during...) {
		lines = append(lines, "  a hook would "+effect)
	}
	h.User.Print(strings.Join(lines, "\n"))
	return nil
}

// loadHost opens another host and loads its configuration, as for another folder.
// It prints to output and asks nothing. The caller ends it with closeHost.
func loadHost(ctx context.Context, options host.Options, output io.Writer) (*host.Host, error) {
	h, err := host.Open(ctx, options, quietUI{output: output}, slash.Commands())
	if err != nil {
		return nil, err
	}
	if err := h.Load(ctx); err != nil {
		closeHost(h)
		return nil, err
	}
	return h, nil
}

// closeHost ends a host from loadHost. Only ending a session can fail, and it has none.
func closeHost(h *host.Host) { _ = h.Close() }

// noticeUI shows notices, and has nobody to ask.
type noticeUI struct {
	dryrun.Nobody
	shown event.UI
}

func (o noticeUI) Emit(ev event.Event) {
	if _, isNotice := ev.Data.(event.Notice); isNotice {
		o.shown.Emit(ev)
	}
}

// quietUI is the front end of a host from loadHost.
type quietUI struct {
	dryrun.Nobody
	output io.Writer
}

func (o quietUI) Emit(ev event.Event) {
	if notice, ok := ev.Data.(event.Notice); ok {
		o.Print(notice.Text)
	}
}

func (o quietUI) Print(text string)       { fmt.Fprintln(o.output, strings.TrimSuffix(text, "\n")) }
func (o quietUI) PrintDiff(diff string)   { o.Print(diff) }
func (o quietUI) PrintAnswer(text string) { o.Print(text) }
func (quietUI) Width() int                { return 0 }
func (quietUI) Replay([]event.Event)      {}

func (quietUI) Secret(_ context.Context, _ string) (string, error) { return "", event.ErrNobody }
