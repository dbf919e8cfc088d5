// Package command holds the tool that runs a line of bash.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"
	"time"

	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/proc"
)

const (
	defaultSeconds = 120
	maxSeconds     = 24 * 60 * 60
)

type arguments struct {
	Command     string  `json:"command"`
	Timeout     float64 `json:"timeout,omitempty" jsonschema:"seconds; default 120"`
	Unsandboxed bool    `json:"unsandboxed,omitempty" jsonschema:"only if the sandbox stopped it; asks the user"`
}

// Tool returns execute_command.
func Tool() tools.Tool {
	return tools.New(tools.Spec{Name: tools.CommandTool, Description: "Run a bash command and get its output. Each call starts afresh in the working folder, with no stdin or terminal. " +
		"To leave a server running, redirect its output to a file and end with &."},

		prepare)

}

func prepare(env *tools.Env, args arguments) (tools.Action, error) {
	if err := Check(args.Command); err != nil {
		return tools.Action{}, err
	}
	if runsApplyPatch(args.Command) {
		return tools.Action{}, errors.New("nothing was run: apply_patch is a tool here, not a program; call it with the text from *** Begin Patch to *** End Patch as patch")
	}
	if args.Timeout < 0 || args.Timeout > maxSeconds {
		return tools.Action{}, fmt.Errorf("timeout is in seconds, from 1 to %d", maxSeconds)
	}
	action := Action(env, args.Command, time.Duration(cmp.Or(args.Timeout, defaultSeconds)*float64(time.Second)))
	action.Effects.Unsandboxed = args.Unsandboxed
	return action, nil
}

// runsApplyPatch spots a habit of OpenAI's models. The patch is not passed on, since rules and hooks go by the tool's name.
func runsApplyPatch(line string) bool {
	before, _, found := strings.Cut(line, "*** Begin Patch")
	first, _, _ := strings.Cut(strings.TrimSpace(before), "\n")
	last := strings.TrimSpace(first[strings.LastIndexAny(first, "&;|")+1:])
	name := last[:strings.IndexAny(last+" ", " <")]
	return found && (name == "apply_patch" || name == "applypatch")
}

// Action runs a line as execute_command does.
func Action(env *tools.Env, line string, timeout time.Duration) tools.Action {
	return tools.Action{
		Effects: permissions.Effects{Command: line},
		Subject: line,
		Run: func(ctx context.Context, permit tools.Permit) (tools.Result, error) {
			return run(ctx, env, arguments{Command: line, Timeout: timeout.Seconds()}, permit)
		},
	}
}

func run(ctx context.Context, env *tools.Env, args arguments, permit tools.Permit) (tools.Result, error) {
	launch, shown := env.Launcher.Run, permit.Live
	var watch stopWatcher
	if permit.Sandbox != nil {
		launch, shown = permit.Sandbox, &tee{&watch, permit.Live}
	}
	output := env.NewOutput()
	both := env.Launcher.Secrets.Writer(&tee{output, shown}) // before any of it reaches the disk
	exit, err := launch(ctx, Job(env, args.Command, max(time.Millisecond, time.Duration(args.Timeout*float64(time.Second))), both))
	_ = both.Flush() // an Output never fails
	status := ""
	switch {
	case err != nil && ctx.Err() != nil:
		status = "[interrupted]"
	case errors.Is(err, syscall.E2BIG):
		return tools.Result{}, errors.New("the command is too long for the system; put it in a file with write_file and run that")
	case err != nil:
		return tools.Result{}, err
	case exit.TimedOut:
		status = fmt.Sprintf("[timed out after %g s and was ended; pass a larger timeout if it needs longer]", args.Timeout)
	case exit.Code != 0:
		status = fmt.Sprintf("[exit status %d]", exit.Code)
	}
	notes := strings.TrimSpace(watch.advice(status != "", exit.Note) + "\n" + status)
	return tools.Result{Text: cmp.Or(output.Finish(notes), "[no output]"), Failed: status != ""}, nil
}

// Check refuses a line that bash cannot be given.
func Check(line string) error {
	switch {
	case strings.TrimSpace(line) == "":
		return errors.New("command is empty")
	case strings.Contains(line, "\x00"):
		return errors.New(`command holds a NUL byte; have printf '\0' make it`)
	}
	return nil
}

// Job runs a line with nobody at the terminal, and gives output both of its streams.
func Job(env *tools.Env, line string, timeout time.Duration, output io.Writer) proc.Job {
	return proc.Job{
		Argv:    proc.Shell(line),
		Dir:     env.Dir,
		Env:     unattended(env.Launcher.Environ()),
		Stdout:  output,
		Stderr:  output,
		Timeout: timeout,
	}
}

// unattended returns the variables that keep programs from waiting for a person.
func unattended(inherited []string) []string {
	env := []string{
		"TERM=dumb", "NO_COLOR=1", "CLICOLOR=0",
		"PAGER=cat", "GIT_PAGER=cat", "GH_PAGER=cat", "MANPAGER=cat", "AWS_PAGER=",
		// An editor that fails: one that succeeded would accept a text that nobody saw.
		"EDITOR=false", "VISUAL=false", "GIT_EDITOR=false", "GIT_SEQUENCE_EDITOR=false",
		"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS=", "SSH_ASKPASS_REQUIRE=never",
		"GCM_INTERACTIVE=never", "GH_PROMPT_DISABLED=1", "DEBIAN_FRONTEND=noninteractive",
	}
	// Some programs take any value of these as a yes, so they are only overridden, never added.
	for _, name := range []string{"FORCE_COLOR=", "CLICOLOR_FORCE="} {
		if slices.ContainsFunc(inherited, func(entry string) bool { return strings.HasPrefix(entry, name) }) {
			env = append(env, name+"0")
		}
	}
	return env
}

// tee differs from io.MultiWriter in that a missing or failing display costs the model nothing.
type tee struct {
	output io.Writer
	live   io.Writer
}

func (t *tee) Write(p []byte) (int, error) {
	if t.live != nil {
		_, _ = t.live.Write(p)
	}
	return t.output.Write(p)
}
