package patch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"agentrc/internal/fingerprint"
	"agentrc/internal/safewrite"
	"agentrc/tools"
	"agentrc/tools/files"
)

// maxHeld bounds the content that one patch reads and makes, since all of it is in memory.
const maxHeld = 1 << 30

// planner is the workspace as the sections so far would leave it.
type planner struct {
	env   *tools.Env
	files map[string]*file
	order []*file
	held  int
}

type file struct {
	safewrite.Change
	name  string
	stamp fingerprint.Stamp
	// displaced is what stood here when another file arrived. Git lists files
	// by name, so the section that takes it away may come later.
	displaced *safewrite.Entry
	// dropped is set once a section has deleted it without quoting it.
	dropped bool
}

// plan works out what the sections change.
func plan(env *tools.Env, sections []*section) ([]safewrite.Change, error) {
	d := planner{env: env, files: map[string]*file{}}
	for _, s := range sections {
		if err := d.apply(s); err != nil {
			return nil, fmt.Errorf("%s: %w", cmp.Or(s.from, s.to).name, err)
		}
		if d.held > maxHeld {
			return nil, fmt.Errorf("the patch's files are over %d MB in all; apply it in parts", maxHeld>>20)
		}
	}
	var changes []safewrite.Change
	for _, f := range d.order {
		if f.displaced != nil {
			return nil, fmt.Errorf("%s: %w", f.name, errExists)
		}
		changes = append(changes, f.Change)
	}
	return changes, nil
}

var errExists = errors.New("the patch creates it, but it already exists; read it, and then update or delete it")

func (d *planner) open(at patchPath) (*file, error) {
	if f := d.files[at.real]; f != nil {
		return f, nil
	}
	entry, stamp, err := files.Load(d.env, at.real)
	f := &file{Change: safewrite.Change{Path: at.real, Before: entry, After: entry}, name: at.name, stamp: stamp}
	d.files[at.real] = f
	d.order = append(d.order, f)
	d.held += len(entry.Content)
	return f, err
}

func (d *planner) apply(s *section) error {
	entry, err := d.source(s)
	if err != nil {
		return err
	}
	before := entry.Content
	entry.Content, err = s.rewrite(entry)
	if err == nil && !s.IsBinary && !s.IsDelete {
		err = files.CheckText(s.main().real, before, entry.Content)
	}
	if err != nil {
		return err
	}
	s.remark = files.IndentNote(string(before), string(entry.Content))
	d.held += len(entry.Content)
	entry.Kind = cmp.Or(s.becomes, entry.Kind)
	switch {
	case s.IsDelete && len(entry.Content) > 0:
		return errors.New("the patch deletes it, but it holds more than the patch removes")
	case s.IsDelete:
		return nil
	case entry.Kind == safewrite.Link && (len(entry.Content) == 0 || bytes.IndexByte(entry.Content, 0) >= 0):
		return errors.New("a link's target cannot be empty or hold a NUL byte")
	}
	f, err := d.open(s.to)
	if err != nil {
		return err
	}
	if standing := f.After; standing.Kind.IsLeaf() && (s.IsNew || s.OldName != s.NewName) {
		if f.displaced != nil {
			return errExists
		}
		f.displaced = &standing
	}
	f.After = entry
	if s.moves() {
		f.MovedFrom = s.from.real
	}
	return nil
}

// source gives what the section starts from, and takes that away if it is moved or deleted.
func (d *planner) source(s *section) (safewrite.Entry, error) {
	f, err := d.open(cmp.Or(s.from, s.to))
	if err == nil && f.After.Kind == safewrite.Absent && !s.keepsNames {
		err = files.LookAlikeError(d.env, f.Path)
	}
	if err != nil {
		return safewrite.Entry{}, err
	}
	// These quote nothing of the file, so no mismatch would show that someone else has changed it.
	blind := s.enveloped && (s.IsNew || s.IsDelete) && f.After.Kind.IsFile() && f.Before.Kind.IsFile()
	if s.IsNew {
		return d.newFile(s, f, blind)
	}
	if blind && d.env.Seen.Outdated(f.Path, f.stamp) {
		return safewrite.Entry{}, tools.ErrChanged
	}
	f.dropped = f.dropped || blind
	entry := f.After
	leaves := s.IsDelete || s.moves()
	switch {
	case s.IsCopy && f.Before.Kind.IsLeaf():
		entry = f.Before // git copies a file as it was before the patch
	case leaves && f.displaced != nil:
		entry, f.displaced = *f.displaced, nil
	case leaves:
		f.After = safewrite.Entry{}
	}
	linkMismatch := s.was != safewrite.Absent && (s.was == safewrite.Link) != (entry.Kind == safewrite.Link)
	switch {
	case entry.Kind == safewrite.Absent && s.enveloped:
		err = errors.New("it does not exist")
	case entry.Kind == safewrite.Absent:
		err = errors.New("it does not exist; a patch's paths start at the workspace")
	case entry.Kind == safewrite.Folder, linkMismatch:
		err = fmt.Errorf("it is %v, where the patch expects %v", entry.Kind, cmp.Or(s.was, safewrite.Regular))
	}
	return entry, err
}

// newFile gives what a section that adds a file starts from. Models rewrite a file
// by adding it, with or without deleting it first, and either way must have seen it.
func (d *planner) newFile(s *section, f *file, stands bool) (safewrite.Entry, error) {
	fresh := safewrite.Entry{Kind: safewrite.Regular}
	switch {
	case !s.enveloped || !f.Before.Kind.IsFile():
		return fresh, nil
	case stands && d.env.Seen.Exempt && len(f.After.Content) > 0:
		return fresh, nil // a script may pass on a patch that it did not write
	case stands || f.dropped:
		if err := files.CheckSeen(d.env, f.Path, f.stamp, f.Before.Content); err != nil {
			return safewrite.Entry{}, err
		}
	}
	if !stands && f.After.Kind != safewrite.Absent {
		return fresh, nil
	}
	f.After = safewrite.Entry{}
	return f.Before, nil
}
