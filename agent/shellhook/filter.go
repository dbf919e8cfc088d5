package shellhook

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agentrc/internal/pathglob"
	"agentrc/internal/paths"
	"agentrc/permissions/shell"
)

// filter is a hook's "if": a permission rule such as Bash(git *) or Edit(*.ts).
type filter struct {
	tool string
	// pattern is empty for any call of the tool.
	pattern string
}

// fit says how well a call fits a filter.
type fit int

const (
	unfit fit = iota
	// partly means that the hook runs but cannot approve the call. The hook may always
	// answer "allow", and rely on its filter to do the checking.
	partly
	wholly
)

func fitIf(condition bool, degree fit) fit {
	if condition {
		return degree
	}
	return unfit
}

func parseFilter(rule string) (*filter, error) {
	rule = strings.TrimSpace(rule)
	if rule == "" {
		return nil, nil
	}
	tool, rest, hasPattern := strings.Cut(rule, "(")
	pattern, closed := strings.CutSuffix(rest, ")")
	_, after, _ := strings.Cut(pattern, ")")
	several := strings.Contains(after, tool+"(") || strings.HasPrefix(strings.TrimSpace(after), "|")
	if tool == "" || strings.ContainsAny(tool, " |,&") || hasPattern != closed || several {
		return nil, fmt.Errorf(`"if" must be one rule, such as "Bash(git *)" or "Edit(*.ts)", not %q; `+
			`give each rule a hook of its own`, rule)
	}
	if pattern == "*" {
		pattern = ""
	}
	return &filter{tool, pattern}, nil
}

func (f *filter) fit(options Options, in stdin) fit {
	if f == nil {
		return wholly
	}
	// mcp__SERVER stands for all of that server's tools.
	if !slices.ContainsFunc(in.names, like(f.tool)) && !strings.HasPrefix(in.ToolName, f.tool+"__") {
		return unfit
	}
	if f.pattern == "" {
		return wholly
	}
	if path := in.ToolInput.text("file_path"); path != "" {
		return f.fitPath(options, path)
	}
	if in.ToolName == "Bash" {
		command, cwd := in.ToolInput.text("command"), in.ToolInput.text("cwd")
		return min(f.fitCommand(options.Dirs, command), f.fitFolder(options.Dirs, cwd))
	}
	return partly
}

// fitFolder lets a filter approve in another folder only where an allow rule would.
func (f *filter) fitFolder(dirs paths.Dirs, cwd string) fit {
	dir := paths.Resolve(cmp.Or(cwd, dirs.Dir))
	covered := strings.Contains(f.pattern, "*") && paths.Within(dirs.Workspace, dir)
	if cwd == "" || dir == dirs.Dir || covered {
		return wholly
	}
	return partly
}

func (f *filter) fitCommand(dirs paths.Dirs, text string) fit {
	pattern := f.pattern
	if prefix, old := strings.CutSuffix(pattern, ":*"); old {
		pattern = prefix + " *"
	}
	line, err := shell.Parse(text, dirs.Dir, dirs.Home)
	if err != nil {
		return partly
	}
	isLike := like(pattern)
	differs := func(command *shell.Command) bool {
		words := make([]string, len(command.Words))
		for i, word := range command.Words {
			words[i] = word.Text
		}
		joined := strings.Join(words, " ")
		return !isLike(joined) && !isLike(joined+" ") // "ls *" covers a bare ls
	}
	if len(line.Simple) > 0 && !slices.ContainsFunc(line.Simple, differs) {
		return wholly
	}
	// As a deny rule, it also finds git push in git -C . push. Not every pattern is a valid one.
	rule, err := (&shell.Compiler{Home: dirs.Home}).Compile(pattern)
	return fitIf(line.Unclear != "" || isLike(text) ||
		slices.ContainsFunc(line.Commands, func(command *shell.Command) bool {
			return !differs(command) || err == nil && rule.Catches(command) != shell.No
		}), partly)
}

func (f *filter) fitPath(options Options, path string) fit {
	base, pattern := options.ProjectDir, f.pattern
	switch {
	case strings.HasPrefix(pattern, "//"):
		base = "/"
	case strings.HasPrefix(pattern, "~/"):
		base, pattern = options.Dirs.Home, pattern[1:]
	case !strings.Contains(strings.TrimSuffix(pattern, "/"), "/"):
		pattern = "**/" + pattern
	}
	// As in .gitignore, a folder stands for all that it holds.
	glob, err := pathglob.Compile(filepath.Join(pathglob.Quote(base), pattern, "**"))
	switch {
	case err != nil:
		return partly
	case glob.Match(paths.Resolve(path)):
		return wholly
	default:
		anywhere, err := pathglob.Compile(filepath.Join("/", pattern))
		return fitIf(glob.Match(path) || err == nil && anywhere.Match(path), partly)
	}
}

// like matches whole texts against a pattern in which only * is special.
func like(pattern string) func(string) bool {
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(pattern, "\uFFFD"))
	return regexp.MustCompile(`(?s)^` + strings.ReplaceAll(quoted, `\*`, ".*") + `$`).MatchString
}
