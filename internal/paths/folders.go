package paths

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// InstructionNames are the files that may hold a folder's instructions.
var InstructionNames = []string{"AGENTS.md", "CLAUDE.md", "CLAUDE.local.md"}

// Folders lists the folders that may hold a project's configuration: from the
// workspace down to the launch folder.
func (p Dirs) Folders() []string {
	folders := []string{p.Dir}
	for dir := p.Dir; dir != p.Workspace && Within(p.Workspace, dir); {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	slices.Reverse(folders)
	return folders
}

// MovedTo returns the place for the launch folder dir. Its workspace is the
// nearest folder at or above dir that has a .git, else dir. A repository of
// dotfiles in home does not count for the folders below it.
func (p Dirs) MovedTo(dir string) (Dirs, error) {
	p.Dir = Resolve(dir)
	if info, err := os.Stat(p.Dir); err != nil || !info.IsDir() {
		return p, fmt.Errorf("cannot work in %s: there is no such folder", p.Dir)
	}
	for p.Workspace = p.Dir; !p.InRepository(); p.Workspace = filepath.Dir(p.Workspace) {
		if p.Workspace == "/" {
			p.Workspace = p.Dir
			break
		}
	}
	if p.Workspace == p.Home {
		p.Workspace = p.Dir
	}
	return p, nil
}

// InRepository reports whether the workspace is a git root.
func (p Dirs) InRepository() bool {
	_, err := os.Lstat(filepath.Join(p.Workspace, ".git"))
	return err == nil
}

// IsFolder reports whether path is a folder, or a link to one.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
