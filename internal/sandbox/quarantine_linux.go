package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"agentrc/internal/proc"
	"agentrc/internal/sandbox/survey"
	"agentrc/internal/text"
)

const (
	// maxRounds bounds the search through unreadable folders that lie one inside another.
	maxRounds = 64
	maxNamed  = 10
)

// What the model is told.
const (
	movedNote = "The sandbox took back %s: a command in it may not create protected paths, " +
		"the agent's configuration, or git's hooks and settings. What was there is kept in %s; tell the user. " +
		"If git tracks it, do not commit its deletion: run `git restore` on it with unsandboxed = true."
	notMovedNote = "%s must not be created from the sandbox, and could not be taken back (%v); tell the user."
	reopenedNote = "The sandbox made %s readable again, as it must see what folders hold."
)

// quarantine undoes what no mount can prevent: the creation of something that
// must stay unchanged. It may be the user's own work, so it is moved, never deleted.
func (s *Sandbox) quarantine(inst *instance, commandRan bool) {
	if !inst.ns.writable {
		return
	}
	keep := filepath.Join(s.dirs.StateDir(), "taken-back", time.Now().Format("2006-01-02T15.04.05.000000"))
	var moved, reopened []string
	for again, round := true, 0; again && round < maxRounds; round++ {
		intrusions, err := inst.surveyor.Intrusions(commandRan, inst.ns.authorship.of)
		if err != nil {
			inst.notes = append(inst.notes, "The sandbox could not check what the command created: "+err.Error()+".")
		}
		again = false
		for _, intrusion := range intrusions {
			if _, readOnly, _ := inst.ns.inspect(intrusion.Path); readOnly {
				continue // an earlier guard still holds, so no command made it
			}
			shown := s.dirs.Show(intrusion.Path)
			if intrusion.Unlistable {
				if err := reopen(intrusion.Path); err == nil {
					reopened = append(reopened, shown)
					again = true
				}
				continue
			}
			err := s.moveAway(intrusion, keep)
			if err == nil {
				moved = append(moved, shown)
			} else if !errors.Is(err, os.ErrNotExist) {
				inst.notes = append(inst.notes, fmt.Sprintf(notMovedNote, shown, err))
			}
		}
	}
	if reopened != nil {
		inst.notes = append(inst.notes, fmt.Sprintf(reopenedNote, text.List(reopened, maxNamed)))
	}
	if moved != nil {
		inst.notes = append(inst.notes, fmt.Sprintf(movedNote, text.List(moved, maxNamed), s.dirs.Show(keep)))
	}
}

// openFolder follows no link, so that no command can steer what the agent does outside the sandbox.
func openFolder(path string) (*os.File, error) {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_DIRECTORY | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	return file(unix.Openat2(unix.AT_FDCWD, path, &how))
}

// reopen gives a folder's owner every right to it.
func reopen(path string) error {
	dir, err := openFolder(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	info, err := dir.Stat()
	if err != nil {
		return err
	}
	return os.Chmod(fdPath(dir), info.Mode()|0o700)
}

func (s *Sandbox) moveAway(intrusion survey.Intrusion, keep string) error {
	parent, err := openFolder(filepath.Dir(intrusion.Path))
	if err != nil {
		return err
	}
	defer parent.Close()
	from, to := fdPath(parent)+"/"+filepath.Base(intrusion.Path), filepath.Join(keep, intrusion.Path)
	if _, err := os.Lstat(from); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	// If these were needed and fail, mv says so.
	_ = reopen(filepath.Dir(intrusion.Path))
	_ = reopen(intrusion.Path)
	var complaint strings.Builder
	// The data folder may be on another file system.
	job := proc.Job{Argv: []string{s.programs.mv, "--", from, to}, Dir: "/", Stderr: &complaint}
	s.withoutLoaderPaths(&job)
	exit, err := s.launcher.Run(context.Background(), job)
	if err == nil && exit.Code != 0 {
		err = errors.New(strings.TrimSpace(complaint.String()))
	}
	return err
}
