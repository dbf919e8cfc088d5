package main

import (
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

// answer waits for the question that shows text, and replies.
func (c console) answer(text, reply string) {
	c.WaitUntil(func(screen string) bool {
		question := screen[max(0, strings.LastIndex("\n"+screen, "\n? ")):]
		return strings.Contains(question, text) && strings.HasSuffix(question, "/n]")
	})
	c.Type(reply + termtest.Enter)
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
