package session_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/session"
	"agentrc/tools"
)

type history struct {
	session.Conversation
	calls int
}

// step adds a call, whose result holds word. before comes between the two.
func (h *history) step(word string, end event.CallEnd, before ...event.Record) {
	h.calls++
	end.ID = fmt.Sprint("c", h.calls)
	end.Result.Text = word + strings.Repeat(" padding", 100)
	call := llm.Part{Kind: llm.PartCall, ID: end.ID, Name: "read_file", Args: `{"path":"a.go"}`}
	h.Apply(event.Reply{Response: llm.Response{Message: llm.Message{Parts: []llm.Part{call}}}})
	for _, record := range before {
		h.Apply(record)
	}
	h.Apply(end)
}

func (h *history) turn(words ...string) {
	h.Apply(event.Prompt{Text: "go"})
	for _, word := range words {
		h.step(word, event.CallEnd{})
	}
	h.Apply(event.Reply{Response: llm.Response{Message: llm.Message{Parts: []llm.Part{llm.TextPart("done")}}}})
}

func (h *history) clear() { h.Apply(event.Cleared{Span: len(h.Messages)}) }

func (h *history) holds(word string) bool { return strings.Contains(fmt.Sprint(h.Messages), word) }

func TestAClearingLeavesTheUsersWordsAndWhatIsPinned(t *testing.T) {
	pins := func(topic, text string) event.CallEnd {
		return event.CallEnd{Result: tools.Result{Pins: map[string]string{topic: text}}}
	}
	h := &history{}
	h.Apply(event.Prompt{Text: "go"})
	h.step("OUTPUT", event.CallEnd{}, event.Note{Text: "NOTE"})
	h.step("REASON", event.CallEnd{Status: event.Declined})
	h.step("PLAN", event.CallEnd{Call: event.Call{Name: tools.ExitPlanTool}})
	h.step("SCRIPT", event.CallEnd{}, event.CallEnd{Call: event.Call{ID: "inner", Parent: "c4"}, Status: event.Declined})
	h.step("CHOICE", event.CallEnd{Call: event.Call{Name: tools.AskTool}})
	h.step("TYPED", event.CallEnd{QuotesUser: true})
	h.step("SKILL", pins("skill:a", "a"))
	h.step("STALE", pins("todos", "1"))
	h.step("TODOS", pins("todos", "2"))
	h.turn()
	h.clear()
	for word, want := range map[string]bool{
		"OUTPUT": false, "STALE": false, "NOTE": true, "REASON": true, "PLAN": true, "SCRIPT": true, "CHOICE": true,
		"SKILL": true, "TODOS": true, "TYPED": true,
	} {
		if h.holds(word) != want {
			t.Errorf("%s is there: %v", word, !want)
		}
	}
}

func TestAnUndoTakesBackTheClearingsOfItsTurns(t *testing.T) {
	h := &history{}
	h.turn("FIRST", "SECOND")
	h.clear()
	h.turn("THIRD")
	want := h.Messages
	h.turn("FOURTH", "FIFTH")
	h.clear()
	h.turn("SIXTH")
	h.Apply(event.Undone{Turns: 2})
	if !reflect.DeepEqual(h.Messages, want) {
		t.Fatalf("got  %v\nwant %v", h.Messages, want)
	}
	h.Apply(event.Redone{})
	if _, result, _ := h.ClearedCall(5); h.holds("FIFTH") || !h.holds("SIXTH") || !strings.Contains(fmt.Sprint(result), "FIFTH") {
		t.Errorf("after the redo, call 5 gave %v, in %v", result, h.Messages)
	}
	h.Apply(event.Undone{Turns: 2})
	if !reflect.DeepEqual(h.Messages, want) {
		t.Errorf("the second undo gave %v", h.Messages)
	}
}

func TestACallCanBeHadWhileItsListOutlastsCompactions(t *testing.T) {
	h := &history{}
	h.turn("FIRST")
	h.turn("SECOND")
	h.clear()
	h.Apply(event.Compacted{Summary: "so far", Kept: 3})
	for number, want := range map[int]bool{-1: false, 0: false, 1: false, 2: true, 3: false} {
		if _, _, found := h.ClearedCall(number); found != want {
			t.Errorf("call %d is found: %v", number, found)
		}
	}
}

func TestAResultThatTheProviderRefusedIsNotGivenBack(t *testing.T) {
	h := &history{}
	h.Apply(event.Prompt{Text: "go"})
	h.step("FINE", event.CallEnd{})
	h.step("REFUSED", event.CallEnd{})
	h.Apply(event.Withheld{})
	h.turn()
	h.clear()
	if _, result, found := h.ClearedCall(2); !found || strings.Contains(fmt.Sprint(result), "REFUSED") {
		t.Errorf("found is %v, with %v", found, result)
	}
}
