package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"agentrc/internal/safewrite"
	"agentrc/tools"
)

// reformattedNote follows the name of a file that the editor did not save as it was given.
const reformattedNote = " was changed further by the editor, as by its formatter; read it again before relying on it."

// commit is one call's changes on their way to the files.
type commit struct {
	env     *tools.Env
	execCtx tools.ExecContext
	// written are the changes that the editor has taken.
	written []bufferChange
	// reformatted has the paths to which it then did more.
	reformatted map[string]bool
}

// bufferChange is a change that goes through the editor.
type bufferChange struct {
	safewrite.Change
	unsaved bool
}

// writeAll makes every change or none, through the editor where that has the file.
func writeAll(
	ctx context.Context, env *tools.Env, execCtx tools.ExecContext, changes []safewrite.Change,
) (reformatted map[string]bool, _ error) {
	c := commit{env: env, execCtx: execCtx, reformatted: map[string]bool{}}
	inEditor, onDisk, err := c.route(changes)
	if err != nil {
		return nil, fmt.Errorf("nothing was written: %w", err)
	}
	// The editor goes first, since only its part can be taken back afterwards.
	for _, change := range inEditor {
		if err := c.write(ctx, change); err != nil {
			return nil, c.rollBack(ctx, fmt.Errorf("%s was not changed: %w", env.Show(change.Path), err))
		}
	}
	if len(onDisk) > 0 {
		if err := safewrite.All(ctx, execCtx.Journal, onDisk); err != nil {
			return nil, c.rollBack(ctx, err)
		}
	}
	return c.reformatted, nil
}

// route sorts the changes by their way, and refuses one that would lose what the user has typed.
func (c *commit) route(changes []safewrite.Change) (inEditor []bufferChange, onDisk []safewrite.Change, _ error) {
	if c.env.Editor == nil {
		return nil, changes, nil
	}
	for _, change := range changes {
		info, err := os.Lstat(change.Path)
		if err != nil || !change.Before.Kind.IsFile() {
			onDisk = append(onDisk, change)
			continue
		}
		now, err := bufferAt(c.env, change.Path, info)
		if err != nil {
			return nil, nil, err
		}
		_, suits := bufferText(change.After.Content)
		suits = suits && change.After.Kind.IsFile()
		name, unsaved := c.env.Show(change.Path), now.state.HasUnsaved()
		isCurrent := bytes.Equal(now.raw, change.Before.Content)
		switch {
		case unsaved && change.Before.Equal(change.After):
		case now.state == tools.Diverged:
			return nil, nil, fmt.Errorf("%s has unsaved changes in the editor, and has changed on the disk too; "+
				"ask the user to save or reload it", name)
		case unsaved && (!suits || !isCurrent):
			return nil, nil, fmt.Errorf("%s has unsaved changes in the editor, which this call would lose; "+
				"read it and use edit_file, or ask the user to save it", name)
		case now.state == tools.NoBuffer, !suits, !isCurrent, change.Before.Equal(change.After):
			onDisk = append(onDisk, change) // which is refused if the file has changed
		default:
			if err := safewrite.CheckWritable(change.Path, info); err != nil {
				return nil, nil, err
			}
			inEditor = append(inEditor, bufferChange{change, unsaved})
		}
	}
	return inEditor, onDisk, nil
}

func (c *commit) write(ctx context.Context, change bufferChange) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	held, err := c.give(change.Path, change.After)
	if err != nil {
		return err
	}
	c.written = append(c.written, change)
	c.reformatted[change.Path] = !held.Equal(change.After)
	if change.unsaved && c.execCtx.UndoTo != nil {
		if err := c.execCtx.UndoTo(change.Path, change.Before.Content); err != nil {
			return err
		}
	}
	return c.save(ctx, change.Path, held)
}

// give hands a file's new text to the editor, and returns the file as the editor then has it.
func (c *commit) give(path string, entry safewrite.Entry) (safewrite.Entry, error) {
	text, err := c.env.Editor.Write(path, string(Sniff(entry.Content).text(entry.Content)))
	if err == nil {
		entry.Content = withText(entry.Content, text)
	}
	return entry, err
}

// save sees to it that the disk has these very bytes. An editor may leave a buffer
// unsaved, or save it with another encoding or other line ends.
func (c *commit) save(ctx context.Context, path string, entry safewrite.Entry) error {
	now, err := safewrite.Load(path)
	if err != nil || now.Equal(entry) {
		return err
	}
	change := safewrite.Change{Path: path, Before: now, After: entry}
	return safewrite.All(context.WithoutCancel(ctx), c.execCtx.Journal, []safewrite.Change{change})
}

func (c *commit) rollBack(ctx context.Context, cause error) error {
	var failures error
	for _, change := range c.written {
		held, err := c.give(change.Path, change.Before)
		if err == nil {
			err = c.save(ctx, change.Path, held)
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", c.env.Show(change.Path), err))
		}
	}
	if failures != nil {
		// The cause is not wrapped, or an interruption would hide this message.
		return fmt.Errorf("%s; and not all could be put back: %w", cause.Error(), failures)
	}
	return cause
}
