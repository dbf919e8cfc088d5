package agenttest

import (
	"context"
	"slices"
	"strings"
	"sync"

	"agentrc/agent/event"
)

// StopTurn is the answer of a user who interrupts the turn instead.
const StopTurn = "^C"

// UI is a user who follows a script. Once that has ended, there is nobody to ask.
type UI struct {
	// OnAsk, if set, runs while a question is open.
	OnAsk func()

	interrupt func()
	mu        sync.Mutex
	answers   []string
	events    []event.Event
	questions []event.Question
}

// Answer queues answers: each a key, and after a space any text.
func (u *UI) Answer(answers ...string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.answers = append(u.answers, answers...)
}

// Questions returns all that were put.
func (u *UI) Questions() []event.Question {
	u.mu.Lock()
	defer u.mu.Unlock()
	return slices.Clone(u.questions)
}

// Emit implements event.UI.
func (u *UI) Emit(each event.Event) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.events = append(u.events, each)
}

// Ask implements event.UI.
func (u *UI) Ask(_ context.Context, question event.Question) (event.Answer, error) {
	if u.OnAsk != nil {
		u.OnAsk()
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.questions = append(u.questions, question)
	if len(u.answers) == 0 {
		return event.Answer{}, event.ErrNobody
	}
	key, text, _ := strings.Cut(u.answers[0], " ")
	u.answers = u.answers[1:]
	if key == StopTurn {
		u.interrupt()
		return event.Answer{}, context.Canceled
	}
	return event.Answer{Key: key, Text: text}, nil
}

// Pick implements event.UI.
func (*UI) Pick(context.Context, string, []string) (int, error) { return 0, event.ErrNobody }

// Input implements event.UI.
func (*UI) Input(context.Context, string) (string, error) { return "", event.ErrNobody }

// Shown returns the payloads of one type that the user was shown.
func Shown[T event.Payload](r *Rig) []T {
	r.UI.mu.Lock()
	defer r.UI.mu.Unlock()
	return payloads[T](r.UI.events)
}

// Notices returns the notices and warnings, one a line.
func (r *Rig) Notices() string {
	var lines []string
	for _, notice := range Shown[event.Notice](r) {
		lines = append(lines, notice.Text)
	}
	return strings.Join(lines, "\n")
}

func payloads[T event.Payload](events []event.Event) (found []T) {
	for _, each := range events {
		if payload, is := each.Data.(T); is {
			found = append(found, payload)
		}
	}
	return found
}
