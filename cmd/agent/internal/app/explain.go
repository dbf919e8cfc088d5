package app

import (
	"context"
	"fmt"
	"io"
	"strings"

	"agentrc/agent"
	"agentrc/agent/event"
	"agentrc/agent/session"
	"agentrc/lua/check/stage"
	"agentrc/lua/vm"
	"agentrc/permissions"
	"agentrc/tools"
)

// Explain prints what the gate would do with a call. No tool runs, no server
// starts, and a hook's commands and writes are only reported.
func (a *App) Explain(ctx context.Context, name, args string) error {
	if err := a.checkMode(a.Config.Mode); err != nil {
		return err
	}
	var stubbed stage.Effects
	cast := stage.Extras(stubbed.Add)
	cast.UI = onlooker{shown: a.ui}
	judge, err := stage.Open(a.stageSetup(), cast)
	if err != nil {
		return err
	}
	defer judge.Close()

	ctx = vm.DryRun(ctx, stubbed.Add)
	judge.Begin(ctx, "explain")
	judgement := judge.Judge(ctx, tools.Call{ID: "explain", Name: name, Args: args, Origin: tools.FromModel})
	lines := []string{fmt.Sprintf("%s %s", judgement.Verdict, agent.Grounds(judgement.Decision))}
	if judgement.Rewritten {
		lines = append(lines, "  a hook rewrites the arguments to "+judgement.Call.Args)
	}
	if judgement.Verdict == permissions.Ask && judgement.Remedy != "" {
		lines = append(lines, "  to allow it: "+judgement.Remedy)
	}
	for _, effect := range stubbed.Take() {
		lines = append(lines, "  a hook would "+effect)
	}
	a.ui.Print(strings.Join(lines, "\n"))
	return nil
}

// stageSetup is the setup for stage.Open. Which keys are at hand has no say in its model.
func (a *App) stageSetup() agent.Setup {
	ref := a.Config.ModelRef(a.providers)
	if ref.Provider != "" {
		ref, _ = a.providers.Settle(ref) // no key is needed
	}
	return a.setup(session.Unsaved(), nil, ref)
}

// loadAside loads the configuration once more, as it is in the launch folder
// dir. The caller closes the App, which prints to output and asks nothing.
func (a *App) loadAside(ctx context.Context, dir string, output io.Writer) (*App, error) {
	options := a.options
	options.Dir = dir
	aside, err := Locate(options, offstage{output: output})
	if err != nil {
		return nil, err
	}
	if err := aside.Load(ctx); err != nil {
		_ = aside.Close() // it has no session to fail at ending
		return nil, err
	}
	return aside, nil
}

// onlooker shows notices, and has nobody to ask.
type onlooker struct {
	stage.Nobody
	shown event.UI
}

func (o onlooker) Emit(ev event.Event) {
	if _, isNotice := ev.Data.(event.Notice); isNotice {
		o.shown.Emit(ev)
	}
}

// offstage is the front end of an App that is loaded aside.
type offstage struct {
	stage.Nobody
	output io.Writer
}

func (o offstage) Emit(ev event.Event) {
	if notice, ok := ev.Data.(event.Notice); ok {
		o.Print(notice.Text)
	}
}

func (o offstage) Print(text string)       { fmt.Fprintln(o.output, strings.TrimSuffix(text, "\n")) }
func (o offstage) PrintDiff(diff string)   { o.Print(diff) }
func (o offstage) PrintAnswer(text string) { o.Print(text) }
func (offstage) Width() int                { return 0 }
func (offstage) Replay([]event.Event)      {}

func (offstage) Secret(context.Context, string) (string, error) { return "", event.ErrNobody }
