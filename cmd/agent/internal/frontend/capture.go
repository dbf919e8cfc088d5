package frontend

import (
	"strings"
	"sync"

	"agentrc/agent/event"
)

// capture collects a command's output for the script that ran the command.
type capture struct {
	mu    sync.Mutex
	lines []string
}

// add reports whether text was collected, which a nil capture does not do.
func (c *capture) add(text string) bool {
	if c == nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lines = append(c.lines, strings.TrimSuffix(text, "\n"))
	return true
}

// Capturing returns the same user, but for what is printed to it, which output returns in the place of showing it.
// Notices are both returned and shown.
func (u *User) Capturing() (captured *User, output func() string) {
	collected := &capture{}
	captured = &User{UI: u.UI, Prompter: u.Prompter, capture: collected}
	captured.Notifier = event.Notifier{UI: captured}
	return captured, func() string {
		collected.mu.Lock()
		defer collected.mu.Unlock()
		return strings.Join(collected.lines, "\n")
	}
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
