package sandbox

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentrc/internal/paths"
	"agentrc/internal/proc"
)

const gitTimeout = 10 * time.Second

// loaderVariables make a program load code from the folders that they name, which a confined
// command may be able to write.
var loaderVariables = []string{"LD_LIBRARY_PATH", "LD_PRELOAD", "LD_AUDIT", "GCONV_PATH"}

// locate finds a program that runs outside the sandbox, and so must not be one that a confined
// command could have written.
func (s *Sandbox) locate(program string) (string, error) {
	for dir := range proc.FoldersWith(s.getenv("PATH"), program) {
		path := filepath.Join(paths.Resolve(dir), program)
		end, links := paths.Trace(path)
		writable := func(step string) bool { return paths.WithinAny(s.roots(), step) }
		if !slices.ContainsFunc(append(links, end), writable) {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not on PATH", program)
}

// withoutLoaderPaths blanks the loader's variables for a program that starts outside the sandbox,
// and returns what they were.
func (s *Sandbox) withoutLoaderPaths(job *proc.Job) (withheld []string) {
	for _, entry := range append(s.launcher.Environ(), job.Env...) {
		if name, _, _ := strings.Cut(entry, "="); slices.Contains(loaderVariables, name) {
			withheld, job.Env = append(withheld, entry), append(job.Env, name+"=")
		}
	}
	return withheld
}

// git runs a git command that starts no other program, whatever the repository's configuration says.
func (s *Sandbox) git(dir, input string, args ...string) string {
	program, err := s.locate("git")
	if err != nil {
		return ""
	}
	var out strings.Builder
	job := proc.Git(dir, args...)
	job.Argv[0], job.Stdin, job.Stdout, job.Timeout = program, strings.NewReader(input), &out, gitTimeout
	s.withoutLoaderPaths(&job)
	if exit, err := s.launcher.Run(context.Background(), job); err != nil || exit.Code != 0 {
		return ""
	}
	return out.String()
}
