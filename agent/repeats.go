package agent

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"time"

	"agentrc/agent/event"
)

const (
	// A model that repeats a call to no avail is warned, and then stopped.
	warnAtRepeats, stopAtFailures, stopAtRepeats = 3, 5, 10
	// A call that succeeds after so long may be waiting for something, and is never stopped.
	waitingCall = 5 * time.Second
)

// callKey is a hash of a call and, unless that failed, of its result. A failure's text often holds a time.
type callKey [sha256.Size]byte

// repeats notices a model that goes round in circles.
type repeats struct {
	// seen holds the calls since a file last changed, and counts those since anything new happened.
	seen   map[callKey]bool
	counts map[callKey]int
	// fresh holds the calls of the present reply.
	fresh map[callKey]bool
	// stalled: the present reply has a call that failed, or was seen before.
	stalled bool
}

func (r *repeats) add(p *passage) (count int) {
	result := p.end.Result
	text := p.Call.Name + p.Call.Args
	if !result.Failed {
		text += result.Text
		for _, image := range result.Images {
			text += string(image.Data)
		}
	}
	key := callKey(sha256.Sum256([]byte(text)))
	if r.seen == nil || !result.Failed && len(p.end.Changes) > 0 {
		r.seen, r.counts, r.fresh = map[callKey]bool{}, map[callKey]int{}, map[callKey]bool{}
	}
	// Within one reply the model has had no result to learn from.
	if r.fresh[key] {
		return 0
	}
	if !result.Failed && !r.seen[key] && !p.onlyReads() {
		clear(r.counts)
	}
	r.stalled = r.stalled || result.Failed || r.seen[key]
	r.seen[key], r.fresh[key] = true, true
	r.counts[key]++
	return r.counts[key]
}

// endReply takes a reply whose calls were all new and went well for progress.
func (r *repeats) endReply() {
	if !r.stalled {
		maps.DeleteFunc(r.counts, func(key callKey, _ int) bool { return !r.fresh[key] })
	}
	r.stalled = false
	clear(r.fresh)
}

// noticeRepeat returns a warning for the result of a model's call, if there is one.
func (a *Agent) noticeRepeat(p *passage) string {
	if p.end.Status == event.Skipped {
		return ""
	}
	count := a.repeats.add(p)
	what, limit := "failed", stopAtFailures
	if !p.end.Result.Failed {
		what, limit = "given the same result", stopAtRepeats
	}
	switch {
	case count < warnAtRepeats:
		return ""
	case !p.end.Result.Failed && p.took >= waitingCall:
		return fmt.Sprintf("\n[This same call has %s %d times running.]", what, count)
	case count >= limit:
		a.endTurn(Outcome{Stop: event.Looping, Err: fmt.Errorf("stopped, since the same call of %s has %s %d times running", p.Call.Name, what, count)})
	}
	return fmt.Sprintf("\n[Warning: this same call has %s %d times running. Do something else; at %d the turn ends.]", what, count, limit)
}
