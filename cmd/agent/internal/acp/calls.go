package acp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/cmd/agent/internal/render"
	"agentrc/cmd/agent/internal/transcript"
	"agentrc/internal/paths"
	"agentrc/tools"
	"agentrc/tools/todos"
)

const (
	// tailBytes of a running call's output show. Each update repeats them all.
	tailBytes = 4 << 10
	// callCells bounds a call's title.
	callCells = 200
)

// callKey names a call within a session: two subagents may give theirs the same id.
type callKey struct{ agent, id string }

// call is a tool call that has not ended.
type call struct {
	id    sdk.ToolCallId
	title string
	args  json.RawMessage
	// status is what the editor shows, and empty before it has heard of the call.
	status sdk.ToolCallStatus
	tail   string
	// grown is set if tail has more than the editor shows.
	grown bool
	// drafted is set while the editor knows only its name and size.
	drafted bool
}

type calls struct {
	open map[callKey]*call
	// uses counts the calls that have had an id, since an editor would take them for one.
	uses map[string]int
}

func newCalls() calls { return calls{map[callKey]*call{}, map[string]int{}} }

func (c calls) get(agent, id string) *call {
	key := callKey{agent, id}
	if c.open[key] == nil {
		c.uses[id]++
		if c.uses[id] > 1 {
			id = fmt.Sprintf("%s#%d", id, c.uses[id])
		}
		c.open[key] = &call{id: sdk.ToolCallId(id)}
	}
	return c.open[key]
}

// expect notes the arguments of a reply's calls.
func (c calls) expect(from string, parts []llm.Part) {
	for _, part := range parts {
		var wrapper struct{ Args json.RawMessage }
		if part.Name == tools.CallTool && json.Unmarshal([]byte(part.Args), &wrapper) == nil {
			part.Args = string(wrapper.Args)
		}
		c.get(from, part.ID).setArgs(part.Args)
	}
}

func (c *call) setArgs(args string) {
	c.args = nil
	if len(args) <= maxChunk && json.Valid([]byte(args)) {
		c.args = json.RawMessage(args)
	}
}

// knownArgs are the arguments that say how to show a call.
type knownArgs struct {
	Path, Plan string
	Offset     int
}

func (c *call) known() (args knownArgs) {
	_ = json.Unmarshal(c.args, &args) // what does not fit is not shown
	return args
}

// callState is how a call should show. Content and locations that are nil stay as they were.
type callState struct {
	status    sdk.ToolCallStatus
	content   []sdk.ToolCallContent
	locations []sdk.ToolCallLocation
}

// locationOf names a place in a file, or the whole file if line is not positive.
func locationOf(path string, line int) sdk.ToolCallLocation {
	if line <= 0 {
		return sdk.ToolCallLocation{Path: path}
	}
	return sdk.ToolCallLocation{Path: path, Line: new(int64(line))}
}

// patchList replaces a list in the editor, or leaves it as it is if list is nil.
func patchList[T any](list []T) (patch sdk.Patch[[]T]) {
	if list != nil {
		patch = sdk.PatchSet(list)
	}
	return patch
}

func titleOf(named event.Call) string { return transcript.Title(render.Style{}, named, callCells) }

