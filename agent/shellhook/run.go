package shellhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrc/agent/config"
	"agentrc/agent/hook"
	"agentrc/agent/session"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/termtext"
	"agentrc/internal/text"
	"agentrc/tools"
)

const (
	// maxOutput is how much of a stream is kept, beyond what it takes to hand the input back.
	maxOutput = 1 << 20
	// maxText bounds each text for the model or the user.
	maxText = 10_000

	// detach reads the input while it is still open, and leaves the job to the launcher to end.
	detach = `input=$(cat); printf '%s\n' "$input" | "$@" >/dev/null 2>&1 &`
)

// Options say where and how a file's hooks run.
type Options struct {
	Dirs paths.Dirs
	// ProjectDir is the folder that the file configures. Commands start in it.
	ProjectDir string
	Launcher   *proc.Launcher
	// Env holds NAME=value entries for the commands, which also fill in ${NAME} in "args".
	Env []string
	// Pinned holds the trusted content of each of Scripts. A hook that names a
	// project script with any other content fails without running. It is nil
	// for the user's own file, and empty for a project's that has no scripts.
	Pinned map[string][]byte
	// Pretend, if set, is told each command. If it returns true the command is not run.
	Pretend func(ctx context.Context, command string) bool
}

// Agent is what this package needs of an agent.
type Agent interface {
	Env() *tools.Env
	Recorder() *session.Recorder
	Live() *config.Live
	Tools(context.Context) *tools.Registry
}

// Hooks returns the file's hooks, in its order.
func (f *File) Hooks(a Agent, options Options) []hook.Hook {
	hooks := make([]hook.Hook, len(f.handlers))
	for i, h := range f.handlers {
		run := runner{h, options, a}.run
		hooks[i] = hook.Hook{Event: h.event.agentEvent(), Source: h.source, Timeout: h.timeout, Run: run}
	}
	return hooks
}

// runner is a handler with the options that it runs under.
type runner struct {
	handler
	Options
	agent Agent
}

func (h runner) run(ctx context.Context, input hook.Input) (hook.Result, error) {
	if !h.event.concerns(input) || h.event.isAboutTool() && !h.matcher.matches(toolNamed(input.Call.Name).names()) {
		return hook.Result{}, nil
	}
	a := h.agent
	in, err := describe(a, h.event, input)
	if err != nil {
		return hook.Result{}, err
	}
	fit := h.filter.fit(h.Options, in)
	if fit == unfit || !h.matcher.matches(in.names) {
		return hook.Result{}, nil
	}
	said, err := h.ask(ctx, in)
	if err != nil {
		return h.fail(ctx, err)
	}
	said.approves = said.approves && fit == wholly
	hookResult := h.hookResult(said)
	if said.input != nil && !hookResult.Deny && h.event.agentEvent().CanDeny() && h.event.isAboutTool() {
		t, registry := toolNamed(input.Call.Name), a.Tools(ctx)
		if args := t.fromClaude(registry, said.input); args != t.fromClaude(registry, in.ToolInput) {
			h.rewriteCall(&hookResult, args)
		}
	}
	return hookResult, nil
}

// ask runs the command and reads its answer.
func (h runner) ask(ctx context.Context, in stdin) (answer, error) {
	if err := h.checkScripts(); err != nil {
		return answer{}, err
	}
	env := append([]string{"CLAUDE_PROJECT_DIR=" + h.ProjectDir}, h.Env...)
	job := proc.Job{Argv: h.argv(env), Dir: h.ProjectDir, Env: env}
	if h.Pretend != nil && h.Pretend(ctx, job.Line()) {
		return answer{}, nil
	}
	if h.async {
		job.Argv = slices.Concat(proc.Shell(detach), []string{"hook"}, job.Argv)
	}
	stdin := append(text.ReadableJSON(in), '\n')
	stdout, stderr := &proc.Head{Limit: maxOutput + 2*len(stdin)}, &proc.Head{Limit: maxOutput}
	job.Stdin, job.Stdout, job.Stderr = bytes.NewReader(stdin), stdout, stderr
	exit, err := h.Launcher.Run(ctx, job)
	if err != nil {
		return answer{}, err
	}
	return h.read(exit.Code, stdout, h.clean(stderr.String()))
}

// fail reports a hook that failed. The agent decides whether that
// denies or warns, unless the hook's onFailure does.
func (h runner) fail(ctx context.Context, err error) (hook.Result, error) {
	if errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		err = fmt.Errorf("it timed out after %v", h.timeout)
	}
	failure := fmt.Sprintf("the %s hook failed: %v", h.event, err)
	switch {
	case errors.Is(err, context.Canceled):
	case h.async || h.onFailure == "continue":
		return hook.Result{Notice: h.source + ": " + failure}, nil
	case h.onFailure == "block" && h.event != stop && h.event != subagentStop:
		return h.hookResult(answer{objects: true, reason: failure}), nil
	}
	return hook.Result{}, err
}

func (h handler) argv(env []string) []string {
	if h.args == nil {
		return proc.Shell(h.command)
	}
	argv := append([]string{h.command}, h.args...)
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		for i, word := range argv {
			argv[i] = strings.ReplaceAll(word, "${"+name+"}", value)
		}
	}
	return argv
}

// clean readies a script's words for the model or the user. It masks first, since a cut secret would not be found.
func (h runner) clean(raw string) string {
	output := text.Valid([]byte(strings.TrimSpace(h.Launcher.Secrets.Mask(termtext.Plain(raw)))))
	if len(output) <= maxText {
		return output
	}
	return strings.TrimSpace(text.Clip([]byte(output), maxText)) + "\n[the rest of the hook's output is left out]"
}
