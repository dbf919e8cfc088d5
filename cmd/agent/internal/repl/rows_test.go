package repl

import (
	"strconv"
	"strings"
	"testing"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/render"
	"agentrc/permissions"
	"agentrc/tools"
)

func TestCallsAreToldInPlainWords(t *testing.T) {
	for _, c := range []struct {
		name, subject string
		status        event.CallStatus
		result        tools.Result
		want          string
	}{
		{"exit_plan_mode", "", event.Ran, tools.Text("The user approved the plan. Carry it out."), "✓ plan approved"},
		{"exit_plan_mode", "", event.Ran, tools.Text("The user rejected the plan. Revise it. They said: Carry it out."),
			"✗ plan not approved"},
		{"terminal_action", "exit", event.Ran, tools.Text("That happens when this turn ends."), "✓ after this turn: exit"},
		{"edit_file", "a", event.Ran, tools.Failure("old_string was not found in a. Use read_file."),
			"✗ edit a · the old text was not found in a"},
		{"execute_command", "rm a", event.Declined, tools.Failure("The user declined. Do not retry."), "✗ $ rm a · declined"},
		{"write_file", "a", event.Denied, tools.Failure("Denied: not in plan mode" + permissions.ReadOnlyAdvice + "plan"),
			"✗ write a · Denied: not in plan mode"},
		{"read_file", ".", event.Ran, tools.Failure(". is a folder. List it."), "✗ read . · . is a folder"},
		{"execute_command", "true", event.Ran, tools.Text("[no output]"), "✓ $ true · 0.0s"},
		{"mcp_tracker__get_issue", `{"id":7}`, event.Ran, tools.Text("a\nb"), "✓ tracker: get issue id=7 · 2 lines"},
	} {
		end := event.CallEnd{Call: event.Call{Name: c.name, Subject: c.subject}, Status: c.status, Result: c.result}
		if got := strings.Join(finishedCall{CallEnd: end}.rows(render.Style{Width: 80}, true), "\n"); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestADraftIsReadWhereverItIsCut(t *testing.T) {
	const args = `{"path": "a\/\u00e9.py", "content": "one\ntwo \\n\nthree\n"}`
	for cut := range len(args) {
		var d draft
		d.add(event.Draft{Name: tools.WriteTool, Args: args[:cut]})
		d.add(event.Draft{Args: args[cut:]})
		if got := d.row().draw(render.Style{Width: 80}); got != "writing a/é.py · 3 lines" {
			t.Errorf("cut at %d: %s", cut, got)
		}
	}
}

func TestAVeryLongTurnIsKeptAndReplayedInPart(t *testing.T) {
	turn := []event.Event{{Data: event.Prompt{Text: "go"}}}
	for i := range 2 * maxDetails {
		call := event.Call{Name: tools.DeleteTool, Subject: strconv.Itoa(i)}
		turn = append(turn, event.Event{Data: event.CallEnd{Call: call, Status: event.Ran}})
	}
	var live, resumed view
	for _, ev := range turn {
		live.apply(render.Style{Width: 80}, ev)
	}
	if len(live.details) != maxDetails || live.details[0].call.Subject != strconv.Itoa(maxDetails) {
		t.Errorf("%d are kept, from %s", len(live.details), live.details[0].call.Subject)
	}
	shown := resumed.replay(render.Style{Width: 80}, turn)
	if strings.Count(shown, "✓") != replayedEvents || !strings.Contains(shown, "you> go\n\n… earlier steps\n") {
		t.Errorf("the replay is:\n%s", shown)
	}
}

func TestEachTerminalGetsTheNotificationThatItKnows(t *testing.T) {
	for name, want := range map[string]string{
		"xterm-256color": "\x1b]9;a;b\x1b\\",
		"xterm-kitty":    "\x1b]99;;a;b\x1b\\",
		"foot":           "\x1b]777;notify;agent;a,b\x1b\\",
	} {
		getenv := func(key string) string { return map[string]string{"TERM": name}[key] }
		if got := notification(getenv, "a;b"); got != want {
			t.Errorf("%s gets %q", name, got)
		}
	}
}

// FuzzRow holds that a call's rows are safe and fit, whatever the model and the tool wrote.
func FuzzRow(f *testing.F) {
	f.Add("a long subject 日本語 \x1b[2J that goes on and on", "one\n\x1b]2;two\a\n[exit status 1]", uint8(20))
	f.Fuzz(func(t *testing.T, subject, result string, extra uint8) {
		style := render.Style{Width: 20 + int(extra)}
		for _, name := range []string{tools.CommandTool, tools.TaskTool, tools.ReadTool, subject} {
			for _, outcome := range []tools.Result{tools.Text(result), tools.Failure(result)} {
				call := event.CallEnd{Call: event.Call{Name: name, Subject: subject}, Status: event.Ran, Result: outcome}
				for _, row := range (finishedCall{CallEnd: call}).rows(style, true) {
					if render.Cells(row) > style.Width || strings.ContainsAny(row, "\x1b\a\r\n") {
						t.Errorf("in %d columns: %q", style.Width, row)
					}
				}
			}
		}
	})
}

func TestATurnThatStartsByItselfLeavesTheCallsToOpen(t *testing.T) {
	var v view
	v.keep(detail{reasoning: "a thought"})
	v.message(render.Style{Width: 80}, event.Prompt{Text: "go on", Automatic: true})
	if len(v.details) != 1 {
		t.Error("the user's own turn can no longer be opened")
	}
	v.message(render.Style{Width: 80}, event.Prompt{Text: "next"})
	if len(v.details) != 0 {
		t.Error("an earlier turn is still listed")
	}
}