// show tells the editor of a call, or of what has changed.
func (v *view) show(from string, named event.Call, now callState) {
	c := v.calls.get(from, named.ID)
	before, kind := *c, v.kindOf(named.Name)
	c.status, c.title = now.status, titleOf(named)
	if kind != sdk.ToolKindExecute {
		c.title = plain(c.title) // editors show a command as it is
	}
	c.title, c.drafted = nested(from != "" || named.Parent != "", c.title), false
	// A subagent's paths may start in a worktree.
	if (before.status == "" || before.drafted) && now.locations == nil && from == "" && kind != sdk.ToolKindOther {
		if args := c.known(); args.Path != "" {
			now.locations = []sdk.ToolCallLocation{locationOf(paths.Abs(v.dirs.Dir, v.dirs.Home, args.Path), args.Offset)}
		}
	}
	if before.status != "" {
		change := sdk.SessionToolCallUpdate{
			ToolCallId: c.id,
			Status:     sdk.PatchSet(now.status),
			Content:    patchList(now.content),
			Locations:  patchList(now.locations),
		}
		if c.title != before.title {
			change.Title = sdk.PatchSet(c.title)
		}
		if before.drafted {
			change.Kind, change.RawInput = sdk.PatchSet(kind), sdk.PatchSet(c.args)
		}
		v.out.send(sdk.SessionUpdate{ToolCallUpdate: &change})
		return
	}
	v.out.send(sdk.SessionUpdate{ToolCall: &sdk.SessionUpdateToolCall{
		ToolCallId: c.id,
		Title:      c.title,
		Kind:       kind,
		Status:     now.status,
		RawInput:   c.args,
		Content:    now.content,
		Locations:  now.locations,
	}})
	v.out.unended = nil
}

func (v *view) startCall(from string, start event.CallStart) {
	c := v.calls.get(from, start.ID)
	if start.Args != "" {
		c.setArgs(start.Args)
	}
	if c.status != sdk.ToolCallStatusInProgress {
		v.show(from, start.Call, callState{status: sdk.ToolCallStatusInProgress})
	}
}

func (v *view) addOutput(from string, output event.Output) {
	if c := v.calls.open[callKey{from, output.CallID}]; c != nil && c.status != "" {
		c.tail += output.Text[max(0, len(output.Text)-tailBytes):]
		c.tail, c.grown = c.tail[max(0, len(c.tail)-tailBytes):], true
	}
}

func (v *view) sendOutput() {
	for _, c := range v.calls.open {
		if c.grown {
			c.grown = false
			content := []sdk.ToolCallContent{printed(strings.ToValidUTF8(c.tail, ""))}
			v.out.send(sdk.UpdateToolCall(c.id, sdk.WithUpdateContent(content)))
		}
	}
}

func (v *view) endCall(from string, end event.CallEnd) {
	result, now := end.Result, callState{status: sdk.ToolCallStatusCompleted, content: []sdk.ToolCallContent{}}
	if result.Failed {
		now.status = sdk.ToolCallStatusFailed
	}
	plan := v.calls.get(from, end.ID).known().Plan
	switch {
	case end.Name == tools.ExitPlanTool && end.Status == event.Ran && plan != "":
		now.content = append(now.content, markdown(plan))
	case result.Diff != "":
		now.content, now.locations = diffContent(clip(result.Diff), false, v.locator(end.Writes))
	case cmp.Or(result.Show, result.Text) != "":
		now.content = append(now.content, printed(cmp.Or(result.Show, result.Text)))
	}
	v.show(from, end.Call, now)
	delete(v.calls.open, callKey{from, end.ID})
	if end.Name == todos.Name && from == "" && !result.Failed {
		entries := []sdk.PlanEntry{}
		for _, todo := range todos.Listed(result) {
			entries = append(entries, sdk.PlanEntry{
				Content: todo.Content, Priority: sdk.PlanEntryPriorityMedium, Status: sdk.PlanEntryStatus(todo.Status),
			})
		}
		v.out.send(sdk.UpdatePlan(entries...))
	}
}

// locator returns how to find the file that a diff names, among those that its call writes.
func (v *view) locator(writes []string) func(name string) string {
	return func(name string) string {
		path := paths.Abs(v.dirs.Dir, v.dirs.Home, name)
		// A subagent's names may start in a worktree.
		i := slices.IndexFunc(writes, func(written string) bool { return strings.HasSuffix(written, "/"+name) })
		if i >= 0 && !slices.Contains(writes, path) {
			return writes[i]
		}
		return path
	}
}

// abandonCalls ends the calls that got no result, as when the log could not be written.
func (v *view) abandonCalls() {
	for key, c := range v.calls.open {
		if c.status != "" {
			v.out.send(sdk.UpdateToolCall(c.id, sdk.WithUpdateStatus(sdk.ToolCallStatusFailed)))
		}
		delete(v.calls.open, key)
	}
}
