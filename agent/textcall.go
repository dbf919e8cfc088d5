package agent

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentrc/tools"
)

type callPatterns struct {
	// quoted matches code spans and blocks, and markup the tokens of the models' chat templates.
	quoted, markup *regexp.Regexp
	// block matches a fenced block, with its language and its body.
	block *regexp.Regexp
	// named have a tool's name as their first group.
	named []*regexp.Regexp
}

var textCalls = sync.OnceValue(func() callPatterns {
	return callPatterns{
		quoted: regexp.MustCompile("(?s)```.*?```|`[^`\n]*`"),
		block:  regexp.MustCompile("(?s)```(\\w*)[^\n`]*\n(.*?)```"),
		markup: regexp.MustCompile(`<(\w+:)?(tool_calls?|function_calls?|tool_use|tool_code)>\s*([<{\[\n]|[\w.]+\s*[<({\n]|$)` +
			`|<function(=| name=)|<(\w+:)?invoke name=|\[TOOL_CALLS\]\s*[\[\w]|<[|｜]tool[_▁]call|<\|python_tag\|>|to=functions\.` +
			`|(?m:^\*\*\* Begin Patch$)`),
		named: []*regexp.Regexp{
			regexp.MustCompile(`(?m)^[ \t]*\[?\s*\{[^{}]*?(?:\{\s*)?"(?:name|tool|tool_name|function|action)"\s*:\s*"([^"]+)"\s*,` +
				`\s*"(?:arguments|parameters|params|args|input|tool_input|action_input)"`),
			regexp.MustCompile(`(?m)^[ \t]*<(\w+)>\s*<\w+>`),
			regexp.MustCompile(`(?m)^[ \t]*\[?(?:print\()?([\w.]+)(?:\(\s*(?:\w+=|\{\s*")| ?\{\s*")`),
		},
	}
})

// isCallInText reports whether a reply holds a tool call that the server did not take for one. Quoted
// markup is an example, unless the reply ends with it. A quoted call of a real tool is how small models slip.
func isCallInText(text string, registry *tools.Registry) bool {
	if !strings.ContainsAny(text, "<[{(=*") {
		return false
	}
	patterns := textCalls()
	text = strings.TrimSpace(text)
	candidates := patterns.quoted.ReplaceAllString(text, "")
	if patterns.markup.MatchString(candidates) {
		return true
	}
	for _, block := range patterns.block.FindAllStringSubmatch(text, -1) {
		language, body := block[1], block[2]
		switch {
		case !slices.Contains([]string{"", "json", "xml", "tool_code", "tool_call", "tool"}, language):
		case !patterns.markup.MatchString(body):
			candidates += "\n" + body
		case strings.HasSuffix(text, block[0]) && mentionsTool(body, registry):
			return true
		}
	}
	for _, pattern := range patterns.named {
		for _, match := range pattern.FindAllStringSubmatch(candidates, -1) {
			if _, _, found := registry.Resolve(match[1]); found {
				return true
			}
		}
	}
	return false
}

func mentionsTool(text string, registry *tools.Registry) bool {
	return slices.ContainsFunc(tools.Names(registry.All()), func(name string) bool { return strings.Contains(text, name) })
}
