package main

import (
	"regexp"
	"strings"

	"agentrc/cmd/agent/internal/termtest"
)

// console is the program in a terminal.
type console struct{ *termtest.Terminal }

func (r *rig) terminal(args ...string) console {
	return console{termtest.Start(r.TB, r.command(args...), 100, 40)}
}

// repl starts the program and waits for its prompt.
func (r *rig) repl(args ...string) console {
	c := r.terminal(args...)
	c.idle()
	return c
}

// awaits waits until the last row of the screen starts with prompt.
func (c console) awaits(prompt string) {
	c.WaitUntil(func(screen string) bool {
		return strings.HasPrefix(screen[strings.LastIndexByte(screen, '\n')+1:], prompt)
	})
}

// shows waits until text is on the screen itself.
func (c console) shows(text string) {
	c.WaitUntil(func(screen string) bool { return strings.Contains(screen, text) })
}

// idle waits for an empty prompt with nothing under way.
func (c console) idle() {
	c.WaitUntil(func(screen string) bool {
		return strings.HasSuffix(screen, "\nyou>") && !strings.ContainsAny(screen, "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	})
}

// say sends a line, and waits for some text and then for the agent to be idle.
func (c console) say(line, awaited string) {
	c.Type(line + termtest.Enter)
	c.WaitFor(awaited)
	c.idle()
}

// openChoices matches the selected choice of a question, its refusal, or the prompt for a typed answer.
var openChoices = regexp.MustCompile(`(?m)^> \w{1,3}  \S|^  n  No|/n]\z`)

// asked waits until a question that shows text takes its answer.
func (c console) asked(text string) {
	c.WaitUntil(func(screen string) bool { return strings.Contains(screen, text) && openChoices.MatchString(screen) })
}

// answer waits for the question that shows text, and types the reply and Enter.
func (c console) answer(text, reply string) {
	c.asked(text)
	open := c.Text()
	c.Type(reply + termtest.Enter)
	c.WaitUntil(func(string) bool { return c.Text() != open })
}

func (c console) quit() int {
	c.Type(termtest.Ctrl('d'))
	return c.Wait()
}

// pick filters the open picker down to one item, and takes it.
func (c console) pick(title, filter string) {
	c.WaitFor(title)
	c.Type(filter)
	c.Type(termtest.Enter)
}
