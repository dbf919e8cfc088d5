package shellhook_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"agentrc/agent"
	"agentrc/agent/checkpoint"
	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/gate"
	"agentrc/agent/llm/providers"
	"agentrc/agent/session"
	"agentrc/agent/shellhook"
	"agentrc/agent/subagent"
	"agentrc/internal/testkit"
	"agentrc/internal/text"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/command"
	"agentrc/tools/files"
	"agentrc/tools/search"
	"agentrc/tools/tooltest"
)

type object = map[string]any

// rig is a real agent on the simulator, with nobody to ask.
type rig struct {
	*tooltest.Bench
	t       testing.TB
	agent   *agent.Agent
	options shellhook.Options

	mu             sync.Mutex
	notices, notes []string
}

func newRig(t testing.TB) *rig {
	r := &rig{Bench: tooltest.New(t), t: t}
	r.DataDir, r.ConfigDir = filepath.Join(r.Home, "data"), filepath.Join(r.Home, "config")
	r.options = shellhook.Options{Dirs: r.Dirs, ProjectDir: r.Dir, Launcher: r.Launcher}
	return r
}

// hooksFile has one group, whose hooks are commands or whole objects.
func hooksFile(event, matcher string, hooks ...any) string {
	for i, hook := range hooks {
		if text, ok := hook.(string); ok {
			hooks[i] = object{"type": "command", "command": text}
		}
	}
	return string(text.JSON(object{"hooks": object{event: []object{{"matcher": matcher, "hooks": hooks}}}}))
}

func parse(t testing.TB, content string) *shellhook.File {
	t.Helper()
	file, err := shellhook.Parse("hooks.json", []byte(content))
	testkit.Must(t, err)
	return file
}

// start opens the agent, in edit mode and with `echo` and `false` allowed.
func (r *rig) start(content string) *rig {
	r.t.Helper()
	cfg := config.New()
	cfg.Mode = permissions.ModeEdit
	file := parse(r.t, content)
	testkit.Must(r.t, json.Unmarshal([]byte(`[{"Pattern": "echo *"}, {"Pattern": "false"}]`), &cfg.Rules.AllowCommands))
	policy, err := permissions.NewPolicy(r.Dirs, cfg.Rules)
	testkit.Must(r.t, err)
	registry := &providers.Registry{}
	registry.Reset(providers.Sources{Getenv: func(string) string { return "" }})
	loaded := &agent.Loaded{
		Config: cfg, Policy: policy, Launcher: r.Launcher, ProviderRegistry: registry,
		Remote: func(context.Context) ([]tools.Tool, []error) {
			return []tools.Tool{echoTool("mcp_notes__add"), echoTool("ticket")}, nil
		},
		Plugins: func(a *agent.Agent) agent.Plugins {
			builtin := slices.Concat(files.Tools(), search.Tools(), []tools.Tool{command.Tool(), subagent.Task(a, nil)})
			return agent.Plugins{Hooks: file.Hooks(a, r.options), Tools: func(providers.ModelRef) []tools.Tool { return builtin }}
		},
	}
	checkpoints := checkpoint.New(r.Dirs, r.Launcher)
	r.t.Cleanup(checkpoints.Close)
	r.agent, err = agent.Open(agent.Params{
		Config: loaded, Dirs: r.Dirs, Checkpoints: checkpoints, Prompter: gate.NewPrompter(r), Logger: slog.New(slog.DiscardHandler),
		Live: config.NewLive(cfg, providers.ModelRef{Provider: providers.Sim}),
		Log:  session.Store{Dir: filepath.Join(r.DataDir, "sessions")}.New(r.Dirs),
	})
	testkit.Must(r.t, err)
	r.t.Cleanup(func() { testkit.Must(r.t, r.agent.Close()) })
	return r
}

// echoTool answers with its arguments.
type echoTool string

func (e echoTool) Spec() tools.Spec {
	return tools.Spec{Name: string(e), Schema: tools.Given(json.RawMessage(`{"type":"object"}`)), Source: "test"}
}

func (echoTool) Prepare(_ *tools.Env, args json.RawMessage) (tools.Action, error) {
	return tools.Action{Run: func(context.Context, tools.ExecContext) (tools.Result, error) { return tools.Text(string(args)), nil }}, nil
}

func (r *rig) Emit(ev event.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch data := ev.Data.(type) {
	case event.Notice:
		r.notices = append(r.notices, data.Text)
	case event.Note:
		if data.Topic == "" {
			r.notes = append(r.notes, data.Text)
		}
	}
}

func (*rig) Ask(context.Context, event.Question) (event.Answer, error) {
	return event.Answer{}, event.ErrNobody
}

func callOf(name, args string) tools.Call {
	return tools.Call{ID: "call_1", Name: name, Args: args, Origin: tools.FromModel}
}

func bash(line string) tools.Call {
	return callOf("execute_command", string(text.JSON(object{"command": line})))
}

func (r *rig) call(call tools.Call) tools.Result {
	r.t.Helper()
	result, err := r.agent.Gate().Call(r.t.Context(), call)
	testkit.Must(r.t, err)
	return result
}

// judge gives the verdict and its reason.
func (r *rig) judge(call tools.Call) string {
	judgement := r.agent.Gate().Evaluate(r.t.Context(), call)
	return fmt.Sprintf("%s: %s", judgement.Verdict, judgement.Reason)
}

func (r *rig) turn(text string) agent.Outcome {
	r.agent.Inbox().Send(agent.Message{Text: text})
	return r.agent.Run(r.t.Context(), agent.OutputSchema{})
}

func (r *rig) putScript(name, body string) string {
	path := r.Put(name, "#!/bin/sh\n"+body+"\n")
	testkit.Must(r.t, os.Chmod(path, 0o755))
	return path
}

// ran reports whether a hook has run "touch ran".
func (r *rig) ran() bool {
	_, err := os.Stat(r.Abs("ran"))
	return err == nil
}

// wantText checks that got holds want, and that it is empty if want is.
func wantText(t testing.TB, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("%s: got %.600q, want %q", what, got, want)
	}
}

// wantSaid checks what the model and the user were told.
func (r *rig) wantSaid(note, notice string) {
	r.t.Helper()
	wantText(r.t, "for the model", strings.Join(r.notes, "\n"), note)
	wantText(r.t, "for the user", strings.Join(r.notices, "\n"), notice)
}

// prints is a command that prints text.
func prints(text string) string { return "printf '%s\\n' '" + text + "'" }

func specific(fields string) string { return prints(`{"hookSpecificOutput": {` + fields + `}}`) }

func (*rig) Pick(context.Context, string, []string) (int, error) { return 0, event.ErrNobody }

func (*rig) Input(context.Context, string) (string, error) { return "", event.ErrNobody }
