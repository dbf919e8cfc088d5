package agent

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentrc/tools"
)

type callPatterns struct {
	// quoted matches code spans and fenced blocks. block matches the latter, with its language and its body.
	quoted, block *regexp.Regexp
	// markup matches the tokens of the models' chat templates.
	markup *regexp.Regexp
	// A call in JSON has a name, which is the first group, and arguments.
	jsonName, jsonArgs *regexp.Regexp
	// named match the other forms of a call, with the name as their first group.
	named []*regexp.Regexp
	// command matches a call that is written as a shell command, with the name as its first group.
	command *regexp.Regexp
}

var textCalls = sync.OnceValue(func() callPatterns {
	return callPatterns{
		quoted: regexp.MustCompile("(?s)```.*?```|`[^`\n]*`"),
		block:  regexp.MustCompile("(?s)```(\\w*)[^\n`]*\n(.*?)```"),
		markup: regexp.MustCompile(strings.Join([]string{
			`<(\w+:)?(tool_calls?|function_calls?|tool_use|tool_code)>\s*([<{\[\n]|[\w.]+\s*[<({\n]|$)`,
			`<function(=| name=)|<(\w+:)?invoke name=|｜DSML｜(function_calls|invoke)`,
			`\[TOOL_CALLS\]\s*[\[\w]|<[|｜]tool[_▁]call|<\|python_tag\|>|to=functions\.`,
			`(?m:^\*\*\* Begin Patch$)`,
		}, "|")),
		jsonName: regexp.MustCompile(`"(?:name|tool|tool_name|function|action)"\s*:\s*"([^"]+)"`),
		jsonArgs: regexp.MustCompile(`"(?:arguments|parameters|params|args|input|tool_input|action_input)"\s*:\s*(?:\{|"\{)`),
		command:  regexp.MustCompile(`^(\w+_\w+) +(?:--)?\w+=`),
		named: []*regexp.Regexp{
			regexp.MustCompile(`(?m)^[ \t]*<(\w+)>\s*<\w+>`),
			regexp.MustCompile(`(?m)^[ \t]*\[?(?:print\()?([\w.]+)(?:\(\s*(?:\w+=|[{"'])| ?\{\s*")`),
			regexp.MustCompile(`(?m)^Action: *([\w.]+) *$`),
		},
	}
})

// callLanguages are the languages of the fenced blocks in which models put their calls.
var callLanguages = []string{"", "json", "xml", "tool_code", "tool_call", "tool"}

// isCallInText reports whether a reply holds a tool call that the server did not take for one. Quoted
// markup is an example, unless the reply ends with it. A quoted call of a real tool is how small models slip.
func isCallInText(text string, registry *tools.Registry) bool {
	if !strings.ContainsAny(text, "<[{(=*:｜") {
		return false
	}
	patterns := textCalls()
	text = strings.TrimSpace(text)
	prose := patterns.quoted.ReplaceAllString(text, "")
	if patterns.markup.MatchString(prose) || patterns.callsTool(prose, registry) {
		return true
	}
	return slices.ContainsFunc(patterns.block.FindAllStringSubmatch(text, -1), func(block []string) bool {
		language, body := block[1], strings.TrimSpace(block[2])
		isLast, isLoneLine := strings.HasSuffix(text, block[0]), !strings.Contains(body, "\n")
		switch {
		case language == "bash" || language == "sh":
			match := patterns.command.FindStringSubmatch(body)
			return match != nil && registry.Has(match[1])
		case language == "python":
			return isLast && isLoneLine && patterns.callsTool(body, registry)
		case !slices.Contains(callLanguages, language):
			return false
		case patterns.markup.MatchString(body):
			return isLast && slices.ContainsFunc(registry.Specs(), func(spec tools.Spec) bool {
				return strings.Contains(body, spec.Name)
			})
		default:
			return patterns.callsTool(body, registry)
		}
	})
}

// callsTool takes another agent's name for a tool only in JSON. Elsewhere a plain word such as
// run, find or task is ordinary code.
func (p callPatterns) callsTool(text string, registry *tools.Registry) bool {
	if p.jsonArgs.MatchString(text) {
		for _, match := range p.jsonName.FindAllStringSubmatch(text, -1) {
			if _, _, found := registry.Resolve(match[1]); found {
				return true
			}
		}
	}
	for _, pattern := range p.named {
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			name, alias, found := registry.Resolve(match[1])
			if found && name == alias && strings.Contains(name, "_") {
				return true
			}
		}
	}
	return false
}
