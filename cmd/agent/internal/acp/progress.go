package acp

import (
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/render"
)

// progressEvery is how often a call that is still being written tells its size.
const progressEvery = 250 * time.Millisecond

// showActivity shows what an agent does apart from the conversation as a call, which an editor draws as under way.
func (v *view) showActivity(from string, activity event.Activity) {
	under := v.activities[from]
	if activity.Text == "" {
		if last := len(under) - 1; last >= 0 {
			v.out.send(sdk.UpdateToolCall(under[last], sdk.WithUpdateStatus(sdk.ToolCallStatusCompleted)))
			v.activities[from] = under[:last]
		}
		return
	}
	if v.out.session == "" { // it would be over by the time that it showed
		return
	}
	id := sdk.ToolCallId("activity_" + rand.Text())
	v.activities[from] = append(under, id)
	v.out.send(sdk.SessionUpdate{ToolCall: &sdk.SessionUpdateToolCall{
		ToolCallId: id,
		Title:      nested(from != "", plain(v.mask(strings.ToUpper(activity.Text[:1])+activity.Text[1:]))),
		Kind:       sdk.ToolKindThink,
		Status:     sdk.ToolCallStatusInProgress,
	}})
	v.out.unended = nil
}

// draft is a call that the model is still writing. Only its size shows, since half a secret cannot be masked.
type draft struct {
	name string
	size int
	// id is empty until the editor has heard of it, which was last at told.
	id   sdk.ToolCallId
	told time.Time
}

func (v *view) showDraft(piece event.Draft) {
	if piece.Name != "" {
		v.drafts = append(v.drafts, &draft{name: piece.Name, told: time.Now()})
	}
	if len(v.drafts) == 0 {
		return
	}
	d := v.drafts[len(v.drafts)-1]
	d.size += len(piece.Args)
	if time.Since(d.told) < progressEvery {
		return
	}
	d.told = time.Now()
	title := plain(fmt.Sprintf("%s (%.1f kB so far)", render.Line(d.name, callCells), float64(d.size)/1000))
	if d.id != "" {
		v.out.send(sdk.UpdateToolCall(d.id, sdk.WithUpdateTitle(title)))
		return
	}
	d.id = sdk.ToolCallId("draft_" + rand.Text())
	v.out.send(sdk.SessionUpdate{ToolCall: &sdk.SessionUpdateToolCall{
		ToolCallId: d.id, Title: title, Kind: v.kindOf(d.name), Status: sdk.ToolCallStatusPending,
	}})
	v.out.unended = nil
}

// settleDrafts lets the calls of a finished reply go on where their drafts show. The other drafts came to nothing.
func (v *view) settleDrafts(reply event.Reply) {
	made := reply.Message.Calls()
	for i, d := range v.drafts {
		switch {
		case d.id == "":
		case i < len(made) && made[i].Name == d.name:
			c := v.calls.get("", made[i].ID)
			c.id, c.status, c.drafted = d.id, sdk.ToolCallStatusPending, true
		default:
			v.out.send(sdk.UpdateToolCall(d.id, sdk.WithUpdateStatus(sdk.ToolCallStatusFailed)))
		}
	}
	v.drafts = nil
}

// showStep tells, in the call that started a subagent, what that last said.
func (v *view) showStep(from string, reply event.Reply) {
	if said := strings.TrimSpace(reply.Message.Text()); said != "" {
		v.addOutput("", event.Output{CallID: from, Text: v.mask(said) + "\n"})
	}
}

// nested marks the title of what a subagent or a script does.
func nested(is bool, title string) string {
	if is {
		return "↳ " + title
	}
	return title
}
