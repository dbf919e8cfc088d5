package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Lost says what a line changes in its shell with no later command to use it.
type Lost struct {
	Folder bool
	// Environment covers variables, aliases, sourced files and virtual environments.
	Environment bool
}

// LostChanges finds the changes to the shell itself with which a line ends.
func LostChanges(text string) Lost {
	var lost Lost
	if file := parseModest(text); file != nil {
		lost.statements(file.Stmts)
	}
	return lost
}

// parseModest returns nil for a line that is past the limits, or is not bash.
func parseModest(text string) *syntax.File {
	if len(text) > maxLength || strings.Count(text, "(")+strings.Count(text, "[") > maxBrackets {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil
	}
	return file
}

// statements goes backwards, and reports whether it met a command that could use an earlier change.
func (l *Lost) statements(list []*syntax.Stmt) (used bool) {
	for _, statement := range slices.Backward(list) {
		if l.statement(statement) {
			return true
		}
	}
	return false
}

func (l *Lost) statement(s *syntax.Stmt) (used bool) {
	if s.Background {
		return true
	}
	switch cmd := s.Cmd.(type) {
	case *syntax.BinaryCmd:
		piped := cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll
		return piped || l.statement(cmd.Y) || l.statement(cmd.X)
	case *syntax.Block:
		return l.statements(cmd.Stmts)
	case *syntax.IfClause:
		for branch := cmd; branch != nil; branch = branch.Else {
			l.statements(branch.Then)
		}
		return true
	case *syntax.DeclClause:
		sets := slices.ContainsFunc(cmd.Args, func(arg *syntax.Assign) bool { return arg.Name != nil })
		l.Environment = l.Environment || sets
		return !sets
	case *syntax.CallExpr:
		return l.call(cmd, len(s.Redirs) > 0)
	default:
		return true
	}
}

func (l *Lost) call(call *syntax.CallExpr, redirected bool) (used bool) {
	if len(call.Args) == 0 {
		l.Environment = true
		return false
	}
	name, verb := call.Args[0].Lit(), ""
	if len(call.Args) > 1 {
		verb = call.Args[1].Lit()
	}
	switch {
	case listed("cd pushd", name):
		l.Folder = true
	case listed("source . unset workon deactivate", name),
		name == "alias" && len(call.Args) > 1,
		listed("conda mamba micromamba pyenv rbenv nvm", name) && listed("activate deactivate shell use", verb):
		l.Environment = true
	case listed("echo printf true : exit", name):
		return redirected || expands(call)
	default:
		return true
	}
	return false
}

// expands reports whether a command's words depend on variables, other commands or the files of its folder.
func expands(call *syntax.CallExpr) bool {
	for node := range syntax.Preorder(call) {
		switch node := node.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst, *syntax.ArithmExp:
			return true
		case *syntax.Word:
			if strings.ContainsAny(node.Lit(), "*?[") {
				return true
			}
		}
	}
	return false
}
