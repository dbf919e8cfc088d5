package trajectory

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/internal/mask"
	"agentrc/internal/testkit"
	"agentrc/tools"
)

func readEvents(t testing.TB, events ...event.Event) *Trajectory {
	read, err := Read(Source{Secrets: &mask.Masker{}, KnowsCost: func(string, llm.Usage) bool { return true }, Events: func(yield func(event.Event, error) bool) {
		for _, ev := range events {
			if !yield(ev, nil) {
				return
			}
		}
	}})
	testkit.Must(t, err)
	return read
}

// delegation is a call whose subagent gets a prompt.
func delegation(id, text string) []event.Event {
	call := event.Call{ID: id, Name: "task"}
	return []event.Event{
		{Data: event.Reply{Response: llm.Response{Message: llm.Message{Role: llm.Assistant, Parts: []llm.Part{{Kind: llm.PartCall, ID: id, Name: "task", Args: "{}"}}}}}},
		{Data: event.CallStart{Call: call}},
		{Agent: id, Data: event.Prompt{Text: text}},
		{Data: event.CallEnd{Call: call, Result: tools.Text(text)}},
	}
}

func TestACallIDThatIsUsedAgainNamesAnotherSubagent(t *testing.T) {
	read := readEvents(t, append(delegation("call_0", "one"), delegation("call_0", "two")...)...)
	for i, want := range []string{"one", "two"} {
		found, child := read.Steps[i].Observation.Results[0], read.Subagents[i]
		if *found.Content != want || found.Subagents[0].TrajectoryID != child.TrajectoryID || len(child.Steps) != 1 || child.Steps[0].Message != want {
			t.Errorf("%s: got %+v and %+v", want, found, child)
		}
	}
}

func TestWhatACompactionKeepsIsCopiedAfterIt(t *testing.T) {
	events := append([]event.Event{{Data: event.Prompt{Text: "old"}}, {Data: event.Prompt{Text: "kept"}}}, delegation("a", "found")...)
	steps := readEvents(t, append(events, event.Event{Data: event.Compacted{Summary: "in short", Kept: 3}})...).Steps
	if len(steps) != 6 || !strings.Contains(*steps[3].Observation.Results[0].Content, "in short") {
		t.Fatalf("got %d steps", len(steps))
	}
	if said, reply := steps[4], steps[5]; !said.Copied || said.Message != "kept" || !reply.Copied || *reply.Observation.Results[0].Content != "found" {
		t.Errorf("got %+v and %+v", said, reply)
	}
}

// A kill or a damaged line can take any event away.
func TestALogWithGapsStillHasEachResultBesideItsCall(t *testing.T) {
	whole := append(delegation("a", "x"), event.Event{Data: event.Undone{Turns: 3}}, event.Event{Data: event.Redone{}}, event.Event{Data: event.Compacted{Kept: 1}})
	for present := range 1 << len(whole) {
		var events []event.Event
		for i, ev := range whole {
			if present>>i&1 == 1 {
				events = append(events, ev)
			}
		}
		steps := readEvents(t, events...).Steps
		if len(steps) == 0 {
			t.Fatalf("%b: no steps", present)
		}
		for _, step := range steps {
			for _, found := range step.Observation.Results {
				if found.CallID != "" && (len(step.Calls) != 1 || step.Calls[0].ID != found.CallID) {
					t.Errorf("%b: %+v", present, step)
				}
			}
		}
	}
}

func BenchmarkReadAndWrite(b *testing.B) {
	for _, calls := range []int{100, 10_000} {
		var events []event.Event
		for i := range calls {
			events = append(events, delegation(fmt.Sprint(i), strings.Repeat("a line of about forty bytes, like most\n", 50))...)
		}
		b.Run(fmt.Sprint(calls), func(b *testing.B) {
			file, err := Reserve(filepath.Join(b.TempDir(), "t.json"))
			testkit.Must(b, err)
			for b.Loop() {
				testkit.Must(b, file.Write(readEvents(b, events...)))
			}
		})
	}
}
