package checkpoint

import (
	"iter"
	"maps"
	"strconv"
	"time"

	"agentrc/internal/intercept"
)

// The stamper notes how a command has left each path, soon after it is done with
// it. A later change, which no held call announces, is then known to be someone else's.
const (
	stampDelay = 10 * time.Millisecond
	// maxIdle bounds the wait between two looks at a file that stays open.
	maxIdle = 2 * time.Second
)

// stampOf tells the versions of a path apart, with no need for its content.
func stampOf(now found) State {
	if !now.hasContent() {
		return now.State
	}
	return State{kind: other, id: versionOf(&now.info) + "-" + strconv.FormatUint(uint64(now.mode), 8)}
}

// activity is what commands are still at work on.
type activity struct {
	// calling has the paths on which a call may not have taken effect yet.
	calling map[*touched]bool
	writing map[uint64]intercept.Kind
}

// activityOn must be called before the paths are read, or one could change between the two.
func activityOn(all iter.Seq[*touched]) activity {
	a := activity{calling: map[*touched]bool{}, writing: map[uint64]intercept.Kind{}}
	sandboxes := map[intercept.Processes]bool{}
	for t := range all {
		if t.left != nil {
			continue
		}
		for _, call := range t.calls {
			a.calling[t] = a.calling[t] || !call.Returned()
			if t.mayBeOpen {
				sandboxes[call.Processes()] = true
			}
		}
	}
	for processes := range sandboxes {
		maps.Copy(a.writing, processes.Writing())
	}
	return a
}

// busy reports whether a command may yet change a path with no further call.
func (a activity) busy(t *touched, now *found) bool {
	_, open := a.writing[now.info.Ino]
	return t.left == nil && (a.calling[t] || open && now.kind == file)
}

// stampIn starts the stamper, unless it will run sooner. The caller holds the lock.
func (k *Keeper) stampIn(wait time.Duration) {
	wait = max(wait, time.Until(k.stamperRests))
	due := time.Now().Add(wait)
	if k.stamper == nil || due.Before(k.stamperDue) {
		k.stopStamper()
		k.stamper, k.stamperDue = time.AfterFunc(wait, k.stamp), due
	}
}

func (k *Keeper) stopStamper() {
	if k.stamper != nil {
		k.stamper.Stop()
		k.stamper = nil
	}
}

func (k *Keeper) stamp() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.stopStamper()
	began, due := time.Now(), map[string]*touched{}
	for path, t := range k.unstamped {
		if time.Until(t.due) <= 0 {
			due[path] = t
		}
	}
	activity := activityOn(maps.Values(due))
	for path, t := range due {
		now := read(path, -1)
		// A file with hard links can change by a call on another name.
		if activity.busy(t, &now) || now.inode != 0 {
			t.idle = min(2*t.idle, maxIdle)
			t.due = time.Now().Add(t.idle)
			continue
		}
		t.left = new(stampOf(now))
		if t.wasReplaced(&now) {
			t.left = &replaced
		}
		delete(k.unstamped, path)
		k.journal.add(path, t)
	}
	_ = k.journal.flush() // the next call that is held reports a failure
	k.journal.markAlive()
	// Calls wait while it runs, so it takes a tenth of the time at most.
	k.stamperRests = time.Now().Add(min(9*time.Since(began), maxIdle))
	for _, t := range k.unstamped {
		k.stampIn(max(time.Until(t.due), stampDelay))
	}
}

// replaced stands for the last state of a file that a command had open until someone else took its name.
var replaced = State{kind: other, id: "replaced"}

// wasReplaced reports whether the file that the last call opened has lost its name with no call.
func (t *touched) wasReplaced(now *found) bool { return t.opened != 0 && t.opened != now.info.Ino }
