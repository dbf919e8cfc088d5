package checkpoint

import (
	"maps"
	"path/filepath"

	"agentrc/internal/intercept"
)

// take returns what commands have changed since it was last called. Until logged is called, the journal
// has it too. If newTurn, it saves the files that are still being written as they now stand.
func (k *Keeper) take(newTurn bool) (record Record, logged func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.recover()
	logged = k.journal.rotate()
	if newTurn {
		k.spent = 0
		clear(k.passing)
	}
	changes, rules := k.overtaken, k.store.newIgnores()
	activity := activityOn(maps.Values(k.touched))
	for path, t := range k.touched {
		changes = append(changes, k.conclude(path, t, activity, rules, newTurn))
	}
	_ = k.journal.flush() // the next call that is held reports a failure

	for _, c := range byPath(changes) {
		if !c.cancelsOut() {
			record.Changes = append(record.Changes, c)
		}
	}
	for _, dir := range k.generated.drain() {
		k.missed.add(generated, dir)
	}
	record.Uncovered = k.missed.phrases()
	k.overtaken, k.missed, k.spares = nil, gaps{dirs: k.store.dirs}, 0
	clear(k.names)
	return record, logged
}

// unrecorded returns the paths that take would look at now.
func (k *Keeper) unrecorded() map[string]bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	paths := map[string]bool{}
	for path := range k.touched {
		paths[path] = true
	}
	return paths
}

// conclude returns a path's change, and forgets the path unless a command is still at work on it.
func (k *Keeper) conclude(path string, t *touched, activity activity, rules *ignores, newTurn bool) Change {
	if t.linked && !activity.calling[t] {
		k.store.objects.release(t.before.id, path) // the call failed
	}
	now := k.store.look(path)
	change := k.store.changeOfPath(rules, path, t, now.State)
	if t.left == nil && t.wasReplaced(&now) {
		t.left = &replaced
	}
	overtaken := t.left != nil && *t.left != stampOf(now)
	switch {
	case t.before.id == versionOf(&now.info) && t.before.mode == now.mode:
		change.After = t.before
	case overtaken && !change.cancelsOut():
		change.After = *t.left
	case now.kind == other:
		change.After = State{}
	}

	busy := activity.busy(t, &now)
	switch {
	case change.cancelsOut() || overtaken:
	case filepath.Base(path) == indexFile && k.store.gitFolderOf(t.root, path) != "":
		_ = k.store.objects.copy(&now, k.spareRoom) // to tell a refresh of it from a change
	case !change.Ignored && now.hasContent() && (now.hashed || !busy):
		k.saveForDiff(&now)
	}
	if t.expendable && !overtaken && !newTurn && !change.cancelsOut() {
		k.passing[path] = change.After
	}
	if busy {
		k.carryOver(t, &now, activity, newTurn)
	} else {
		delete(k.touched, path)
		delete(k.unstamped, path)
	}
	return change
}

// carryOver goes on watching a path from its present state. No call is held, so nobody can be asked about a failure.
func (k *Keeper) carryOver(t *touched, now *found, activity activity, newTurn bool) {
	if t.before.id != versionOf(&now.info) {
		t.before = now.State
	}
	k.journal.add(now.path, t)
	if !newTurn {
		return
	}
	isLog := activity.writing[now.info.Ino] == intercept.Append && now.info.Size > k.store.limits.file
	t.expendable = !isLog && k.store.objects.copy(now, k.room) == nil
}

// changeOfPath is the change of a touched path.
func (s *Store) changeOfPath(rules *ignores, path string, t *touched, after State) Change {
	kind := after.kind
	if kind != folder {
		kind = t.before.kind
	}
	change := Change{Path: path, Before: t.before, After: after}
	change.Ignored = !change.cancelsOut() && rules.ignored(t.root, path, kind)
	return change
}

// follow tells the keeper of changes that the agent itself has made, as by an undo.
func (k *Keeper) follow(changes []Change) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, c := range changes {
		delete(k.passing, c.Path)
		if t := k.touched[c.Path]; t != nil {
			t.before, t.left, t.opened, t.expendable = c.After, nil, 0, false
			k.journal.add(c.Path, t)
		}
	}
	_ = k.journal.flush() // the next call that is held reports a failure
}
