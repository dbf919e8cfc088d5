package cachestore

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"agentrc/internal/testkit"
)

func TestSlotsAreTakenInTurnAndPruned(t *testing.T) {
	store := t.TempDir()
	take := func(owner, content string) *Slot {
		slot, err := Take(store, owner)
		testkit.Must(t, err)
		slot.pruning.Wait()
		if content != "" {
			testkit.Must(t, os.WriteFile(slot.Dir+"/a", []byte(content), 0o600))
		}
		return slot
	}
	kept := func(slot *Slot) bool {
		_, err := os.Stat(slot.Dir + "/a")
		return err == nil
	}
	busy, small, large, old := take("a", "too large"), take("a", "ok"), take("b", "too large"), take("c", "ok")
	if busy.Dir == small.Dir {
		t.Fatal("two sandboxes have one slot")
	}
	for _, slot := range []*Slot{small, large, old} {
		slot.Release()
	}
	longAgo := time.Now().Add(-2 * maxUnused)
	testkit.Must(t, os.Chtimes(old.Dir, longAgo, longAgo))
	testkit.Must(t, os.Remove(filepath.Join(store, prunedName)))
	prune(t.Context(), store, 5)
	if !kept(busy) || !kept(small) || kept(large) || kept(old) {
		t.Errorf("kept: busy %v, small %v, large %v, old %v", kept(busy), kept(small), kept(large), kept(old))
	}
	busy.Release()
	again := take("a", "")
	defer again.Release()
	if again.Dir != busy.Dir || kept(again) {
		t.Errorf("got %s, want %s emptied", again.Dir, busy.Dir)
	}
}
