package agent

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"time"

	"agentrc/agent/event"
	"agentrc/agent/gate"
)

const (
	// A model that repeats a call to no avail is warned, and then stopped.
	warnAtRepeats, stopAtFailures, stopAtRepeats = 3, 5, 10
	// A call that succeeds after so long may be waiting for something, and is never stopped.
	waitingCall = 5 * time.Second
)

// callKey is a hash of a call and, unless that failed, of its result. A failure's text often holds a time.
type callKey [sha256.Size]byte

func keyOf(call gate.Finished) callKey {
	hash, result := sha256.New(), call.End.Result
	hash.Write([]byte(call.Call.Name + call.Call.Args))
	if !result.Failed {
		hash.Write([]byte(result.Text))
		for _, image := range result.Images {
			hash.Write(image.Data)
		}
	}
	return callKey(hash.Sum(nil))
}

// repeats notices a model that goes round in circles.
type repeats struct {
	// seen holds the calls since a file last changed, and inReply those of the present reply.
	seen, inReply map[callKey]bool
	// counts is how often each was made since anything new happened.
	counts map[callKey]int
	// stalled is set if the present reply has a call that failed, or was seen before.
	stalled bool
}

// add returns how often the call has now been made in vain.
func (r *repeats) add(call gate.Finished) int {
	key, failed := keyOf(call), call.End.Result.Failed
	if r.seen == nil || !failed && call.End.ChangesWork() {
		r.seen, r.inReply, r.counts = map[callKey]bool{}, map[callKey]bool{}, map[callKey]int{}
	}
	// Within one reply the model has had no result to learn from.
	if r.inReply[key] {
		return 0
	}
	if !failed && !r.seen[key] && !call.OnlyReads {
		clear(r.counts)
	}
	r.stalled = r.stalled || failed || r.seen[key]
	r.seen[key], r.inReply[key] = true, true
	r.counts[key]++
	return r.counts[key]
}

// endReply takes a reply whose calls were all new and went well for progress.
func (r *repeats) endReply() {
	if !r.stalled {
		maps.DeleteFunc(r.counts, func(key callKey, _ int) bool { return !r.inReply[key] })
	}
	r.stalled = false
	clear(r.inReply)
}

// Stopping implements gate.Observer.
func (t *turn) Stopping() bool { return t.agent.ending.Load() != nil }

// CallFinished implements gate.Observer.
func (t *turn) CallFinished(ctx context.Context, call gate.Finished) (warning string) {
	if call.End.Status == event.Skipped {
		return ""
	}
	if call.End.Status == event.Ran {
		t.sections.Touch(ctx, call.Paths)
	}
	count, failed := t.repeats.add(call), call.End.Result.Failed
	what, limit := "given the same result", stopAtRepeats
	if failed {
		what, limit = "failed", stopAtFailures
	}
	repeated := fmt.Sprintf("has %s %d times running", what, count)
	switch {
	case count < warnAtRepeats:
		return ""
	case !failed && call.Took >= waitingCall:
		return fmt.Sprintf("\n[This same call %s.]", repeated)
	case count >= limit:
		err := fmt.Errorf("stopped, since the same call of %s %s", call.Call.Name, repeated)
		t.agent.endTurn(Outcome{Stop: event.Looping, Err: err})
	}
	return fmt.Sprintf("\n[Warning: this same call %s. Do something else; at %d the turn ends.]", repeated, limit)
}
