// Package gitignore decides which paths git's ignore files leave out.
package gitignore

import (
	"os"
	"path"
	"slices"
	"strings"

	"agentrc/internal/pathglob"
)

const maxIgnoreFile = 1 << 20

// Rules are the .gitignore rules in force in one folder, weakest first.
// go-git's matcher will not do: it lets `!*/` bring back every file in a
// folder, has `a/**` match `a` itself, and reads `[!a]` wrongly.
type Rules []ignoreRule

type ignoreRule struct {
	// base is the folder that the glob starts from, or empty if it is matched against names.
	base             string
	matches          func(string) bool
	dirOnly, negated bool
}

// Above gathers the rules that reach dir from the root of its repository
// or workspace. If they ignore dir itself they do not apply, since it was asked for by name.
func Above(dir, workspace string) Rules {
	has := func(dir, name string) bool {
		_, err := os.Lstat(path.Join(dir, name))
		return err == nil
	}
	var gather func(dir string) (rules Rules, rooted bool)
	gather = func(dir string) (Rules, bool) {
		if dir == workspace || has(dir, ".git") || dir == "/" {
			return nil, dir != "/" || workspace == "/"
		}
		parent := path.Dir(dir)
		rules, rooted := gather(parent)
		if rooted {
			rules = rules.Enter(parent, func(name string) bool { return has(parent, name) })
		}
		if rules.Ignores(dir, true) {
			return nil, true
		}
		return rules, rooted
	}
	rules, _ := gather(dir)
	return rules
}

// Enter adds the rules of dir, which has the names that has reports.
func (rules Rules) Enter(dir string, has func(name string) bool) Rules {
	return rules.With(dir, Read(dir, has))
}

// With adds the rules that Read found in dir. A repository starts afresh.
func (rules Rules) With(dir string, source Source) Rules {
	if source.Repository {
		rules = nil
	}
	rules = slices.Clip(rules) // sibling folders share what is above them
	for line := range strings.Lines(source.Text) {
		if rule, ok := parseRule(dir, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")); ok {
			rules = append(rules, rule)
		}
	}
	return rules
}

// Ignores reports whether the rules leave out an absolute path in their folder.
func (rules Rules) Ignores(full string, isDir bool) bool {
	name := path.Base(full)
	for _, rule := range slices.Backward(rules) {
		subject := name
		if rule.base != "" {
			subject = strings.TrimPrefix(full[len(rule.base):], "/")
		}
		if (isDir || !rule.dirOnly) && rule.matches(subject) {
			return !rule.negated
		}
	}
	return false
}

// Source is what one folder adds to the rules.
type Source struct {
	Repository bool
	Text       string
}

// Read reads the ignore files of dir, which has the names that has reports.
func Read(dir string, has func(name string) bool) Source {
	source := Source{Repository: has(".git")}
	if source.Repository {
		source.Text = readFile(path.Join(dir, ".git/info/exclude")) + "\n"
	}
	if has(".gitignore") {
		source.Text += readFile(path.Join(dir, ".gitignore"))
	}
	return source
}

// readFile, like git, follows no link and passes over what it cannot read.
func readFile(file string) string {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxIgnoreFile {
		return ""
	}
	content, _ := os.ReadFile(file)
	return strings.TrimPrefix(string(content), "\uFEFF")
}

func parseRule(dir, line string) (rule ignoreRule, ok bool) {
	glob := strings.TrimRight(line, " ")
	if backslashes := len(glob) - len(strings.TrimRight(glob, `\`)); glob != line && backslashes%2 == 1 {
		glob += " "
	}
	glob, rule.negated = strings.CutPrefix(glob, "!")
	glob, rule.dirOnly = strings.CutSuffix(glob, "/")
	// No path has an empty name or a dot for one, which pathglob would pass over.
	names := "/" + strings.TrimPrefix(glob, "/") + "/"
	if strings.Contains(names, "//") || strings.Contains(names, "/./") || line[0] == '#' {
		return rule, false
	}
	if strings.Contains(glob, "/") {
		rule.base, glob = dir, strings.TrimPrefix(glob, "/")
	}
	if last := path.Base(glob); last != glob && len(last) > 1 && strings.Trim(last, "*") == "" {
		glob += "/*" // what the folder holds, but not the folder
	}

	// Most rules are a name or a suffix, and every file meets every rule.
	suffix, starred := strings.CutPrefix(glob, "*")
	switch {
	case strings.ContainsAny(suffix, `*?[\`) || starred && rule.base != "":
		compiled, err := pathglob.Compile(withoutExtensions(glob))
		if err != nil {
			return rule, false
		}
		rule.matches = compiled.Match
	case starred:
		rule.matches = func(name string) bool { return strings.HasSuffix(name, suffix) }
	default:
		rule.matches = func(name string) bool { return name == glob }
	}
	return rule, true
}

// withoutExtensions turns off the syntax that pathglob has and git lacks: braces, and `**` as part of a name.
func withoutExtensions(glob string) string {
	names := strings.Split(glob, "/")
	for i, name := range names {
		if rest := strings.TrimLeft(name, "*"); rest != "" && rest != name {
			names[i] = "*" + rest
		}
	}
	return strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, `{`, `\{`, `}`, `\}`).Replace(strings.Join(names, "/"))
}
