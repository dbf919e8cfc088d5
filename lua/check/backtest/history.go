package backtest

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/session"
	"agentrc/permissions"
	"agentrc/tools"
)

// pastCall is a logged call, with the gate's decision at the time.
type pastCall struct {
	tools.Call
	logged  event.Judged
	status  event.CallStatus
	subject string
	session *session.Summary
	// grants are the session's own, as they were then.
	grants []permissions.Grant
}

// pastSession holds those of a session's calls that no earlier one has.
type pastSession struct {
	summary *session.Summary
	calls   []pastCall
	// problem says what could not be read.
	problem string
}

// history reads sessions. A fork begins with a copy of its ancestors' calls, and
// ids repeat, so a call is known by its session's first ancestor and by all the calls before it.
type history struct {
	store session.Store
	seed  maphash.Seed
	seen  map[uint64]bool
}

func newHistory(store session.Store) *history {
	return &history{store, maphash.MakeSeed(), map[uint64]bool{}}
}

// oldestFirst puts ancestors before their forks, which may have been made in another folder.
func oldestFirst(summaries []session.Summary) {
	slices.SortFunc(summaries, func(a, b session.Summary) int {
		return cmp.Or(cmp.Compare(len(a.ForkOf), len(b.ForkOf)), a.Updated.Compare(b.Updated), cmp.Compare(a.ID, b.ID))
	})
}

func (h *history) read(summary *session.Summary) pastSession {
	found := pastSession{summary: summary}
	past, err := h.store.Calls(summary.ID)
	if err != nil {
		found.problem = fmt.Sprintf("Skipped session %s: %v", summary.ID, err)
		return found
	}
	if len(past.Damaged) > 0 {
		found.problem = fmt.Sprintf("Session %s has damaged lines, first line %d; the rest is replayed.",
			summary.ID, past.Damaged[0])
	}
	var lineage maphash.Hash
	lineage.SetSeed(h.seed)
	origin := summary.ID
	if len(summary.ForkOf) > 0 {
		origin = summary.ForkOf[0]
	}
	lineage.WriteString(origin)

	type callKey struct{ agent, id string }
	written := map[callKey]llm.Part{}
	var grants []permissions.Grant
	for _, ev := range past.Events {
		switch data := ev.Data.(type) {
		case event.Reply:
			for _, part := range data.Message.Calls() {
				written[callKey{ev.Agent, part.ID}] = part
			}
		case event.Granted:
			grants = slices.DeleteFunc(slices.Clone(grants), func(grant permissions.Grant) bool { return grant == data.Grant })
			if !data.Revoked {
				grants = append(grants, data.Grant)
			}
		case event.CallEnd:
			key := callKey{ev.Agent, data.ID}
			call, complete := pastCallOf(data, written[key])
			delete(written, key)
			if !complete {
				continue
			}
			identity := [...]string{call.ID, call.Name, call.Args, call.logged.Verdict, string(call.status)}
			maphash.WriteComparable(&lineage, identity)
			if sum := lineage.Sum64(); !h.seen[sum] {
				h.seen[sum] = true
				call.session = summary
				// The grant that answered a prompt is logged before the call that it was for.
				if call.logged.Verdict != permissions.Ask.String() {
					call.grants = grants
				}
				found.calls = append(found.calls, call)
			}
		}
	}
	return found
}

// pastCallOf fails for a call that the gate never decided, or whose reply was on a damaged line.
func pastCallOf(end event.CallEnd, written llm.Part) (call pastCall, complete bool) {
	if end.Judged == nil {
		return call, false
	}
	call = pastCall{logged: *end.Judged, status: end.Status, subject: end.Subject}
	call.Call = tools.Call{
		ID: end.ID, Name: end.Name, Args: end.Judged.Args,
		Origin: tools.Origin(end.Judged.Origin), Parent: end.Parent,
	}
	if call.Args != "" || call.Origin != tools.FromModel && call.Origin != tools.FromSubagent {
		return call, true
	}
	call.Name, call.Args = written.Name, written.Args
	return call, written.Name != ""
}
