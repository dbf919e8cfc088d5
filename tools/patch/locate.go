package patch

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
	"agentrc/internal/safewrite"
	"agentrc/tools"
	"agentrc/tools/files"
)

// patchPath is one path of a patch.
type patchPath struct {
	name  string // as the patch has it
	typed string // absolute
	real  string // where the change lands
}

// respell gives each path that does not exist the name of the file that looks the same. A
// file to delete must be named exactly, and so must two that the patch itself tells apart.
func respell(env *tools.Env, sections []*section) {
	named := map[string]bool{}
	for _, s := range sections {
		named[s.OldName], named[s.NewName] = true, true
	}
	for _, s := range sections {
		for _, name := range []*string{&s.OldName, &s.NewName} {
			if s.IsDelete || checkName(*name) != nil {
				continue
			}
			typed := filepath.Join(env.Workspace, *name)
			found, err := filepath.Rel(env.Workspace, files.Respell(env, typed))
			switch {
			case err != nil || found == filepath.Clean(*name):
			case named[found]:
				s.keepsNames = true
			default:
				*name = found
			}
		}
	}
}

// locate works out where each section lands. It reads links, but no file.
func locate(workspace string, sections []*section) error {
	// replaced holds the paths that are acted on themselves, even if they are links.
	replaced := map[string]bool{}
	var all []*patchPath
	for _, s := range sections {
		for _, side := range []struct {
			path   *patchPath
			name   string
			absent bool
		}{{&s.from, s.OldName, s.IsNew}, {&s.to, s.NewName, s.IsDelete}} {
			if side.absent {
				continue
			}
			if err := checkName(side.name); err != nil {
				return err
			}
			*side.path = patchPath{name: side.name, typed: filepath.Join(workspace, side.name)}
			all = append(all, side.path)
			if s.IsNew || s.IsDelete || s.OldName != s.NewName || s.was == safewrite.Link || s.becomes == safewrite.Link {
				replaced[side.path.typed] = true
			}
		}
	}
	root := paths.Resolve(workspace)
	for _, s := range all {
		// What the patch replaces is not followed: by the time it matters, it is gone or the patch is refused.
		top := s.typed
		for dir := filepath.Dir(top); len(dir) > len(workspace); dir = filepath.Dir(dir) {
			if replaced[dir] {
				top = dir
			}
		}
		s.real = filepath.Join(paths.Resolve(filepath.Dir(top)), filepath.Base(top), s.typed[len(top):])
		if !paths.Within(root, s.real) {
			return fmt.Errorf("%s leads out of the workspace through a link, which a patch may not", s.name)
		}
		if !replaced[top] {
			s.real = paths.Resolve(s.real)
		}
	}
	return nil
}

func checkName(name string) error {
	switch {
	case strings.Contains(name, "\x00"):
		return fmt.Errorf("the path %q holds a NUL byte", name)
	case filepath.IsAbs(name) || slices.Contains(strings.Split(name, "/"), ".."):
		return fmt.Errorf("%s: a patch's paths start at the workspace, and may not be absolute or hold \"..\"", name)
	case strings.HasSuffix(name, "/") || filepath.Clean(name) == ".":
		return fmt.Errorf("%q is not the path of a file", name)
	}
	return nil
}
