package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/pathglob"
	"agentrc/internal/paths"
	"agentrc/internal/safewrite"
	"agentrc/lua/vm"
)

// maxFile is the largest file that fs.read takes.
const maxFile = 256 << 20

// onPath runs work on the absolute form of name, with the lock released.
func (h host) onPath(c call, name string, work func(absolute string) error) {
	absolute := h.abs(c, name)
	var err error
	h.Unlocked(func() { err = work(absolute) })
	vm.CheckContext(c.LState)
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == absolute {
		err = failed.Err
	}
	if err != nil {
		c.fail("%s: %v", name, err)
	}
}

func (h host) read(c call) lua.LValue {
	var content []byte
	h.onPath(c, c.nonEmpty("the path", c.Get(1)), func(absolute string) error {
		info, err := os.Stat(absolute)
		switch {
		case err != nil:
			return err
		case info.IsDir():
			return errors.New("it is a folder; list it with fs.glob")
		case !info.Mode().IsRegular():
			return errors.New("it is not a regular file; read it with io.open")
		case info.Size() > maxFile:
			return fmt.Errorf("it is larger than %d MB; read it with io.lines", maxFile>>20)
		}
		content, err = os.ReadFile(absolute)
		return err
	})
	return lua.LString(content)
}

func (h host) write(c call) lua.LValue {
	name, content := c.nonEmpty("the path", c.Get(1)), c.text("the content", c.Get(2))
	if !vm.SkipInDryRun(c.LState, "write "+name) {
		h.onPath(c, name, func(absolute string) error { return safewrite.File(absolute, []byte(content)) })
	}
	return nil
}

func (h host) exists(c call) lua.LValue {
	name, found := c.text("the path", c.Get(1)), false
	if name != "" {
		h.onPath(c, name, func(absolute string) error {
			_, err := os.Stat(absolute)
			found = err == nil
			if paths.IsAbsent(err) {
				return nil
			}
			return err
		})
	}
	return lua.LBool(found)
}

func (h host) glob(c call) lua.LValue {
	text := c.nonEmpty("the pattern", c.Get(1))
	// The literal folders in front may be absolute, links, ~ or "..", which a walk would not reach.
	literal := strings.TrimRight(text, "/")
	if special := strings.IndexAny(text, `*?[{\`); special >= 0 {
		literal = text[:special]
	}
	start, _ := path.Split(literal)
	pattern, err := pathglob.Compile(text[len(start):])
	c.check(err)

	w := walk{ctx: c.Context(), pattern: pattern, foldersOnly: strings.HasSuffix(text, "/")}
	h.onPath(c, start+".", func(absolute string) error {
		w.root = absolute
		if err := w.visit(""); !paths.IsAbsent(err) {
			return err
		}
		return nil
	})
	slices.Sort(w.found)
	list := newArray(c.LState, len(w.found))
	for i, name := range w.found {
		list.RawSetInt(i+1, lua.LString(start+name))
	}
	return list
}

// walk collects the paths below root that match. It follows no links, and
// enters .git only if root is already inside it.
type walk struct {
	ctx         context.Context
	root        string
	pattern     *pathglob.Pattern
	foldersOnly bool
	found       []string
}

func (w *walk) visit(dir string) error {
	entries, err := os.ReadDir(path.Join(w.root, dir))
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if w.pattern.Match(name) && (entry.IsDir() || !w.foldersOnly) {
			w.found = append(w.found, name)
		}
		if entry.IsDir() && entry.Name() != ".git" && w.ctx.Err() == nil && w.pattern.CouldMatchBelow(name) {
			_ = w.visit(name) // like a shell, pass over a folder that cannot be read
		}
	}
	return err
}
