package script

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"

	"agentrc/internal/proc"
)

// childFlag makes the program a script's process.
const childFlag = "--serve-run-lua"

// program is the running executable. The child runs outside the sandbox, so it
// must be this very file, and not one that a command has since put at its path.
type program struct {
	path string
	info os.FileInfo
	err  error
}

func findProgram() (p program) {
	p.path, p.err = os.Executable()
	if p.err == nil {
		p.info, _ = os.Stat(p.path) // without it, command finds the file replaced
	}
	return p
}

func (p program) command(ctx context.Context, launcher *proc.Launcher) (*exec.Cmd, error) {
	if p.err != nil {
		return nil, p.err
	}
	cmd := launcher.Command(ctx, proc.Job{Argv: []string{p.path, childFlag}, Dir: "/"})
	if runtime.GOOS == "linux" {
		cmd.Path = "/proc/self/exe"
	} else if p.isReplaced() {
		return nil, errors.New("the agent's executable has been replaced; the user must restart the agent")
	}
	cmd.Env = []string{}
	// It starts no process of its own, and has nothing to tidy.
	cmd.Cancel = func() error { return cmd.Process.Kill() }
	return cmd, nil
}

func (p program) isReplaced() bool {
	now, err := os.Stat(p.path)
	return err != nil || !os.SameFile(now, p.info) || !now.ModTime().Equal(p.info.ModTime())
}
