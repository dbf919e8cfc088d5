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

// whyDestructive says what is destructive about a command's change to a path, if anything is.
func (r *resolvedPaths) whyDestructive(loc location, p shell.Path) string {
	for _, folded := range loc.folded {
		if why := r.whyDestructiveAt(folded, p); why != "" {
			return why
		}
	}
	return ""
}

func (r *resolvedPaths) whyDestructiveAt(path string, p shell.Path) string {
	dir, name := filepath.Dir(path), filepath.Base(path)
	if p.Access == shell.RemoveTree {
		path = removedBy(path, p)
		if what := r.vitalFolderIn(path); what != "" {
			return "it removes " + what
		}
	}
	inHome := slices.Contains(r.home.folded, dir)
	switch {
	case p.Access >= shell.Remove && filepath.Base(path) == ".git":
		return "it removes .git, the repository's history"
	case r.isSystem(path):
		return "it changes the system path " + shell.Show(path)
	case r.home.is(func(home string) bool { return paths.Within(filepath.Join(home, ".ssh"), path) }):
		return "it changes who can log in, or with what"
	case inHome && p.Access != shell.Append && slices.Contains(startupFiles, name):
		return "it replaces the shell's start-up file " + name
	case inHome && p.Access != shell.Append && strings.HasSuffix(name, "_history"):
		return "it erases the shell's history"
	}
	return ""
}

// removedBy gives the folder for a wildcard that takes all in it, which is as bad as to remove it.
func removedBy(path string, p shell.Path) string {
	if p.Word.Glob != "" && slices.Contains([]string{"*", "**", ".*"}, filepath.Base(path)) {
		return filepath.Dir(path)
	}
	return path
}

// vitalFolderIn names the largest of the important folders that removing a folded path would remove, or is "".
func (r *resolvedPaths) vitalFolderIn(path string) string {
	holds := func(loc location) bool { return loc.is(func(inner string) bool { return paths.Within(path, inner) }) }
	switch {
	case path == "/":
		return "the whole file system"
	case holds(r.home):
		return "your home folder"
	case holds(r.workspace):
		return "the workspace"
	case holds(r.launch):
		return "the folder that the agent works in"
	}
	return ""
}

// isSystem judges a folded path. A home or project below a system folder, such as /usr/src/app, is the user's own.
func (r *resolvedPaths) isSystem(path string) bool {
	holdsPath := func(dir string) bool { return paths.Within(dir, path) }
	index := slices.IndexFunc(systemDirs, holdsPath)
	if index < 0 || slices.ContainsFunc(scratchDirs, holdsPath) {
		return false
	}
	owns := func(loc location) bool {
		return loc.is(func(root string) bool { return len(root) > len(systemDirs[index]) && holdsPath(root) })
	}
	return !owns(r.home) && !slices.ContainsFunc(r.roots, owns)
}
