package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"sync"

	"agentrc/internal/fingerprint"
	"agentrc/internal/paths"
	"agentrc/internal/safewrite"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/files"
)

// steps gives the edit in its newer form.
func (e workspaceEdit) steps() []documentChange {
	steps := e.DocumentChanges
	if len(steps) == 0 {
		for _, file := range slices.Sorted(maps.Keys(e.Changes)) {
			steps = append(steps, documentChange{Document: textDocument{URI: file}, Edits: e.Changes[file]})
		}
	}
	isEmpty := func(step documentChange) bool { return step.Kind == "" && len(step.Edits) == 0 }
	return slices.DeleteFunc(slices.Clone(steps), isEmpty)
}

func (e workspaceEdit) uris() (uris []uri) {
	for _, step := range e.steps() {
		uris = append(uris, step.Document.URI, step.URI, step.OldURI, step.NewURI)
	}
	return slices.DeleteFunc(uris, func(file uri) bool { return file == "" })
}

// propose hands a server's edit to the gate, as the way in which the call goes on. note ends its result.
func (v *visit) propose(edit workspaceEdit, note string, lock *sync.Mutex) (tools.Result, error) {
	plan := &plan{env: v.env, steps: edit.steps(), paths: map[uri]string{}, known: snapshot{}}
	for _, file := range edit.uris() {
		path := file.path()
		switch {
		case path != "" && v.hides(path):
			return tools.Result{}, errors.New("nothing was written: that would change a file that you may not read")
		case path == "" || !paths.Within(v.root, path):
			return tools.Result{}, fmt.Errorf("nothing was written: that would change %s, "+
				"which is outside the workspace", excerpt(cmp.Or(path, string(file))))
		}
		plan.paths[file], plan.known[path] = path, cmp.Or(v.disk[path], fingerprint.At(path))
	}
	paths := slices.Sorted(maps.Keys(plan.known))
	subject := fmt.Sprintf("%d files", len(paths))
	if len(paths) == 1 {
		subject = v.env.Show(paths[0])
	}
	change := &files.Several{Env: v.env, Plan: plan.changes, Lock: lock}
	return tools.Result{Next: &tools.Action{
		Effects: permissions.Effects{Reads: paths, Writes: paths},
		Subject: subject,
		Preview: change.Preview,
		Edits:   change.Edits,
		Run: func(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
			result, err := change.Run(ctx, execCtx)
			result.Text += note
			return result, err
		},
	}}, nil
}

// plan turns the steps of an edit into one change for each file.
type plan struct {
	env   *tools.Env
	steps []documentChange
	paths map[uri]string
	// known has the files as the server knew them.
	known snapshot
	files map[string]*safewrite.Change
}

func (p *plan) changes() (changes []safewrite.Change, _ error) {
	paths := slices.Sorted(maps.Keys(p.known))
	p.files = map[string]*safewrite.Change{}
	for _, path := range paths {
		entry, err := safewrite.Load(path)
		switch {
		case err != nil:
			return nil, err
		case entry.Kind == safewrite.Folder:
			return nil, fmt.Errorf("the server would move or delete the folder %s; do that with a command", p.env.Show(path))
		case fingerprint.At(path) != p.known[path]:
			return nil, fmt.Errorf("%s has just changed; make the call again", p.env.Show(path))
		}
		p.files[path] = &safewrite.Change{Path: path, Before: entry, After: entry}
	}
	edited := map[string]documentChange{}
	for _, step := range p.steps {
		path := p.paths[cmp.Or(step.Document.URI, step.URI, step.OldURI)]
		if path == "" {
			return nil, errors.New("the server's edit names no file")
		}
		// Paths are resolved, so the step would fall on what the link leads to.
		if _, err := os.Readlink(cmp.Or(step.URI, step.OldURI).named()); err == nil {
			return nil, fmt.Errorf("the server would move or delete a link to %s; do that with a command", p.env.Show(path))
		}
		// A link makes one file look like two, each of which gets the edits.
		if earlier, again := edited[path]; again && step.Kind == "" && earlier.Document.URI != step.Document.URI {
			if !reflect.DeepEqual(earlier.Edits, step.Edits) {
				return nil, fmt.Errorf("the server would change %s in two ways, under two names", p.env.Show(path))
			}
			continue
		}
		if step.Kind == "" {
			edited[path] = step
		}
		if err := p.take(step, p.files[path]); err != nil {
			return nil, fmt.Errorf("%s: %w", p.env.Show(path), err)
		}
	}
	for _, path := range paths {
		changes = append(changes, *p.files[path])
	}
	return changes, nil
}

func (p *plan) take(step documentChange, file *safewrite.Change) error {
	exists := file.After.Kind != safewrite.Absent
	destination := p.files[p.paths[step.NewURI]]
	switch {
	case step.Kind == "":
		return edit(file, step.Edits)
	case step.Kind == "create":
		_, err := put(file, safewrite.Entry{Kind: safewrite.Regular}, step)
		return err
	case step.Kind == "delete" && (exists || step.Options.IgnoreIfNotExists):
		file.After = safewrite.Entry{}
	case !exists:
		return errors.New("it does not exist")
	case step.Kind != "rename" || destination == nil || destination == file:
		return fmt.Errorf("the server asks for a step (%s) that cannot be taken", excerpt(step.Kind))
	default:
		moved, err := put(destination, file.After, step)
		if moved {
			file.After, destination.MovedFrom = safewrite.Entry{}, file.Path
		}
		return err
	}
	return nil
}

func put(file *safewrite.Change, entry safewrite.Entry, step documentChange) (done bool, _ error) {
	switch {
	case file.After.Kind == safewrite.Absent || step.Options.Overwrite:
		file.After = entry
		return true, nil
	case step.Options.IgnoreIfExists:
		return false, nil
	}
	return false, fmt.Errorf("the server would overwrite %s", file.Path)
}

func edit(file *safewrite.Change, edits []textEdit) error {
	// Some servers make a file by editing it.
	if file.Before.Kind == safewrite.Absent && file.After.Kind == safewrite.Absent {
		file.After.Kind = safewrite.Regular
	}
	document, err := files.NewDocument(file.Path, file.After)
	if err != nil {
		return err
	}
	text := newSource(document)
	var ranges []files.Edit
	for _, edit := range edits {
		start, end := text.offset(edit.Range.Start), text.offset(edit.Range.End)
		if start >= 0 && start < end && hasOddBreaks(text.Text[start:end]) {
			return fmt.Errorf("line %d has a lone CR or a Unicode line separator, which the edit would lose",
				edit.Range.Start.Line+1)
		}
		ranges = append(ranges, files.Edit{Start: start, End: end, New: edit.NewText})
	}
	change, err := document.Edited(ranges)
	file.After = change.After
	return err
}
