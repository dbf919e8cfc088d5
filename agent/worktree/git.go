package worktree

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrc/internal/proc"
)

// maxOutput bounds what git may print, and so the size of a patch.
const maxOutput = 128 << 20

var (
	errTooLong = fmt.Errorf("it would be over %d MB; add what is generated to .gitignore", maxOutput>>20)
	errGit     = errors.New("git failed")
)

// git is a way to run git.
type git struct {
	launcher *proc.Launcher
	dir      string
	env      []string
	// configured lets the variables through that say where the user's configuration is.
	configured bool
}

func (g git) with(env ...string) git {
	g.env = slices.Concat(g.env, env)
	return g
}

func (g git) run(ctx context.Context, args ...string) (string, error) {
	return g.feed(ctx, "", args...)
}

// feed runs git on some input, with no hook, no monitor and no way to fetch.
func (g git) feed(ctx context.Context, input string, args ...string) (string, error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	out := &proc.Head{Limit: maxOutput, Overflow: stop}
	var complaint strings.Builder
	job := proc.Git(g.dir, append([]string{"-c", "core.hooksPath=/dev/null"}, args...)...)
	g = g.with(job.Env...)
	job.Argv, job.Env, job.Stdout, job.Stderr = append(g.unsetInherited(), job.Argv...), g.env, out, &complaint
	if input != "" {
		job.Stdin = strings.NewReader(input)
	}
	exit, err := g.launcher.Run(running, job)
	switch {
	case out.Cut():
		err = errTooLong
	case err == nil && exit.Code != 0:
		err = fmt.Errorf("%w with status %d: %s", errGit, exit.Code, strings.TrimSpace(complaint.String()))
	}
	return out.String(), err
}

// unsetInherited gives the words that go before git to keep out inherited variables,
// such as the GIT_DIR of an agent that a git hook started.
func (g git) unsetInherited() []string {
	var unset []string
	for _, entry := range g.launcher.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		kept := g.configured && strings.HasPrefix(name, "GIT_CONFIG_") ||
			slices.ContainsFunc(g.env, func(own string) bool { return strings.HasPrefix(own, name+"=") })
		if strings.HasPrefix(name, "GIT_") && !kept {
			unset = append(unset, "-u", name)
		}
	}
	if unset == nil {
		return nil
	}
	return append([]string{"env"}, unset...)
}

// split reads git's -z output, and join writes its input.
func split(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

func join(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return strings.Join(names, "\x00") + "\x00"
}
