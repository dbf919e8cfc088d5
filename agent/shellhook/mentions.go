package shellhook

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentrc/internal/pathglob"
	"agentrc/internal/paths"
)

// Bounds on the work that a file can cause before it is trusted.
const (
	maxPath      = 4096
	maxFolders   = 16
	maxScripts   = 16      // given to sh -c or eval
	maxExpanded  = 1 << 20 // bytes from variables
	maxGlobDepth = 3
)

func parseShell(text string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(text), "")
}

// mentions finds the words of the command that may name scripts.
func (h handler) mentions(dirs paths.Dirs, projectDir string) []mention {
	f := finder{
		workspace: dirs.Workspace, folders: []string{projectDir},
		variables: map[string]string{"CLAUDE_PROJECT_DIR": projectDir, "PWD": projectDir, "HOME": dirs.Home},
	}
	if h.args == nil {
		f.script(h.command)
	} else {
		f.command(h.argv([]string{"CLAUDE_PROJECT_DIR=" + projectDir}))
	}
	return f.found
}

// finder follows a command's variables and folders as far as that takes no running.
type finder struct {
	workspace string
	// folders are all that the command may be in by now.
	folders           []string
	variables         map[string]string
	scripts, expanded int
	found             []mention
}

func (f *finder) script(text string) {
	f.scripts++
	if f.scripts > maxScripts {
		return
	}
	if file, err := parseShell(text); err == nil {
		syntax.Walk(file, f.visit)
	}
}

func (f *finder) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Assign:
		if node.Name != nil && node.Value != nil {
			if value := f.text(node.Value); len(value) <= maxPath {
				f.variables[node.Name.Value] = value
			}
		}
	case *syntax.CallExpr:
		words := make([]string, len(node.Args))
		for i, word := range node.Args {
			words[i] = f.text(word)
			if i == 0 || isInterpreter(words[i-1]) {
				f.glob(word)
			}
		}
		f.command(words)
	case *syntax.WordIter:
		for _, word := range node.Items {
			f.add(f.text(word), false)
			f.glob(word)
		}
	case *syntax.Redirect:
		if node.Op == syntax.RdrIn {
			f.add(f.text(node.Word), false)
		}
	}
	return true
}

func (f *finder) command(words []string) {
	if len(words) == 0 {
		return
	}
	switch words[0] {
	case "cd", "pushd":
		f.enter(words[len(words)-1])
		return
	case "[", "test", "grep", "ls", "wc":
		return // [ -f setup.py ] runs nothing
	}
	// An interpreter may come anywhere, after wrappers such as env, timeout or uv run.
	interpreter := ""
	for i, word := range words {
		switch {
		case strings.HasPrefix(word, "-"):
			if _, value, found := strings.Cut(word, "="); found {
				f.add(value, false)
			}
			continue
		case interpreter == "":
			// A program with no slash is found on PATH.
			if i > 0 || strings.Contains(word, "/") {
				f.add(word, i == 0)
			}
		case interpreter == "eval":
			f.script(strings.Join(words[i:], " "))
		case strings.HasSuffix(interpreter, "sh") && strings.HasPrefix(words[i-1], "-") && strings.HasSuffix(words[i-1], "c"):
			f.script(word)
		case strings.HasPrefix(interpreter, "python") && words[i-1] == "-m":
			module := strings.ReplaceAll(word, ".", "/")
			f.add(module+".py", true)
			f.add(module+"/__main__.py", true)
		default:
			f.add(word, true)
		}
		// A dot that is not the first word means the current folder, not the source command.
		interpreter = ""
		if isInterpreter(word) && (word != "." || i == 0) {
			interpreter = filepath.Base(word)
		}
	}
}

func isInterpreter(word string) bool {
	const interpreters = "source eval exec sh bash zsh dash ksh fish pwsh " +
		"python node bun deno tsx ruby perl php lua osascript"
	program := strings.TrimRight(filepath.Base(word), "0123456789.")
	return word == "." || slices.Contains(strings.Fields(interpreters), program)
}

// enter keeps the earlier folders, since the cd may fail or be in a subshell.
func (f *finder) enter(folder string) {
	for _, from := range f.folders {
		if path := locate(from, folder); len(f.folders) < maxFolders && !slices.Contains(f.folders, path) {
			f.folders = append(f.folders, path)
		}
	}
}

func (f *finder) add(word string, runs bool) {
	if word == "" || len(word) > maxPath {
		return
	}
	for _, folder := range f.folders {
		f.found = append(f.found, mention{path: locate(folder, word), runs: runs})
	}
}

// glob is not for arguments in general, or prettier src/*.ts would pin a project's source.
func (f *finder) glob(word *syntax.Word) {
	pattern := f.pattern(word)
	if !strings.ContainsAny(pattern, "*?[") || len(pattern) > maxPath {
		return
	}
	for _, folder := range f.folders {
		path := filepath.Clean(pattern)
		if !filepath.IsAbs(path) {
			path = filepath.Join(pathglob.Quote(folder), path)
		}
		// A wildcard outside the workspace could match the whole disk.
		if base, rest := pathglob.Split(path); paths.Within(f.workspace, base) && strings.Count(rest, "/") <= maxGlobDepth {
			f.found = append(f.found, mention{path: path, wild: true})
		}
	}
}

func locate(folder, path string) string {
	if !filepath.IsAbs(path) {
		path = folder + "/" + path
	}
	// What .. means depends on the links before it.
	if before := strings.LastIndex(path, "/../"); before >= 0 {
		return filepath.Join(paths.Resolve(path[:before+len("/..")]), path[before+len("/../"):])
	}
	return filepath.Clean(path)
}

func (f *finder) text(word *syntax.Word) string { return pathglob.Unquote(f.pattern(word)) }

// pattern expands a word, with a backslash before each quoted wildcard. It is empty if that fails.
func (f *finder) pattern(word *syntax.Word) string {
	for node := range syntax.Preorder(word) {
		// Nested, ${a//?/$a} would fill the memory, and the library panics on some of ${a@X}.
		if p, ok := node.(*syntax.ParamExp); ok && (p.Repl != nil || p.Exp != nil && p.Exp.Op == syntax.OtherParamOps) {
			return ""
		}
	}
	pattern, _ := expand.Pattern(&expand.Config{
		Env: expand.FuncEnviron(f.variable),
		// In a hook's path, a substitution is nearly always git rev-parse --show-toplevel, or pwd.
		CmdSubst: func(out io.Writer, substitution *syntax.CmdSubst) error {
			folder := f.workspace
			if len(substitution.Stmts) == 1 {
				call, ok := substitution.Stmts[0].Cmd.(*syntax.CallExpr)
				if ok && len(call.Args) > 0 && call.Args[0].Lit() == "pwd" {
					folder = f.variables["PWD"]
				}
			}
			_, err := io.WriteString(out, folder)
			return err
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "", nil },
	}, word)
	return pattern
}

func (f *finder) variable(name string) string {
	f.expanded += len(f.variables[name])
	if f.expanded > maxExpanded {
		return ""
	}
	return f.variables[name]
}
