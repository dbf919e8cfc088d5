package search

import (
	"regexp"
	"strings"

	"agentrc/tools"
)

// adviceFor says what RE2 lacks or wants, and shows the nearest call that it takes.
func adviceFor(expression string) string {
	lookaround := regexp.MustCompile(`\(\?<?[=!](?:\\.|\((?:\\.|[^()\\])*\)|[^()\\])*\)`)
	backreference := regexp.MustCompile(`\\[1-9]`)
	wider := backreference.ReplaceAllString(lookaround.ReplaceAllString(expression, ""), ".*")
	if wider != expression && compiles(wider) {
		return "RE2 has no lookaround or backreferences. This finds those lines, and maybe more: " + grepCall(wider)
	}
	return `The syntax is RE2, in which \ makes a character such as ( literal: ` + grepCall(escaped(expression))
}

// escaped makes as few kinds of character literal as it takes, so that the rest keeps its meaning.
func escaped(expression string) string {
	if compiles("."+expression) && strings.HasPrefix(expression, "*") { // a glob
		return "." + expression
	}
	for _, special := range []string{"()", "[]", "+", "()[]", "()[]{}+*?"} {
		if candidate := escape(expression, special); compiles(candidate) {
			return candidate
		}
	}
	return regexp.QuoteMeta(strings.ToValidUTF8(expression, "\uFFFD"))
}

// escape leaves alone what is already escaped, and a leading (?i).
func escape(expression, special string) string {
	const ignoreCase = "(?i)"
	if rest, found := strings.CutPrefix(expression, ignoreCase); found {
		return ignoreCase + escape(rest, special)
	}
	var out strings.Builder
	afterBackslash := false
	for _, char := range expression {
		if !afterBackslash && strings.ContainsRune(special, char) {
			out.WriteByte('\\')
		}
		out.WriteRune(char)
		afterBackslash = char == '\\' && !afterBackslash
	}
	return out.String()
}

func compiles(expression string) bool {
	_, err := regexp.Compile(expression)
	return err == nil && expression != ""
}

func grepCall(expression string) string {
	args := tools.Args{}
	tools.Set(args, "pattern", expression)
	return `grep {"pattern": ` + string(args["pattern"]) + "}"
}
