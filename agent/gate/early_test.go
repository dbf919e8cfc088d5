package gate_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	kit "agentrc/agent/agenttest"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/agent/llm"
	"agentrc/permissions"
	"agentrc/tools"
)

// probe is a tool that tells whether it was started before its reply had ended.
type probe struct {
	spec    tools.Spec
	effects func(*tools.Env) permissions.Effects
	text    string

	started       chan struct{}
	runs          atomic.Int32
	replyHasEnded atomic.Bool
	ranEarly      atomic.Bool
}

func newProbe() *probe {
	return &probe{
		spec:    tools.Spec{Name: "probe", Kind: tools.KindRead},
		effects: func(env *tools.Env) permissions.Effects { return permissions.Effects{Reads: []string{env.Dir}} },
		text:    "what was read",
		started: make(chan struct{}, 10),
	}
}

func (p *probe) tool() tools.Tool {
	return tools.New(p.spec, func(env *tools.Env, _ struct{}) (tools.Action, error) {
		// An action is prepared on the stream's goroutine, so this does not depend on timing.
		early := !p.replyHasEnded.Load()
		run := func(context.Context, tools.ExecContext) (tools.Result, error) {
			p.ranEarly.Store(early || p.ranEarly.Load())
			p.runs.Add(1)
			p.started <- struct{}{}
			return tools.Text(p.text), nil
		}
		return tools.Action{Effects: p.effects(env), Run: run}, nil
	})
}

func (p *probe) reply(before ...llm.Part) kit.Reply {
	return kit.Calls(append(before, kit.Use("probe", `{}`))...).Meanwhile(func() { p.replyHasEnded.Store(true) })
}

func TestAReadRunsWhileItsReplyArrives(t *testing.T) {
	p := newProbe()
	r := kit.New(t, kit.Options{}.With(p.tool()))
	r.Say("go", kit.Calls(kit.Use("list_files", `{}`), kit.Use("probe", `{}`)).Meanwhile(func() {
		<-p.started
		kit.Equal(t, len(kit.Logged[event.CallStart](r)), 0)
	}), kit.Text("done"))
	kit.Equal(t, p.runs.Load(), 1)
	kit.Contains(t, r.Model.Last().Text(), "what was read")
}

func TestOtherCallsWaitForTheEndOfTheReply(t *testing.T) {
	having := func(effects permissions.Effects) func(*probe) {
		return func(p *probe) {
			p.effects = func(env *tools.Env) permissions.Effects {
				effects.Reads = append(effects.Reads, env.Dir)
				return effects
			}
		}
	}
	hooked := func(at hook.Event) kit.Options { return kit.Hooked(kit.Always(at, hook.Result{})) }
	for name, c := range map[string]struct {
		options kit.Options
		change  func(*probe)
		before  []llm.Part
	}{
		"a configured tool":    {change: func(p *probe) { p.spec.Source = "rc.lua:1" }},
		"another kind":         {change: func(p *probe) { p.spec.Kind = tools.KindFetch }},
		"a host":               {change: having(permissions.Effects{Host: "127.0.0.1:1"})},
		"a program":            {change: having(permissions.Effects{Program: "true"})},
		"a question":           {change: having(permissions.Effects{Reads: []string{"/elsewhere"}})},
		"a hook before":        {options: hooked(hook.BeforeToolUse)},
		"a hook after":         {options: hooked(hook.AfterToolUse)},
		"a hook on replies":    {options: hooked(hook.AfterResponse)},
		"after a write":        {before: []llm.Part{kit.Use("write_file", `{"path":"a","content":""}`)}},
		"after an invalid one": {before: []llm.Part{kit.Use("nothing", `{}`)}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProbe()
			if c.change != nil {
				c.change(p)
			}
			r := kit.New(t, c.options.With(p.tool()))
			r.Say("go", p.reply(c.before...), kit.Text("done"))
			kit.Equal(t, p.ranEarly.Load(), false)
		})
	}
}

func TestAnEarlyResultIsDroppedWithItsReply(t *testing.T) {
	p := newProbe()
	r := kit.New(t, kit.Options{Set: map[string]any{"fallback": []string{"other/model"}}}.With(p.tool()))
	broken := kit.Calls(kit.Use("probe", `{}`)).Meanwhile(func() { <-p.started })
	broken.Err = kit.Failure(llm.ErrTransient).Err
	r.Say("go", broken, kit.Calls(kit.Use("probe", `{}`)), kit.Text("done"))
	kit.Equal(t, p.runs.Load(), 2)
	kit.Equal(t, len(r.Ends()), 1)
}

func TestAnEarlyReadOfAFailedReplyDoesNotCountAsSeen(t *testing.T) {
	r := kit.New(t, kit.Options{Mode: permissions.ModeEdit})
	r.Put("a", "old")
	broken := kit.Calls(kit.Use("read_file", `{"path":"a"}`))
	broken.Err = kit.Failure(llm.ErrAuth).Err
	r.Say("go", broken)
	kit.Equal(t, r.Call("write_file", `{"path":"a","content":"new"}`).Result.Failed, true)
}

func TestALongEarlyResultIsMadeAgainUnderAnotherLimit(t *testing.T) {
	p := newProbe()
	p.text = strings.Repeat("line\n", 4000)
	r := kit.New(t, kit.Options{}.With(p.tool()))
	var others []llm.Part
	for range 12 {
		others = append(others, kit.Use("list_files", `{}`))
	}
	r.Say("go", p.reply(others...), kit.Text("done"))
	kit.Equal(t, p.runs.Load(), 2)
}
