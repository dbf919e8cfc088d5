// Package search holds the tools that find files and lines.
package search

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"agentrc/tools"
	"agentrc/tools/files"
)

// Tools returns list_files and grep.
func Tools() []tools.Tool {
	return []tools.Tool{
		tools.New(tools.Spec{
			Name:        tools.ListTool,
			Kind:        tools.KindSearch,
			Description: "List one folder or, given a pattern, find files at any depth. Skips what .gitignore lists.",
			Aliases:     listAliases,
			Adapt:       adaptList,
		}, prepareList),
		tools.New(tools.Spec{
			Name:        tools.GrepTool,
			Kind:        tools.KindSearch,
			Description: "Search file contents, giving path:line:text. Skips binary files and what .gitignore lists.",
			Aliases:     grepAliases,
			Adapt:       adaptGrep,
		}, prepareGrep),
	}
}

// Show quotes a name that could otherwise pass for several lines of a result.
func Show(env *tools.Env, path string) string {
	name := env.Show(path)
	if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}

// Subject names a search for the user.
func Subject(pattern string, top files.Target) string {
	if pattern == "" || top.Name == "." {
		return cmp.Or(pattern, top.Name)
	}
	return pattern + " in " + top.Name
}
