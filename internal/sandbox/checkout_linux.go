package sandbox

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/proc"
	"agentrc/internal/text"
)

// checkCheckouts refuses a line in which git would have to change a guarded file. Git
// would change the others first, and could leave the user's work half moved.
// The mounts protect the file, not this check.
func (s *Sandbox) checkCheckouts(ctx context.Context, job proc.Job) error {
	if !strings.Contains(job.Line(), "git") {
		return nil
	}
	for _, checkout := range s.bounds().Checkouts(job.Line(), job.Dir) {
		paths, known := s.listed(ctx, checkout.Dir, checkout.Listings)
		if !known {
			paths, _ = s.listed(ctx, checkout.Dir, checkout.Guess)
		}
		if guarded := s.guardedAmong(paths); guarded != nil {
			return fmt.Errorf("not run: `%s` would have to change %s, which the sandbox guards, "+
				"and would stop halfway; run it again with unsandboxed = true, which asks the user",
				checkout.Name, text.List(guarded, maxNamed))
		}
	}
	return nil
}

// listed returns the paths that the listings print, and whether any of them worked.
func (s *Sandbox) listed(ctx context.Context, dir string, listings [][]string) (paths []string, known bool) {
	for _, args := range listings {
		names, worked := s.confinedGit(ctx, dir, args...)
		known = known || worked
		if !worked || names == "" {
			continue
		}
		top, _ := s.confinedGit(ctx, dir, "rev-parse", "--show-toplevel")
		for name := range strings.SplitSeq(strings.TrimSuffix(names, "\x00"), "\x00") {
			paths = append(paths, filepath.Join(strings.TrimSuffix(top, "\n"), name))
		}
	}
	return paths, known
}

// confinedGit returns what git prints. It runs in the sandbox,
// since comparing files starts filters, and must see the files as the command would.
func (s *Sandbox) confinedGit(ctx context.Context, dir string, args ...string) (output string, worked bool) {
	var out strings.Builder
	inst := &s.instances[writeRoots]
	job := proc.Job{Argv: append([]string{"git", "-C", dir}, args...), Dir: "/", Stdout: &out, Timeout: gitTimeout}
	exit, err := s.runIn(ctx, job, writeRoots)
	if exit.Note != "" {
		inst.mu.Lock()
		defer inst.mu.Unlock()
		inst.notes = append(inst.notes, exit.Note)
	}
	return out.String(), err == nil && exit.Code == 0
}

func (s *Sandbox) guardedAmong(paths []string) (shown []string) {
	inst := &s.instances[writeRoots]
	inst.mu.Lock()
	defer inst.mu.Unlock()
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if inst.surveyor != nil && inst.surveyor.Covers(path) {
			shown = append(shown, s.dirs.Show(path))
		}
	}
	return shown
}
