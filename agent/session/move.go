package session

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"agentrc/agent/checkpoint"
	"agentrc/agent/event"
	"agentrc/internal/fingerprint"
	"agentrc/internal/paths"
	"agentrc/internal/statefile"
	"agentrc/tools"
)

// Move files a session under the workspace of dirs, to which its own has moved. It replaces
// the log, at one stroke, by one with the new paths. It returns ErrBusy if another process holds it.
func (s Store) Move(id string, dirs paths.Dirs) error {
	path := paths.Resolve(s.path(id))
	file, _, err := openLocked(path, os.O_RDWR)
	if err != nil {
		return err
	}
	defer func() { _ = unlockAndClose(file) }()
	start := s.Describe(id).Start
	if start.Version > FormatVersion {
		return statefile.NewerError(path, start.Version, FormatVersion)
	}
	next, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o600))
	if err != nil {
		return err
	}
	defer func() { _ = next.Cleanup() }()
	if err := copyMoved(next, file, moveTo(dirs, start)); err != nil {
		return err
	}
	if err := next.CloseAtomicallyReplace(); err != nil {
		return err
	}
	log, old := s.log(id, dirs), dirs
	old.Workspace = start.Workspace
	_ = os.Rename(log.TempDir(old), log.TempDir(dirs)) // most sessions have none
	return nil
}

// copyMoved copies a log with its paths moved. A line that cannot be read stays as it is.
func copyMoved(to io.Writer, from io.Reader, move paths.Move) error {
	out, lines := bufio.NewWriter(to), scanLines(from)
	for lines.Scan() {
		ev, err := decodeLine(lines.Bytes())
		if err == nil {
			err = encode(out, ev, moved(ev.Data.(event.Record), move))
		} else {
			_, err = out.WriteString(lines.Text() + "\n")
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(lines.Err(), out.Flush())
}

// moved returns a record with the paths that the agent acts on moved. What the model was told stays as it is.
func moved(record event.Record, move paths.Move) event.Record {
	if move.From == move.To {
		return record
	}
	switch r := record.(type) {
	case event.Start:
		r.Workspace, r.Dir, r.Identity = move.To, move.Path(r.Dir), fingerprint.IdentityOf(move.To)
		return r
	case event.Prompt:
		r.Views = movedViews(r.Views, move)
		return r
	case event.CallStart:
		r.Saved = checkpoint.Moved(r.Saved, move)
		return r
	case event.CallEnd:
		return movedEnd(r, move)
	case event.Undone:
		r.Changes = checkpoint.Moved(r.Changes, move)
		return r
	case event.Redone:
		r.Changes = checkpoint.Moved(r.Changes, move)
		return r
	case event.Changed:
		r.Changes = checkpoint.Moved(r.Changes, move)
		return r
	case event.Reverted:
		r.Changes = checkpoint.Moved(r.Changes, move)
		return r
	default:
		return record
	}
}

func movedEnd(end event.CallEnd, move paths.Move) event.CallEnd {
	var writes []string
	for _, path := range end.Writes {
		writes = append(writes, move.Path(path))
	}
	stamps := map[string]fingerprint.Stamp{}
	for path, stamp := range end.Result.Stamps {
		stamps[move.Path(path)] = stamp
	}
	if end.Judged != nil && end.Judged.Dir != "" {
		judged := *end.Judged
		judged.Dir = move.Path(judged.Dir)
		end.Judged = &judged
	}
	end.Writes, end.Changes = writes, checkpoint.Moved(end.Changes, move)
	end.Result.Stamps, end.Result.Views = stamps, movedViews(end.Result.Views, move)
	return end
}

func movedViews(views []tools.View, move paths.Move) (moved []tools.View) {
	for _, view := range views {
		view.Path = move.Path(view.Path)
		if view.EditOf != nil {
			view.EditOf = &tools.View{Path: move.Path(view.EditOf.Path), Stamp: view.EditOf.Stamp}
		}
		moved = append(moved, view)
	}
	return moved
}
