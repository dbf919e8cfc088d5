package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// LeavesRunning reports whether a line starts a job with & that it does not wait for.
func LeavesRunning(text string) (left bool) {
	if !strings.Contains(text, "&") {
		return false
	}
	file := parseModest(text)
	if file == nil {
		return false
	}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.Stmt:
			left = left || node.Background
		case *syntax.CallExpr:
			left = left && (len(node.Args) != 1 || node.Args[0].Lit() != "wait")
		}
	}
	return left
}
