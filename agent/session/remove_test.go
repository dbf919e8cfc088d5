package session_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"agentrc/agent/session"
	"agentrc/internal/testkit"
)

func TestOnlyARealSessionIsRemoved(t *testing.T) {
	store, outside := session.Store{Dir: t.TempDir()}, session.Store{Dir: t.TempDir()}
	link := func(target, name string) {
		testkit.Must(t, os.Symlink(filepath.Join(outside.Dir, target), filepath.Join(store.Dir, name)))
	}
	saveAged(t, outside, "kept", "/w", 9, hello)
	saveAged(t, store, "plain", "/w", 1, hello)
	put(t, store, "plain/worktree-1.git/objects/a", "")
	link("kept", "plain/output")
	saveAged(t, store, "unused", "/w", 1)
	link("kept", "linked")
	put(t, store, "linked-log/notes", "")
	link("kept/events.jsonl", "linked-log/events.jsonl")
	put(t, store, "foreign/events.jsonl", `{"type":"click"}`+"\n")
	put(t, store, "empty-foreign/events.jsonl", "")
	put(t, store, "empty-foreign/main.go", "")
	put(t, store, "src/main.go", "")
	put(t, store, "future/events.jsonl", `{"seq":1,"kind":"start","data":{"version":2,"workspace":"/w"}}`+"\n")
	age(t, store, "future", 9)
	saveAged(t, store, "busy", "/w", 9, hello)
	open(t, store, "busy")

	if removed, err := store.Prune("/w", 1); len(removed) > 0 || err != nil {
		t.Errorf("Prune removed %q; %v", ids(removed), err)
	}
	refused := []string{"linked", "linked-log", "foreign", "empty-foreign", "future", "busy"}
	removed, err := store.Remove(append(refused, "plain", "unused", "src", "..", ""))
	if ids(removed) != "unused plain" || exists(store, "plain") || exists(store, "unused") || !errors.Is(err, session.ErrBusy) {
		t.Fatalf("removed %q; %v", ids(removed), err)
	}
	for _, id := range refused {
		if !exists(store, id+"/events.jsonl") || !strings.Contains(err.Error(), "session "+id+":") {
			t.Errorf("%s is gone, or is not named in: %v", id, err)
		}
	}
	if !exists(store, "src/main.go") || !exists(outside, "kept/events.jsonl") {
		t.Error("files that are no session's are gone")
	}
}

func TestLongOutputLastsAsLongAsAFork(t *testing.T) {
	store := session.Store{Dir: t.TempDir()}
	saveAged(t, store, "original", "/w", 1, hello)
	put(t, store, "original/output/long.txt", "all of it")
	put(t, store, "original/output/background/t1.json", "{}")
	family := []string{"original"}
	for i := range 2 {
		fork, _, err := store.Fork(family[i], dirs)
		testkit.Must(t, err)
		save(t, fork)
		family = append(family, fork.ID())
	}
	for i, id := range family {
		_, err := store.Remove([]string{id})
		left, _ := store.All(func(session.Summary) bool { return true })
		if err != nil || len(left) != 2-i || exists(store, "original/output/long.txt") != (i < 2) || exists(store, "original/output/background") {
			t.Fatalf("after removing %s, %q are left; %v", id, ids(left), err)
		}
	}
	if left, _ := os.ReadDir(store.Dir); len(left) != 0 {
		t.Errorf("something is left: %v", left)
	}
}

func TestPruneKeepsTheLastUsedOfOneWorkspace(t *testing.T) {
	store := session.Store{Dir: t.TempDir()}
	for i := range 60 {
		saveAged(t, store, fmt.Sprint("s", i), []string{"/w", "/x"}[i%2], i, hello)
	}
	open(t, store, "s40")
	if removed, err := store.Prune("/w", 0); len(removed) > 0 || err != nil {
		t.Errorf("0 removed %q; %v", ids(removed), err)
	}
	var agents sync.WaitGroup
	for range 20 {
		agents.Go(func() {
			if _, err := store.Prune("/w", 3); err != nil {
				t.Error(err)
			}
		})
	}
	agents.Wait()
	here, _ := store.Recent("/w", 99)
	there, _ := store.Recent("/x", 99)
	if ids(here) != "s0 s2 s4 s40" || len(there) != 30 {
		t.Errorf("%q are left here, and %d there", ids(here), len(there))
	}
}

func TestASessionIsNeverWrittenIntoADeletedLog(t *testing.T) {
	store := session.Store{Dir: t.TempDir()}
	var remover sync.WaitGroup
	defer remover.Wait()
	remover.Go(func() {
		for range 100 {
			_, _ = store.Remove([]string{"s"})
		}
	})
	for range 300 {
		if log, _, err := store.Open("s", dirs); err == nil {
			if _, err := log.Append("", hello); err != nil || store.Describe("s").Title == "" {
				t.Errorf("the open session is not on disk; %v", err)
			}
			save(t, log)
		}
	}
}
