package skills

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"agentrc/internal/text"
	"agentrc/permissions/shell"
)

// inlineCommand finds !`command` at the start of a word, and a block that opens with ```!.
var inlineCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?m)^[ \t]*```![ \t]*\n((?s:.*?))\n[ \t]*```|(?:^|[ \t])!`([^`\n]+)`")
})

// Invocation is a skill as the user has started it, with what it asks for beside its text.
type Invocation struct {
	Skill
	// Model is a name as Claude Code takes it, and the lists hold that program's rules and tools.
	Model                         string
	AllowedTools, DisallowedTools []string
	// Hooks is a hooks.json, or nil.
	Hooks []byte
	// Commands are the inline ones, in order.
	Commands []Inline

	library *Library
	doc     document
	typed   string
}

// Inline is a command whose output takes its place in a skill's text.
type Inline struct {
	// Written is as the file has it, and Line has the placeholders filled in.
	Written, Line string
	// TakesArguments is set if Line holds something that the user typed.
	TakesArguments bool
}

// Invoke reads the skill for /NAME ARGS.
func (l *Library) Invoke(name, args string) (*Invocation, error) {
	doc, err := l.openNamed(name)
	if err != nil {
		return nil, err
	}
	if !doc.UserInvocable {
		return nil, fmt.Errorf("the skill %s is only for the model, since it sets user-invocable: false", doc.Name)
	}
	in := &Invocation{Skill: doc.Skill, library: l, doc: doc, typed: strings.TrimSpace(args)}
	if doc.Scope == Bundled {
		return in, nil
	}
	in.Model, in.DisallowedTools, in.Hooks = doc.values["model"], List(doc.values["disallowed-tools"]), Hooks(doc.content)
	for _, rule := range List(doc.values["allowed-tools"]) {
		in.AllowedTools = append(in.AllowedTools, l.filler(doc, nil).fillCommand(rule))
	}
	for _, match := range inlineCommand().FindAllStringSubmatch(doc.body, -1) {
		call, written := newArguments(in.typed), match[1]+match[2]
		line := l.filler(doc, call).fillCommand(written)
		in.Commands = append(in.Commands, Inline{written, line, call.inserted > 0})
	}
	return in, nil
}

// Message gives the text to send. outputs has that of each of Commands, or is nil if they have not run.
func (in *Invocation) Message(outputs []string) (string, error) {
	call := newArguments(in.typed)
	message := in.library.instructions(in.doc, call, outputs)
	if call.inserted > maxInserted {
		return "", fmt.Errorf("the skill %s would repeat these arguments to over %d MiB; "+
			"put them in a file, and name that", in.Name, maxInserted>>20)
	}
	return message, nil
}

func newArguments(typed string) *arguments {
	return &arguments{typed: typed, words: text.Words(typed), used: map[int]bool{}}
}

// fillAround fills the body in, with the outputs in the places of the commands. An output is only ever text.
func (f *filler) fillAround(outputs []string) string {
	var out strings.Builder
	done := 0
	for i, match := range inlineCommand().FindAllStringIndex(f.body, len(outputs)) {
		command := strings.TrimLeft(f.body[match[0]:match[1]], " \t")
		out.WriteString(f.fill(f.body[done : match[1]-len(command)]))
		f.fillCommand(command) // which counts the arguments that it took
		out.WriteString(outputs[i])
		done = match[1]
	}
	return out.String() + f.fill(f.body[done:])
}

// fillCommand fills a line of bash in, so that each value stays text within the quotes around it.
func (f *filler) fillCommand(line string) string {
	var out strings.Builder
	var quote byte
	done := 0
	for _, match := range placeholder().FindAllStringIndex(line, -1) {
		quote = quoteAfter(line[done:match[0]], quote)
		out.WriteString(line[done:match[0]])
		written := line[match[0]:match[1]]
		value := f.replace(written)
		switch {
		case value == written || written[0] == '\\':
			value = written
		case quote == '\'':
			value = strings.ReplaceAll(value, "'", `'\''`)
		case quote == '"':
			value = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace(value)
		case written == "$ARGUMENTS" || written == "${ARGUMENTS}":
			value = quoteEach(f.call.words)
		default:
			value = shell.Quote(value)
		}
		out.WriteString(value)
		done = match[1]
	}
	return out.String() + line[done:]
}

func quoteEach(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = shell.Quote(word)
	}
	return strings.Join(quoted, " ")
}

// quoteAfter returns the quote that is open after some bash, or 0.
func quoteAfter(code string, open byte) byte {
	for i := 0; i < len(code); i++ {
		switch char := code[i]; {
		case char == '\\' && open != '\'':
			i++
		case char == open:
			open = 0
		case open == 0 && isQuote(char):
			open = char
		}
	}
	return open
}
