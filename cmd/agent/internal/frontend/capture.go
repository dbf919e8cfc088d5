package frontend

import (
	"strings"
	"sync"

	"agentrc/agent/event"
)

// capture collects a command's output for the script that ran the command.
type capture struct {
	mu sync.Mutex
	// lines is nil while nothing is collected.
	lines *[]string
}

func (c *capture) swap(lines *[]string) (previous *[]string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	previous, c.lines = c.lines, lines
	return previous
}

// add reports whether text was collected.
func (c *capture) add(text string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lines != nil {
		*c.lines = append(*c.lines, strings.TrimSuffix(text, "\n"))
	}
	return c.lines != nil
}

// Capture returns what is printed during run, in the place of showing it. Notices are both returned and shown.
// Captures may nest, but not overlap.
func (u *User) Capture(run func()) string {
	var lines []string
	outer := u.capture.swap(&lines)
	run()
	u.capture.swap(outer)
	return strings.Join(lines, "\n")
}

// Emit implements UI.
func (u *User) Emit(ev event.Event) {
	if notice, ok := ev.Data.(event.Notice); ok {
		u.capture.add(notice.Text)
	}
	u.UI.Emit(ev)
}

// Print implements UI.
func (u *User) Print(text string) { u.printBy(u.UI.Print, text) }

// PrintDiff implements UI.
func (u *User) PrintDiff(diff string) { u.printBy(u.UI.PrintDiff, diff) }

// PrintAnswer implements UI.
func (u *User) PrintAnswer(text string) { u.printBy(u.UI.PrintAnswer, text) }

func (u *User) printBy(show func(string), text string) {
	captured := u.capture.add(text)
	if !captured {
		show(text)
	}
}
