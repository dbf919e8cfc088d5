package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/agent/trajectory"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/headless"
	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/paths"
	"agentrc/internal/suggest"
)

// formatAskedFor finds --output in a command line that is otherwise wrong, since a program awaits JSON even then.
func formatAskedFor(args []string) headless.Format {
	format := headless.Text
	for i, arg := range args {
		if arg == "--" {
			break
		}
		if value, found := strings.CutPrefix(arg, "--output="); found {
			format = headless.Format(value)
		} else if i > 0 && args[i-1] == "--output" {
			format = headless.Format(arg)
		}
	}
	return format
}

func (in *invocation) takesOneTurn() bool {
	return len(in.words) == 0 && (in.flags.Changed("print") || !isTerminal(os.Stdin))
}

// checkOutputFlags refuses a flag that would be ignored.
func (in *invocation) checkOutputFlags() error {
	if formats := headless.Formats(); !slices.Contains(formats, in.output) {
		return fmt.Errorf("--output: %w", suggest.Unknown("format", in.output, formats))
	}
	for flag, path := range map[string]string{"schema": in.schema, "trajectory-out": in.trajectory} {
		if in.flags.Changed(flag) && (path == "" || path[0] == '-') {
			return fmt.Errorf("--%s needs the name of a file, not %q", flag, path)
		}
	}
	workflow := in.flags.Arg(0) == "run"
	switch {
	case in.schema != "" && workflow:
		return errors.New("--schema goes with -p; in a workflow, give agent.ask or agent.run a schema")
	case in.schema != "" && !in.takesOneTurn():
		return errors.New("--schema goes with -p PROMPT")
	case in.output != string(headless.Text) && !workflow && !in.takesOneTurn():
		return fmt.Errorf("--output %s goes with -p PROMPT or agent run", in.output)
	case in.trajectory != "" && !workflow && len(in.words) > 0:
		return errors.New("--trajectory-out goes with -p PROMPT, agent run or the REPL")
	default:
		return nil
	}
}

// lostTrajectoryError outranks any other ending, since nothing else would tell of it.
type lostTrajectoryError struct{ error }

// recording is the trajectory that --trajectory-out asks for.
type recording struct {
	file     trajectory.File
	document *trajectory.Trajectory
	err      error
}

func (in *invocation) record() (*recording, error) {
	path, err := filepath.Abs(paths.Abs("", in.Getenv("HOME"), in.trajectory))
	if err != nil {
		return nil, err
	}
	file, err := trajectory.Reserve(path)
	if err != nil {
		return nil, frontend.Usage(fmt.Errorf("--trajectory-out: %w", err))
	}
	return &recording{file: file}, nil
}

// readAtClose reads the session after its last hook, while the log is still open.
func (r *recording) readAtClose(h *host.Host) {
	current := h.Agent()
	if current == nil {
		return
	}
	current.OnClose(func() error {
		defer h.User.Progress("writing the trajectory")()
		log := current.Recorder().Log()
		r.document, r.err = trajectory.Read(trajectory.Source{
			SessionID: log.ID(), Version: version, Events: log.Events(),
			Secrets: h.Secrets(), KnowsCost: current.Model().KnowsCost,
		})
		return nil
	})
}

// save writes a file even if no session began, so that an earlier run's is not taken for this one's.
func (r *recording) save() error {
	if r.err == nil {
		r.err = r.file.Write(cmp.Or(r.document, trajectory.Empty(version)))
	}
	if r.err != nil {
		return lostTrajectoryError{fmt.Errorf("--trajectory-out: %w", r.err)}
	}
	return nil
}
