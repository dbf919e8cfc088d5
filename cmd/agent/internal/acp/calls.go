package acp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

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
	id    string
	title string
	args  json.RawMessage
	// status is what the editor shows, and empty before it has heard of the call.
	status status
	tail   string
	// grown: tail has more than the editor shows.
	grown bool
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
		if c.uses[id]++; c.uses[id] > 1 {
			id = fmt.Sprintf("%s#%d", id, c.uses[id])
		}
		c.open[key] = &call{id: id}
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
	if c.args = nil; len(args) <= maxChunk && json.Valid([]byte(args)) {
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

// callState is how a call should show. Content and places that are nil stay as they were.
type callState struct {
	status    status
	content   []callContent
	locations []location
}

func titleOf(named event.Call) string { return transcript.Title(render.Style{}, named, callCells) }

// show tells the editor of a call, or of what has changed.
func (v *view) show(from string, named event.Call, now callState) {
	c := v.calls.get(from, named.ID)
	before, kind := *c, v.kindOf(named.Name)
	if c.status, c.title = now.status, titleOf(named); kind != "execute" {
		c.title = plain(c.title) // editors show a command as it is
	}
	if from != "" || named.Parent != "" {
		c.title = "↳ " + c.title
	}
	if before.status != "" {
		change := toolCall{ID: c.id, Status: now.status, Content: now.content, Locations: now.locations}
		if c.title != before.title {
			change.Title = c.title
		}
		v.out.send(changed(change))
		return
	}
	// A subagent's paths may start in a worktree.
	if args := c.known(); now.locations == nil && args.Path != "" && from == "" && kind != "other" {
		now.locations = []location{{Path: paths.Abs(v.dirs.Dir, v.dirs.Home, args.Path), Line: max(0, args.Offset)}}
	}
	v.out.send(callUpdate{tag{"tool_call"}, toolCall{c.id, c.title, kind, now.status, c.args, now.content, now.locations}})
	v.out.unended = nil
}

func (v *view) startCall(from string, start event.CallStart) {
	c := v.calls.get(from, start.ID)
	if start.Args != "" {
		c.setArgs(start.Args)
	}
	if c.status != inProgress {
		v.show(from, start.Call, callState{status: inProgress})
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
			v.out.send(changed(toolCall{ID: c.id, Content: []callContent{printed(strings.ToValidUTF8(c.tail, ""))}}))
		}
	}
}

func (v *view) endCall(from string, end event.CallEnd) {
	result, now := end.Result, callState{status: completed, content: []callContent{}}
	if result.Failed {
		now.status = failed
	}
	switch plan := v.calls.get(from, end.ID).known().Plan; {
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
		entries := []planEntry{}
		for _, todo := range todos.Listed(result) {
			entries = append(entries, planEntry{todo.Content, "medium", todo.Status})
		}
		v.out.send(planUpdate{tag{"plan"}, entries})
	}
}

// locator returns how to find the file that a diff names, among those that its call writes.
func (v *view) locator(writes []string) func(name string) string {
	return func(name string) string {
		path := paths.Abs(v.dirs.Dir, v.dirs.Home, name)
		// A subagent's names may start in a worktree.
		if i := slices.IndexFunc(writes, func(written string) bool { return strings.HasSuffix(written, "/"+name) }); i >= 0 && !slices.Contains(writes, path) {
			return writes[i]
		}
		return path
	}
}

// abandonCalls ends the calls that got no result, as when the log could not be written.
func (v *view) abandonCalls() {
	for key, c := range v.calls.open {
		if c.status != "" {
			v.out.send(changed(toolCall{ID: c.id, Status: failed}))
		}
		delete(v.calls.open, key)
	}
}
