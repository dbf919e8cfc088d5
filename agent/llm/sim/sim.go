// Package sim is an offline stand-in for a model. It turns a few plain requests
// into real tool calls and reports their real results. It understands nothing else.
package sim

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"agentrc/agent/llm"
)

// Model is the simulator's only model.
const Model = "simulator"

const label = "[simulator] "

const help = label + `I am an offline simulator, not a language model. I understand only these requests:

- list the files [in FOLDER]
- read FILE
- search for PATTERN [in PATH]
- write TEXT to FILE
- run COMMAND

For a real model, set a provider's key (such as ANTHROPIC_API_KEY) or run /setup.`

// Provider is the simulator.
type Provider struct{}

// Models implements llm.Provider.
func (Provider) Models(context.Context) ([]string, error) { return []string{Model}, nil }

// Stream implements llm.Provider.
func (Provider) Stream(_ context.Context, req llm.Request, emit func(llm.Part)) (llm.Response, error) {
	part := answer(req)
	if part.Kind == llm.PartText {
		emit(part)
	}
	return llm.Response{Message: llm.Message{Role: llm.Assistant, Parts: []llm.Part{part}}, Stop: llm.StopEnd}, nil
}

// answer responds to the last thing that the user or a tool said.
func answer(req llm.Request) llm.Part {
	for _, message := range slices.Backward(req.Messages) {
		for _, part := range slices.Backward(message.Parts) {
			switch {
			case part.Kind == llm.PartResult:
				return llm.TextPart(report(part))
			case part.Kind == llm.PartText && !part.IsNote():
				return interpret(part.Text)
			}
		}
	}
	return llm.TextPart(help)
}

func report(result llm.Part) string {
	verdict := "The tool returned:"
	if result.Failed {
		verdict = "The tool failed:"
	}
	fence := "```"
	for strings.Contains(result.Text, fence) {
		fence += "`"
	}
	return fmt.Sprintf("%s%s\n\n%s\n%s\n%s", label, verdict, fence, strings.TrimRight(result.Text, "\n"), fence)
}

func interpret(request string) llm.Part {
	// Each named group becomes the argument of that name.
	for _, form := range []struct{ tool, pattern string }{
		{"list_files", `(?:list|ls|show)(?: me)?(?: all)?(?: the)? files` +
			`(?: here| in (?:this|the current) \w+| in (?P<path>.+?))?[.?!]?`},
		{"list_files", `(?:list|ls)(?: (?P<path>\S+))?`},
		{"read_file", `(?:read|show|cat|open)(?: me)?(?: the)?(?: file)? (?P<path>.+)`},
		{"grep", `(?:search|grep|find)(?: for)? (?P<pattern>.+?)(?: in (?P<path>\S+))?`},
		{"write_file", `write (?P<content>.+) (?:to|into) (?:the file )?(?P<path>\S+)`},
		{"execute_command", `(?:run|execute)(?: the command)?:? (?P<command>.+)`},
	} {
		pattern := regexp.MustCompile(`(?is)^(?:please )?` + form.pattern + `$`)
		match := pattern.FindStringSubmatch(strings.TrimSpace(request))
		if match == nil {
			continue
		}
		args := map[string]string{}
		for i, name := range pattern.SubexpNames() {
			if name != "" && match[i] != "" {
				args[name] = unquote(match[i])
			}
		}
		if content, writes := args["content"]; writes {
			args["content"] = content + "\n"
		}
		if encoded, err := json.Marshal(args); err == nil {
			return llm.Part{Kind: llm.PartCall, Name: form.tool, Args: string(encoded)}
		}
	}
	return llm.TextPart(help)
}

// unquote drops one pair of quotes that encloses all of text.
func unquote(text string) string {
	for _, quote := range []string{`"`, "'", "`"} {
		if strings.Count(text, quote) == 2 && strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) {
			return text[1 : len(text)-1]
		}
	}
	return text
}
