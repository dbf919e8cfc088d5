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

	"agentrc/internal/proc"
	"agentrc/internal/sandbox/confine"
	"agentrc/permissions"
	"agentrc/permissions/shell"
	"agentrc/tools"
)

type arguments struct {
	Command     string  `json:"command"`
	Cwd         string  `json:"cwd,omitempty" jsonschema:"folder to run in"`
	Timeout     float64 `json:"timeout,omitempty" jsonschema:"seconds; default 120"`
	Unsandboxed bool    `json:"unsandboxed,omitempty" jsonschema:"only if the sandbox stopped it; asks the user"`
}

// Tool returns execute_command.
func Tool() tools.Tool {
	return tools.New(tools.Spec{
		Name: tools.CommandTool,
		Kind: tools.KindExecute,
		Description: "Run a bash command and get its output. Each call is a fresh shell with no stdin or terminal: " +
			"cd and export do not last. For servers and long jobs, start a background task with spawn_background.",
		Aliases: aliases,
		Adapt:   adapt,
	}, prepare)
}

// call is one line to run.
type call struct {
	env     *tools.Env
	line    string
	folder  Folder
	seconds float64
	// unitNote is set if the timeout was given in milliseconds.
	unitNote string
}

func prepare(env *tools.Env, args arguments) (tools.Action, error) {
	if err := Check(args.Command); err != nil {
		return tools.Action{}, err
	}
	if runsApplyPatch(args.Command) {
		return tools.Action{}, errors.New("nothing was run: apply_patch is a tool here, not a program; " +
			"call it with the text from *** Begin Patch to *** End Patch as patch")
	}
	seconds := Seconds(env, args.Timeout)
	if seconds < 0 || seconds > maxSeconds {
		return tools.Action{}, fmt.Errorf("timeout is in seconds, from 1 to %d", maxSeconds)
	}
	folder, err := NewFolder(env, args.Cwd)
	if err != nil {
		return tools.Action{}, err
	}
	action := call{
		env: env, line: args.Command, folder: folder,
		seconds: cmp.Or(seconds, defaultSeconds), unitNote: UnitNote("timeout", args.Timeout, seconds),
	}.action()
	action.Effects.Unsandboxed = args.Unsandboxed
	return action, nil
}

// runsApplyPatch spots a habit of OpenAI's models. The patch is not passed on,
// since rules and hooks go by the tool's name.
func runsApplyPatch(line string) bool {
	before, _, found := strings.Cut(line, "*** Begin Patch")
	first, _, _ := strings.Cut(strings.TrimSpace(before), "\n")
	last := strings.TrimSpace(first[strings.LastIndexAny(first, "&;|")+1:])
	name := last[:strings.IndexAny(last+" ", " <")]
	return found && (name == "apply_patch" || name == "applypatch")
}

// Action runs a line as execute_command does.
func Action(env *tools.Env, line string, timeout time.Duration) tools.Action {
	return call{env: env, line: line, seconds: timeout.Seconds()}.action()
}

func (c call) action() tools.Action {
	return tools.Action{
		Effects: permissions.Effects{Command: c.line, Dir: c.folder.Path()},
		Subject: c.folder.Subject(c.line),
		Run:     c.run,
	}
}

func (c call) run(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
	dir, err := c.folder.Find(c.env, execCtx.Hidden)
	if err != nil {
		return tools.Result{}, err
	}
	output := c.env.NewOutput()
	var watch stopWatcher
	launch, kept := c.env.Launcher.Run, io.Writer(output)
	if execCtx.Sandbox != nil {
		launch, kept = execCtx.Sandbox, io.MultiWriter(output, &watch)
	}
	capture := c.env.NewCapture(kept, execCtx.Live)
	job := Job(c.env, c.line, max(time.Millisecond, time.Duration(c.seconds*float64(time.Second))), capture)
	job.Dir = dir
	var exit proc.Exit
	if execCtx.Supervise != nil {
		exit, err = execCtx.Supervise(ctx, job, launch)
	} else {
		exit, err = launch(ctx, job)
	}
	capture.Flush()
	if detached, is := errors.AsType[Detached](err); is {
		return tools.Result{Text: output.Finish("[" + detached.Error() + "]"), Outlasts: true}, nil
	}
	status := ""
	switch {
	case err != nil && ctx.Err() != nil:
		status = "[interrupted]"
	case errors.Is(err, syscall.E2BIG):
		return tools.Result{}, errors.New("the command is too long for the system; " +
			"put it in a file with write_file and run that")
	case err != nil:
		return tools.Result{}, err
	case exit.TimedOut:
		status = fmt.Sprintf("[timed out after %g s and was ended; pass a larger timeout, in seconds, "+
			"if it needs longer]", c.seconds)
	case exit.Code != 0:
		status = fmt.Sprintf("[exit status %d]", exit.Code)
	}
	failed := status != ""
	// A pipe or a later command hides a failure. What only reads, such as grep, is likely to quote an error.
	mayHaveFailed := failed || strings.ContainsAny(c.line, "|;&\n") && execCtx.Confinement != confine.ReadOnly
	notes := []string{c.unitNote, watch.advice(mayHaveFailed, exit.Note), cmp.Or(status, c.lostNote())}
	notes = slices.DeleteFunc(notes, func(note string) bool { return note == "" })
	text := cmp.Or(output.Finish(strings.Join(notes, "\n")), "[no output]")
	return tools.Result{Text: text, Failed: failed, Outlasts: shell.LeavesRunning(c.line)}, nil
}

// Detached is how a supervisor says that the command goes on as a background task.
type Detached struct{ Task string }

func (d Detached) Error() string {
	return "the user sent it to the background, where it runs on as task " + d.Task
}

// lostNote warns a model that expects the shell's state to last until its next call.
func (c call) lostNote() string {
	if c.env.ForScript {
		return ""
	}
	lost := shell.LostChanges(c.line)
	var remarks []string
	if lost.Folder {
		remarks = append(remarks, "The cd does not last: pass cwd to run in another folder.")
	}
	if lost.Environment {
		remarks = append(remarks, "What source, export or activate sets does not last: "+
			"put it before each command that needs it, with &&.")
	}
	if remarks == nil {
		return ""
	}
	return "[Each call is a fresh shell. " + strings.Join(remarks, " ") + "]"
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
		// The editor is one that fails. If it succeeded, the program would accept a text that nobody has seen.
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
	// With CDPATH, a cd could lead elsewhere than the rules took it to.
	if path, _ := proc.LookupEnv(inherited, "CDPATH"); path != "" {
		env = append(env, "CDPATH=")
	}
	return env
}
