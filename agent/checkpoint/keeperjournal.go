package checkpoint

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentrc/internal/paths"
)

const (
	// touchedPrefix starts the names of the keeper's journals, in a session's folder.
	touchedPrefix  = "touched-"
	touchedVersion = 1
)

// keeperJournal notes each touched path before its call goes on, so that a kill
// loses none. The first line of a file is a touchedHeader, and the rest are touchedLines.
type keeperJournal struct {
	dir, workspace string
	file           *os.File
	waiting        []byte
	// unlogged are the files whose changes have not been taken, and read is set once those of earlier runs are among them.
	unlogged []string
	read     bool
}

type touchedHeader struct {
	Version   int    `json:"version"`
	Workspace string `json:"workspace"`
}

// touchedLine replaces the earlier lines about its path.
type touchedLine struct {
	Root string `json:"root"`
	// Change has an After only if Left is set.
	Change Change `json:"change"`
	Left   bool   `json:"left,omitempty"`
}

func (j *keeperJournal) add(path string, t *touched) {
	line := touchedLine{Root: t.root, Change: Change{Path: path, Before: t.before}, Left: t.left != nil}
	if line.Left {
		line.Change.After = *t.left
	}
	j.waiting = appendLine(j.waiting, line)
}

func appendLine[T touchedHeader | touchedLine](lines []byte, line T) []byte {
	encoded, _ := json.Marshal(line) // these types cannot fail
	return append(append(lines, encoded...), '\n')
}

// flush keeps what it could not write for the next time.
func (j *keeperJournal) flush() error {
	if len(j.waiting) == 0 {
		return nil
	}
	if j.file == nil {
		created, err := createIn(j.dir, fmt.Sprintf("%s%019d-", touchedPrefix, time.Now().UnixNano()))
		if err != nil {
			return err
		}
		j.file, j.unlogged = created, append(j.unlogged, created.Name())
		j.waiting = append(appendLine(nil, touchedHeader{touchedVersion, j.workspace}), j.waiting...)
	}
	n, err := j.file.Write(j.waiting)
	j.waiting = append(j.waiting[:0], j.waiting[n:]...)
	return err
}

// aliveSlack is for how long after a journal's last change its commands may have gone on writing.
const aliveSlack = 2*maxIdle + time.Second

// markAlive tells a later run that the files which are open were still being watched.
func (j *keeperJournal) markAlive() {
	if j.file != nil {
		_ = os.Chtimes(j.file.Name(), time.Time{}, time.Now()) // else undo leaves those files
	}
}

// rotate starts a new file, and returns what removes the old ones.
func (j *keeperJournal) rotate() (remove func()) {
	if j.file != nil {
		_ = j.file.Close()
	}
	old := j.unlogged
	j.file, j.waiting, j.unlogged = nil, nil, nil
	return func() {
		for _, path := range old {
			_ = os.Remove(path)
		}
	}
}

// open starts afresh, for the session whose folder is dir. What the last one has not logged stays in its journal.
func (k *Keeper) open(dir string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.stopStamper()
	k.journal.rotate()
	k.journal = keeperJournal{dir: dir, workspace: k.store.dirs.Workspace}
	k.touched, k.unstamped = map[string]*touched{}, map[string]*touched{}
	k.names, k.passing = map[string]map[uint64][]string{}, map[string]State{}
	k.growing = map[string]bool{}
	k.overtaken, k.missed, k.spent = nil, gaps{dirs: k.store.dirs}, 0
}

// recover takes up, once, what an earlier run of the session did not get to log.
func (k *Keeper) recover() {
	if k.journal.read {
		return
	}
	k.journal.read = true
	entries, _ := os.ReadDir(k.journal.dir) // a new session has no folder
	for _, entry := range entries {
		path := filepath.Join(k.journal.dir, entry.Name())
		if !strings.HasPrefix(entry.Name(), touchedPrefix) || slices.Contains(k.journal.unlogged, path) {
			continue
		}
		if err := k.recoverFrom(path); err != nil {
			k.missed.add(unread, path)
		} else {
			k.journal.unlogged = append(k.journal.unlogged, path)
		}
	}
}

func (k *Keeper) recoverFrom(path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	journal := read(paths.Resolve(path), -1)
	first, rest, _ := bytes.Cut(content, []byte("\n"))
	var header touchedHeader
	if json.Unmarshal(first, &header) == nil && header.Version > touchedVersion {
		return errors.ErrUnsupported
	}
	// Earlier files may have the path too, from an older state.
	inThisFile := map[string]bool{}
	move := paths.Move{From: header.Workspace, To: k.store.dirs.Workspace}
	for text := range bytes.Lines(rest) {
		var line touchedLine
		if json.Unmarshal(text, &line) != nil {
			break // it was cut short, so its call never went on
		}
		c, path := line.Change, move.Path(line.Change.Path)
		t := k.touched[path]
		switch {
		case t != nil && t.left != nil && t.before != c.Before:
			k.overtaken = append(k.overtaken, k.store.changeOfPath(k.store.newIgnores(), path, t, *t.left))
			fallthrough
		case t == nil || inThisFile[path] && t.before != c.Before:
			t = &touched{root: move.Path(line.Root), before: c.Before}
			k.touched[path], inThisFile[path] = t, true
		}
		t.left = nil
		if line.Left {
			t.left = &c.After
		}
	}
	// The commands ended with their agent, so what has changed since is someone else's.
	ended := time.Unix(journal.info.Mtim.Unix()).Add(aliveSlack)
	for path := range inThisFile {
		t, now := k.touched[path], read(path, -1)
		if t.left == nil && now.hasContent() && time.Unix(now.info.Ctim.Unix()).After(ended) {
			t.left = &replaced
		}
	}
	return nil
}
