package shell

import (
	"cmp"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const nullDevice = "/dev/null"

// redirects notes the files that a statement opens and what it gets as input.
func (w *walker) redirects(s *syntax.Stmt) {
	for _, r := range s.Redirs {
		target := w.word(r.Word.Parts, unquoted)
		descriptor := ""
		if r.N != nil {
			descriptor = r.N.Value
		}
		mergesErrors := r.Op == syntax.DplOut && descriptor == "2" && target.Text == "1"
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
			w.obstacle("a here-document")
			if r.Hdoc != nil {
				target = w.word(r.Hdoc.Parts, doubleQuoted)
			}
			w.stdin = input{present: true, downloaded: target.downloaded, text: target.Text}
		default:
			if mergesErrors || target.Text == nullDevice && !strings.HasPrefix(descriptor, "{") {
				continue
			}
			w.obstacle("a redirect")
			w.redirect(s, r.Op, descriptor, target)
		}
	}
}

func (w *walker) redirect(s *syntax.Stmt, op syntax.RedirOperator, descriptor string, target *Word) {
	if (op == syntax.DplOut || op == syntax.DplIn) && strings.Trim(target.Text, "0123456789-") == "" {
		if !listed("0 1 2", cmp.Or(descriptor, "1")) && w.besideSubstitution(s) {
			w.destructive(nil, "a spare file descriptor beside a substitution can hide where output goes", local)
		}
		return
	}
	switch op {
	case syntax.RdrIn, syntax.DplIn:
		w.stdin = input{present: true, downloaded: target.downloaded}
		w.path(target, Read)
	case syntax.AppOut, syntax.AppAll:
		w.path(target, Append)
	case syntax.RdrInOut:
		w.destructive(nil, "<> opens a file for reading and writing, which can hide where output goes", local)
		w.path(target, Write)
	default:
		if s.Cmd == nil && !strings.HasPrefix(path.Clean(target.Text), "/tmp/") {
			w.destructive(nil, "a bare > empties "+Show(target.Text), local)
		}
		w.path(target, Write)
	}
}

// besideSubstitution reports whether the statement holds a command substitution or lies in one.
func (w *walker) besideSubstitution(s *syntax.Stmt) bool {
	found := w.substitutions > 0
	syntax.Walk(s, func(node syntax.Node) bool {
		_, is := node.(*syntax.CmdSubst)
		found = found || is
		return !found && w.spend(1)
	})
	return found
}
