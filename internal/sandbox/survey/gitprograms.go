package survey

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/gitdir"
	"agentrc/internal/paths"
)

const disarmedNotice = "# The agent's read-only commands see this file without the settings that name a program.\n"

var (
	// programSections hold every setting by which a git command that only reads can start a program.
	programSections = []string{"filter", "diff", "merge", "gpg", "include", "lfs"}
	// usualFilters are what git-lfs and git-crypt write. They name the user's own programs, on PATH.
	usualFilters = []string{
		"git-lfs clean -- %f", "git-lfs smudge -- %f", "git-lfs filter-process",
		`"git-crypt" clean`, `"git-crypt" smudge`, `"git-crypt" diff`,
	}
)

// disarmed is a file of git's settings without those that name a program.
type disarmed struct {
	text string
	// changed is set if text must stand in for the file.
	changed bool
}

// disarmGit keeps the commands that run unasked from starting what a repository's own settings name, since
// the repository may be a stranger's. The user's global settings still hold.
func (v *survey) disarmGit() {
	for _, path := range v.repositorySettings() {
		if config := v.disarm(path); config.changed {
			v.guard(Guard{Path: path, Kind: Replaced, Placeholder: textFile(config.text)})
		}
	}
}

// repositorySettings lists where the repositories that commands work in may have their settings.
func (v *survey) repositorySettings() (files []string) {
	worktrees := slices.Clone(v.worktrees)
	own, _ := findWorktree(v.Dirs.Workspace) // it need not be in a root
	var folders []string
	for _, w := range append(worktrees, own) {
		folders = append(folders, w.gitDir, w.commonDir)
	}
	for _, m := range v.inside.marks {
		if m.kind == gitFolder {
			folders = append(folders, m.path, gitdir.Common(m.path))
		}
	}
	slices.Sort(folders)
	for _, dir := range slices.Compact(folders) {
		files = append(files, filepath.Join(dir, "config"), filepath.Join(dir, "config.worktree"))
	}
	return files
}

func (v *survey) disarm(path string) disarmed {
	info, err := os.Lstat(path)
	if err != nil || info.IsDir() {
		return disarmed{}
	}
	return v.configs.get(path, path, func() (disarmed, []string) {
		text := v.readPublic(path)
		lower := strings.ToLower(text)
		mayName := func(section string) bool { return strings.Contains(lower, "["+section) }
		// What is too large to read is not trusted, nor is a link, which may lead elsewhere in the sandbox.
		known := info.Mode().IsRegular() && int64(len(text)) == info.Size()
		if known && !slices.ContainsFunc(programSections, mayName) {
			return disarmed{}, nil
		}
		listing := v.Git("/", text, "config", "--file", "-", "--no-includes", "--list", "-z")
		config := disarmed{text: disarmedNotice, changed: !known || listing == ""}
		for entry := range strings.FieldsFuncSeq(listing, func(char rune) bool { return char == 0 }) {
			key, value, hasValue := strings.Cut(entry, "\n")
			switch {
			case NamesProgram(key, value):
				config.changed = true
			case strings.HasPrefix(key, "filter.") && strings.HasSuffix(key, ".required"):
				// A filter that is required and gone would stop git.
			default:
				config.text += configLine(key, value, hasValue)
			}
		}
		return config, []string{paths.Resolve(path)}
	})
}

// NamesProgram reports whether a setting of git's names a program.
// It also holds for an include, whose file could name one.
func NamesProgram(key, value string) bool {
	section, _, _ := strings.Cut(key, ".")
	name := key[strings.LastIndexByte(key, '.')+1:]
	switch section {
	case "include", "includeif":
		return true
	case "gpg":
		return name == "program"
	case "filter":
		return name != "required" && !slices.Contains(usualFilters, value)
	case "diff":
		return name == "external" || name == "command" || name == "textconv" && !slices.Contains(usualFilters, value)
	case "merge":
		return name == "driver"
	case "lfs":
		return name == "clean" || name == "smudge" || name == "path"
	}
	return false
}

// configLine writes one setting under a heading of its own.
func configLine(key, value string, hasValue bool) string {
	last := strings.LastIndexByte(key, '.')
	if last < 0 {
		return ""
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	heading, subsection, hasSubsection := strings.Cut(key[:last], ".")
	if hasSubsection {
		heading += ` "` + quote(subsection) + `"`
	}
	if !hasValue {
		return fmt.Sprintf("[%s]\n\t%s\n", heading, key[last+1:])
	}
	return fmt.Sprintf("[%s]\n\t%s = \"%s\"\n", heading, key[last+1:], quote(value))
}

// IsDisarmed reports whether a guard takes programs out of git's settings.
func (g Guard) IsDisarmed() bool { return strings.HasPrefix(g.Placeholder.Text, disarmedNotice) }
