package files

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"agentrc/internal/fingerprint"
	"agentrc/internal/paths"
	"agentrc/internal/safewrite"
	"agentrc/permissions"
	"agentrc/tools"
)

// Extras returns delete_file and stat_file.
func Extras() []tools.Tool {
	return []tools.Tool{
		tools.New(tools.Spec{
			Name:        tools.DeleteTool,
			Kind:        tools.KindDelete,
			Description: "Delete one file, link or empty folder.",
			Aliases:     deleteAliases,
			Adapt:       adaptPath,
		}, prepareDelete),
		statTool(),
	}
}

// deletion is one call of delete_file.
type deletion struct {
	target Target
	// entry is the target with all links resolved but the last, which goes itself.
	entry string
	// lost is what stood there when the call first looked.
	lost *safewrite.Entry
}

func prepareDelete(env *tools.Env, args pathArgs) (tools.Action, error) {
	// A second try at deleting a file must not take one that looks like it.
	target, err := exactTarget(env, args.Path)
	if err != nil {
		return tools.Action{}, err
	}
	entry := filepath.Join(paths.Resolve(filepath.Dir(target.Path)), filepath.Base(target.Path))
	call := &deletion{target: target, entry: entry}
	paths := []string{target.Path}
	// A link in a linked folder has a third path, besides the one given and its target. Rules may name it.
	if call.entry != target.Path && call.entry != target.Real {
		paths = append(paths, call.entry)
	}
	return tools.Action{
		Effects: permissions.Effects{Reads: paths, Writes: paths},
		Subject: target.Name,
		// The policy has not been applied yet, so an error may suggest no other file's name.
		Preview: func() (string, error) { return call.preview(func(string) bool { return true }) },
		Run:     call.run,
	}, nil
}

func (d *deletion) preview(hidden func(string) bool) (string, error) {
	if d.lost == nil {
		info, err := safewrite.Lstat(d.entry)
		switch {
		case err != nil:
			return "", err
		case info == nil:
			return "", d.target.missing(hidden)
		}
		if err := d.check(info); err != nil {
			return "", err
		}
		lost, err := safewrite.Load(d.entry)
		if err != nil {
			return "", err
		}
		d.lost = &lost
	}
	shown := shownChange{oldName: (&Several{Env: d.target.env}).name(d.target.Path), before: *d.lost}
	switch d.lost.Kind {
	case safewrite.Link:
		return shown.diff() + "[only the link goes, not what it leads to]\n", nil
	case safewrite.Folder:
		return shown.diff() + "[an empty folder]\n", nil
	}
	return shown.diff(), nil
}

func (d *deletion) check(info fs.FileInfo) error {
	name := d.target.Name
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		return nil
	case info.IsDir() && paths.Within(d.entry, d.target.env.Dir):
		return fmt.Errorf("%s is not deleted, since the agent works in it", name)
	case info.IsDir():
		entries, err := os.ReadDir(d.entry)
		if len(entries) > 0 {
			return fmt.Errorf("%s is a folder with content, so nothing was deleted; "+
				"delete its files one by one, or use a command", name)
		}
		return err
	case info.Size() > safewrite.MaxSize:
		return fmt.Errorf("%s is over %d MB, so it was not deleted; use a command such as rm", name, safewrite.MaxSize>>20)
	case HasUnsaved(d.target.env, d.entry):
		return fmt.Errorf("%s has unsaved changes in the editor, so it was not deleted; ask the user", name)
	case d.target.env.Seen.Outdated(d.entry, fingerprint.StampOf(info)):
		return fmt.Errorf("%s has changed since you last read it, so it was not deleted; read it again first", name)
	}
	return safewrite.CheckWritable(d.target.Path, info)
}

func (d *deletion) run(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
	diff, err := d.preview(execCtx.Hidden)
	if err != nil {
		return tools.Result{}, err
	}
	if _, err := d.target.stat(); err != nil && paths.Resolve(d.target.Path) != d.target.Real {
		return tools.Result{}, err
	}
	result := tools.Result{Text: fmt.Sprintf("Deleted %s.", d.target.Name), Diff: boundDiff(diff)}
	if d.lost.Kind == safewrite.Folder {
		if err := syscall.Rmdir(d.entry); err != nil {
			return tools.Result{}, fmt.Errorf("cannot delete %s: %w", d.target.Name, err)
		}
		return result, nil
	}
	if d.lost.Kind == safewrite.Link {
		result.Text = fmt.Sprintf("Deleted the link %s, but not what it led to.", d.target.Name)
	}
	_, err = writeAll(ctx, d.target.env, execCtx, []safewrite.Change{{Path: d.entry, Before: *d.lost}})
	return result, err
}
