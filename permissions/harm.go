package permissions

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
	"agentrc/permissions/shell"
)

// destructive starts the reason for asking about a destructive command.
const destructive = "destructive: "

var (
	systemDirs = []string{
		"/etc", "/usr", "/bin", "/sbin", "/lib", "/lib64", "/boot", "/var", "/opt", "/srv", "/dev", "/sys", "/proc",
		"/private/etc", "/private/var", "/system", "/library", "/applications",
	}
	// scratchDirs lie within system folders, but are there for anyone to write.
	scratchDirs  = []string{"/var/tmp", "/var/folders", "/private/var/tmp", "/private/var/folders", "/dev/shm"}
	startupFiles = []string{".bashrc", ".bash_profile", ".zshrc", ".zshenv", ".zprofile", ".profile"}
)

// harm says what is destructive about a command's change to a spot, if anything is.
func (g *geography) harm(s spot, p shell.Path) string {
	for _, folded := range s.folded {
		if harm := g.harmAt(folded, p); harm != "" {
			return harm
		}
	}
	return ""
}

func (g *geography) harmAt(path string, p shell.Path) string {
	dir, name := filepath.Dir(path), filepath.Base(path)
	if p.Access == shell.RemoveTree {
		// To remove all that is in a folder is as bad as to remove it.
		if p.Word.Glob != "" && slices.Contains([]string{"*", "**", ".*"}, name) {
			path = dir
		}
		if what := g.vital(path); what != "" {
			return "it removes " + what
		}
	}
	inHome := slices.Contains(g.home.folded, dir)
	switch {
	case p.Access >= shell.Remove && filepath.Base(path) == ".git":
		return "it removes .git, the repository's history"
	case g.isSystem(path):
		return "it changes the system path " + shell.Show(path)
	case g.home.is(func(home string) bool { return paths.Within(filepath.Join(home, ".ssh"), path) }):
		return "it changes who can log in, or with what"
	case inHome && p.Access != shell.Append && slices.Contains(startupFiles, name):
		return "it replaces the shell's start-up file " + name
	case inHome && p.Access != shell.Append && strings.HasSuffix(name, "_history"):
		return "it erases the shell's history"
	}
	return ""
}

// vital names the largest of the important folders that removing a folded path would remove, or is "".
func (g *geography) vital(path string) string {
	holds := func(s spot) bool { return s.is(func(inner string) bool { return paths.Within(path, inner) }) }
	switch {
	case path == "/":
		return "the whole file system"
	case holds(g.home):
		return "your home folder"
	case holds(g.workspace):
		return "the workspace"
	case holds(g.launch):
		return "the folder that the agent works in"
	}
	return ""
}

// isSystem judges a folded path. A home or project below a system folder, such as /usr/src/app, is the user's own.
func (g *geography) isSystem(path string) bool {
	holdsPath := func(dir string) bool { return paths.Within(dir, path) }
	index := slices.IndexFunc(systemDirs, holdsPath)
	if index < 0 || slices.ContainsFunc(scratchDirs, holdsPath) {
		return false
	}
	owns := func(s spot) bool {
		return s.is(func(root string) bool { return len(root) > len(systemDirs[index]) && holdsPath(root) })
	}
	return !owns(g.home) && !slices.ContainsFunc(g.roots, owns)
}
