package session_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"agentrc/agent/event"
	"agentrc/agent/session"
	"agentrc/internal/paths"
	"agentrc/internal/testkit"
)

var dirs = paths.Dirs{Dir: "/w/sub", Workspace: "/w"}

func open(t testing.TB, store session.Store, id string) (*session.Log, session.Past) {
	t.Helper()
	log, past, err := store.Open(id, dirs)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { log.Close() })
	return log, past
}

func save(t testing.TB, log *session.Log, records ...event.Record) {
	t.Helper()
	for _, record := range records {
		if _, err := log.Append("", record); err != nil {
			t.Fatal(err)
		}
	}
	if err := log.Close(); err != nil {
		t.Fatal(err)
	}
}

// saveAged saves a session that was last used some hours ago.
func saveAged(t testing.TB, store session.Store, id, workspace string, hours int, records ...event.Record) {
	t.Helper()
	log, _, err := store.Open(id, paths.Dirs{Dir: workspace, Workspace: workspace})
	testkit.Must(t, err)
	save(t, log, records...)
	age(t, store, id, hours)
}

func age(t testing.TB, store session.Store, id string, hours int) {
	t.Helper()
	then := time.Now().Add(-time.Duration(hours) * time.Hour)
	testkit.Must(t, os.Chtimes(filepath.Join(store.Dir, id, "events.jsonl"), then, then))
}

func put(t testing.TB, store session.Store, name, content string) {
	t.Helper()
	path := filepath.Join(store.Dir, name)
	testkit.Must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
}

func exists(store session.Store, name string) bool {
	_, err := os.Lstat(filepath.Join(store.Dir, name))
	return err == nil
}

func ids(summaries []session.Summary) string {
	var all []string
	for _, summary := range summaries {
		all = append(all, summary.ID)
	}
	return strings.Join(all, " ")
}

func wantRecords(t *testing.T, past session.Past, want []event.Record) {
	t.Helper()
	var got []event.Record
	for _, ev := range past.Events {
		if _, isStart := ev.Data.(event.Start); !isStart {
			got = append(got, ev.Data.(event.Record))
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %+v\nwant %+v", got, want)
	}
}

func TestALogCutAtAnyByteKeepsItsWholeRecordsAndGoesOn(t *testing.T) {
	store := session.Store{Dir: t.TempDir()}
	log, _ := open(t, store, "s")
	save(t, log, records()[:4]...)
	path := filepath.Join(store.Dir, "s", "events.jsonl")
	whole, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	next, lines := event.Prompt{Text: "next"}, 0
	for cut := range len(whole) {
		// A record is whole once only its newline is missing.
		if whole[cut] == '\n' {
			lines++
		}
		if err := os.WriteFile(path, whole[:cut], 0o600); err != nil {
			t.Fatal(err)
		}
		log, _ := open(t, store, "s")
		save(t, log, next)
		log, past := open(t, store, "s")
		wantRecords(t, past, append(records()[:max(0, lines-1)], next))
		save(t, log)
	}
}

func TestOneHolderAtATime(t *testing.T) {
	store := session.Store{Dir: t.TempDir()}
	log, _ := open(t, store, "s")
	if _, err := log.Append("", records()[1]); err != nil {
		t.Fatal(err)
	}
	if _, _, err := store.Open("s", dirs); !errors.Is(err, session.ErrBusy) {
		t.Fatalf("a second Open gave %v", err)
	}
	fork, _, err := store.Fork("s", dirs)
	if err != nil {
		t.Fatal(err)
	}
	save(t, fork, records()[0])
	save(t, log)
	_, past := open(t, store, fork.ID())
	wantRecords(t, past, []event.Record{records()[1], records()[0]})
	_, past = open(t, store, "s")
	wantRecords(t, past, records()[1:2])
}

func TestAFolderOfOtherFilesDoesNotBecomeASession(t *testing.T) {
	store := session.Store{Dir: t.TempDir()}
	put(t, store, "src/main.go", "package main")
	if _, _, err := store.Open("src", dirs); err == nil || exists(store, "src/events.jsonl") {
		t.Errorf("Open gave %v", err)
	}
}

func TestRecentGoesByLastUseWithinAWorkspace(t *testing.T) {
	store := session.Store{Dir: t.TempDir()}
	for hours, title := range []string{"elsewhere", "newest", "older", "oldest"} {
		log := store.New(dirs)
		if hours == 0 {
			log = store.New(paths.Dirs{Workspace: "/other"})
		}
		save(t, log, event.Prompt{Text: title})
		age(t, store, log.ID(), hours)
	}
	open(t, store, "never-used")
	recent, err := store.Recent("/w", 2)
	var titles []string
	for _, summary := range recent {
		titles = append(titles, summary.Title)
	}
	if err != nil || !slices.Equal(titles, []string{"newest", "older"}) {
		t.Errorf("got %q, %v", titles, err)
	}
}

func BenchmarkOpen(b *testing.B) {
	for _, steps := range []int{200, 20_000} {
		b.Run(fmt.Sprint(steps), func(b *testing.B) {
			store := session.Store{Dir: b.TempDir()}
			log, _ := open(b, store, "s")
			save(b, log, slices.Repeat(records()[3:7], steps)...)
			for b.Loop() {
				log, _ := open(b, store, "s")
				save(b, log)
			}
		})
	}
}
