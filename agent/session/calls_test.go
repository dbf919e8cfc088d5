package session

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/internal/paths"
	"agentrc/tools"
)

func TestCallsAgreesWithRead(t *testing.T) {
	const decoy = `,"result":{"text":"x"},"kind":"granted",`
	store := Store{Dir: t.TempDir()}
	log := store.New(paths.Dirs{Workspace: "/w", Dir: "/w"})
	defer log.Close()
	reply := event.Reply{Response: llm.Response{Message: llm.Message{Parts: []llm.Part{{Kind: llm.PartCall, ID: "1", Args: decoy}}}}}
	end := event.CallEnd{Call: event.Call{ID: "1", Subject: decoy}, Status: event.Ran, Judged: &event.Judged{Verdict: "ask", Args: decoy}, Result: tools.Text(strings.Repeat(decoy, 10_000))}
	for _, record := range []event.Record{event.Prompt{Text: decoy}, reply, event.Granted{Revoked: true}, event.CallStart{Call: end.Call}, end} {
		if _, err := log.Append(decoy, record); err != nil {
			t.Fatal(err)
		}
	}
	content, err := os.ReadFile(store.path(log.ID()))
	if err != nil {
		t.Fatal(err)
	}
	last := string(content[strings.LastIndex(string(content), `{"seq":`):])
	// Junk, a record behind the NULs of a power cut, and a line that is still being written.
	if _, err := log.file.WriteString("junk\n" + `{"seq":7,"kind":"note` + "\x00\x00" + last + last[:50]); err != nil {
		t.Fatal(err)
	}

	whole, err := store.Read(log.ID())
	if err != nil {
		t.Fatal(err)
	}
	end.Result = tools.Result{}
	want := []event.Event{whole.Events[2], whole.Events[3], whole.Events[5], whole.Events[6]}
	want[2].Data, want[3].Data = end, end
	got, err := store.Calls(log.ID())
	if err != nil || !reflect.DeepEqual(got.Events, want) || !slices.Equal(got.Damaged, []int{7}) {
		t.Errorf("got %.200v, %v\nwant %.200v, with line 7 damaged", got, err, want)
	}
}
