package survey

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
)

const (
	placeholderNotice = "# hidden by the sandbox"
	// The filter gives git the content that it has already, so a placeholder never counts as a change.
	configAddition = `
# What follows is there only in the agent's sandbox, where secrets are hidden.
[core]
	attributesFile = %s
	excludesFile = %s
[filter "hidden-secret"]
	clean = git cat-file blob :0:%%f
`
)

// indexEntry is a file that git tracks.
type indexEntry struct {
	blob string
	// filtered is set if it has a filter of its own, which would win over ours.
	filtered bool
}

// keepFromGit keeps git from failing on a hidden file, and from committing its placeholder.
func (v *survey) keepFromGit() error {
	// The innermost worktree comes first.
	slices.SortFunc(v.worktrees, func(a, b worktree) int { return len(b.top) - len(a.top) })
	hidden := map[worktree][]string{}
	v.filtered = map[string]bool{}
	for path, g := range v.guards {
		if g.Kind != Hidden {
			continue
		}
		i := slices.IndexFunc(v.worktrees, func(w worktree) bool { return paths.Within(w.top, filepath.Dir(path)) })
		if i >= 0 {
			w := v.worktrees[i]
			hidden[w] = append(hidden[w], path[len(w.top)+1:])
		}
	}

	// Linked worktrees share one configuration.
	type addition struct {
		worktree
		attributes, excludes []string
	}
	additions := map[string]addition{}
	for w, names := range hidden {
		slices.Sort(names)
		index, a := v.indexOf(w, names), additions[w.commonDir]
		for _, name := range names {
			entry, tracked := index[name]
			switch {
			case !tracked && v.Writable:
				a.excludes = append(a.excludes, gitPattern(name)+"\n")
			case !tracked:
			case v.isFixture(w, name, entry):
				delete(v.guards, filepath.Join(w.top, name))
			case entry.filtered:
				v.filtered[filepath.Join(w.top, name)] = true
			default:
				replaced := v.usePlaceholder(filepath.Join(w.top, name))
				if replaced {
					a.attributes = append(a.attributes, gitPattern(name)+" filter=hidden-secret -diff\n")
				}
			}
		}
		a.worktree = w
		if a.attributes != nil || a.excludes != nil {
			additions[w.commonDir] = a
		}
	}
	for _, a := range additions {
		if err := v.extendConfig(a.worktree, a.attributes, a.excludes); err != nil {
			return err
		}
	}
	return nil
}

// indexOf returns those of the names that git tracks.
func (v *survey) indexOf(w worktree, names []string) map[string]indexEntry {
	key := w.top + "\x00" + strings.Join(names, "\x00")
	return v.indexes.get(key, filepath.Join(w.gitDir, "index"), func() (map[string]indexEntry, []string) {
		index := map[string]indexEntry{}
		list := func(magic string, filtered bool) {
			args := []string{"--git-dir=" + w.gitDir, "--work-tree=" + w.top, "ls-files", "--stage", "-z", "--"}
			for _, name := range names {
				args = append(args, magic+name)
			}
			for line := range strings.SplitSeq(v.Git(w.top, "", args...), "\x00") {
				if head, name, _ := strings.Cut(line, "\t"); len(strings.Fields(head)) == 3 {
					index[name] = indexEntry{strings.Fields(head)[1], filtered}
				}
			}
		}
		list(":(literal)", true)
		if len(index) > 0 {
			list(":(literal,attr:!filter)", false)
		}
		return index, []string{filepath.Join(w.top, ".gitattributes")}
	})
}

// usePlaceholder replaces a file by one of the same size: to git, any other is a change, whatever a filter says.
func (v *survey) usePlaceholder(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	length := int(min(info.Size(), 4096))
	text := (placeholderNotice + strings.Repeat(" ", length))[:max(0, length-1)] + "\n"
	file := File{Text: text[:length], Size: info.Size(), Executable: info.Mode()&0o100 != 0}
	v.guards[path] = Guard{Path: path, Kind: Replaced, Placeholder: file}
	return true
}

// extendConfig shows commands a repository's configuration with more attributes and excludes than the user's own.
func (v *survey) extendConfig(w worktree, attributes, excludes []string) error {
	provide := func(key, name string, lines []string) (string, error) {
		own := filepath.Join(v.GitConfigDir, name)
		for _, s := range v.settingsOf(w) {
			if s.key == key {
				own = v.expand(w.top, s.value)
			}
		}
		slices.Sort(lines)
		return v.Provide(textFile(v.readPublic(own) + "\n" + strings.Join(lines, "")))
	}
	attributesFile, err := provide("core.attributesfile", "attributes", attributes)
	if err != nil {
		return err
	}
	excludesFile, err := provide("core.excludesfile", "ignore", excludes)
	if err != nil {
		return err
	}
	config := paths.Resolve(filepath.Join(w.commonDir, "config"))
	text := v.readPublic(config)
	if own := filepath.Join(w.commonDir, "config"); v.guards[own].IsDisarmed() {
		config, text = own, v.guards[own].Placeholder.Text
		delete(v.guards, own)
	}
	text += fmt.Sprintf(configAddition, attributesFile, excludesFile)
	v.guard(Guard{Path: config, Kind: Replaced, Placeholder: textFile(text)})
	return nil
}

// readPublic reads a file whose content commands will see.
func (v *survey) readPublic(path string) string {
	path = paths.Resolve(path)
	if v.Bounds.Hidden(path) {
		return ""
	}
	text, _ := readFile(path)
	return text
}

// gitPattern matches a name. Attributes and excludes have different escapes, but both have ?.
func gitPattern(name string) string {
	return "/" + strings.Map(func(char rune) rune {
		if char <= ' ' || strings.ContainsRune(`*[\"`, char) {
			return '?'
		}
		return char
	}, name)
}
