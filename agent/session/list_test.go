package session_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"agentrc/agent/event"
	"agentrc/agent/session"
	"agentrc/internal/paths"
	"agentrc/internal/testkit"
)

var hello = event.Prompt{Text: "hello"}

// crowded has the sessions s0 to s199 in /w, s0 being the last used.
func crowded(t *testing.T) session.Store {
	store := session.Store{Dir: t.TempDir()}
	for i := range 200 {
		saveAged(t, store, fmt.Sprint("s", i), "/w", i+1, hello)
	}
	return store
}

func wantRecent(t *testing.T, store session.Store, want string) {
	t.Helper()
	if recent, err := store.Recent("/w", len(strings.Fields(want))); err != nil || ids(recent) != want {
		t.Errorf("the last used are %q (%v), want %q", ids(recent), err, want)
	}
}

func TestTheLastUsedAgreeWithTheLogsWhateverHappens(t *testing.T) {
	for seed := range uint64(15) {
		r := rand.New(rand.NewPCG(seed, 0))
		store := session.Store{Dir: t.TempDir()}
		pick := func(among ...string) string { return among[r.IntN(len(among))] }
		for step := range 80 {
			id, other, workspace := fmt.Sprint("s", r.IntN(20)), fmt.Sprint("s", r.IntN(20)), pick("/w", "/x")
			dir := filepath.Join(store.Dir, id)
			run := event.Workflow{File: pick("a.lua", "b.lua"), Args: []string{pick("1", "2")}}
			action := pick("say", "say", "say", "run", "open", "delete", "copy", "rename", "rm")
			switch action {
			case "say", "run", "open":
				log, past, err := store.Open(id, paths.Dirs{Dir: workspace, Workspace: workspace})
				testkit.Must(t, err)
				switch {
				case action == "open":
					save(t, log)
				case action == "run" && len(past.Events) == 0:
					save(t, log, run)
				default:
					save(t, log, hello)
				}
			case "delete":
				testkit.Must(t, os.RemoveAll(dir))
			case "copy":
				if exists(store, other) && !exists(store, id) {
					testkit.Must(t, os.CopyFS(dir, os.DirFS(filepath.Join(store.Dir, other))))
					age(t, store, id, r.IntN(3))
				}
			case "rename":
				_ = os.Rename(dir, filepath.Join(store.Dir, other))
			case "rm":
				_, err := store.Remove([]string{id})
				testkit.Must(t, err)
			}
			limit := 1 + r.IntN(5)
			recent, err1 := store.Recent(workspace, limit)
			last, _, err2 := store.LastRun(workspace, run)
			talks, err3 := store.All(func(s session.Summary) bool { return s.Workspace == workspace && s.Title != "" })
			runs, err4 := store.All(func(s session.Summary) bool {
				return s.Dir == workspace && s.Workflow != nil && s.Workflow.File == run.File && s.Workflow.Args[0] == run.Args[0]
			})
			talks, runs = talks[:min(limit, len(talks))], runs[:min(1, len(runs))]
			if err := errors.Join(err1, err2, err3, err4); err != nil || ids(recent) != ids(talks) || last.ID != ids(runs) {
				t.Fatalf("seed %d, step %d (%s): got %q and %q, want %q and %q; %v", seed, step, action, ids(recent), last.ID, ids(talks), ids(runs), err)
			}
		}
	}
}

func TestAnOldSessionThatIsStillOpenComesFirstOnceItIsUsed(t *testing.T) {
	store := crowded(t)
	log, _ := open(t, store, "s199")
	wantRecent(t, store, "s0")
	_, err := log.Append("", hello)
	testkit.Must(t, err)
	wantRecent(t, store, "s199")
}

func TestASessionIsFoundBehindManyOfOtherWorkspaces(t *testing.T) {
	store := crowded(t)
	saveAged(t, store, "old", "/x", 999, hello)
	if recent, err := store.Recent("/x", 5); err != nil || ids(recent) != "old" {
		t.Errorf("got %q, %v", ids(recent), err)
	}
}

func TestAForkKeepsTheTimesOfItsEvents(t *testing.T) {
	store := session.Store{Dir: t.TempDir()}
	put(t, store, "s/events.jsonl", `{"seq":1,"time":"2020-01-01T00:00:00Z","kind":"start","data":{"version":1}}
{"seq":2,"time":"2020-01-02T03:04:05Z","kind":"prompt","data":{"text":"hello"}}
`)
	fork, _, err := store.Fork("s", dirs)
	testkit.Must(t, err)
	save(t, fork, hello)
	past, err := store.Read(fork.ID())
	testkit.Must(t, err)
	then := time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)
	if len(past.Events) != 3 || !past.Events[1].Time.Equal(then) || !past.Events[2].Time.After(then) {
		t.Errorf("the fork holds %v", past.Events)
	}
}

func TestLogsThatAreOverwrittenByHand(t *testing.T) {
	store := crowded(t)
	age(t, store, "s0", 500) // put back from a backup
	wantRecent(t, store, "s1")
	age(t, store, "s30", 0) // brought over from another machine
	wantRecent(t, store, "s30")
	age(t, store, "s30", 2000)
	age(t, store, "s150", 0)
	wantRecent(t, store, "s150 s1")
}

func TestAFolderThatWasHalfCopiedIsFoundLater(t *testing.T) {
	store := crowded(t)
	testkit.Must(t, os.Mkdir(filepath.Join(store.Dir, "copy"), 0o700))
	wantRecent(t, store, "s0")
	testkit.Must(t, os.CopyFS(filepath.Join(store.Dir, "copy"), os.DirFS(filepath.Join(store.Dir, "s5"))))
	wantRecent(t, store, "copy s0")
}

func TestTwentyAgentsShareAStore(t *testing.T) {
	store := session.Store{Dir: filepath.Join(t.TempDir(), "new")}
	var agents sync.WaitGroup
	for i := range 20 {
		agents.Go(func() {
			workspace := fmt.Sprint("/w", i)
			for count := 1; count <= 10; count++ {
				log := store.New(paths.Dirs{Workspace: workspace})
				_, err := log.Append("", hello)
				recent, listErr := store.Recent(workspace, 99)
				if err := errors.Join(err, listErr, log.Close()); err != nil || len(recent) != count {
					t.Errorf("%s has %d sessions, want %d; %v", workspace, len(recent), count, err)
				}
			}
		})
	}
	agents.Wait()
}

func TestOddThingsInTheStore(t *testing.T) {
	store := session.Store{Dir: t.TempDir()}
	put(t, store, "docs/notes.txt", "mine")
	put(t, store, ".agent-index-v1", "left by an earlier build")
	if recent, err := store.Recent("/w", 1); len(recent) > 0 || err != nil {
		t.Errorf("a folder with no session gave %v, %v", recent, err)
	}
	testkit.Must(t, syscall.Mkfifo(filepath.Join(store.Dir, "docs", "events.jsonl"), 0o600))
	saveAged(t, store, "s", "/w", 1, hello)
	testkit.Must(t, os.CopyFS(filepath.Join(store.Dir, "s copy"), os.DirFS(filepath.Join(store.Dir, "s"))))
	wantRecent(t, store, "s")
}

func TestFind(t *testing.T) {
	store := session.Store{Dir: t.TempDir()}
	for id, workspace := range map[string]string{"a": "/x", "ab1": "/w", "ab2": "/x", "c1": "/x"} {
		saveAged(t, store, id, workspace, 1, hello)
	}
	for _, c := range [][3]string{
		{"a", "/w", "a"}, {"ab", "/w", "ab1"}, {"c", "/w", "c1"}, {"ab", "", "2 sessions"}, {"ab", "/y", "2 sessions"},
		{"d", "/w", "no session"}, {"", "", "no session has"}, {"c1/../a", "", "no session has"},
	} {
		if found, err := store.Find(c[0], c[1]); found.ID != c[2] && (err == nil || len(c[2]) < 4 || !strings.Contains(err.Error(), c[2])) {
			t.Errorf("%q gave %q, %v", c, found.ID, err)
		}
	}
}

// BenchmarkFirstRecord is what saving adds to the way to the first request.
func BenchmarkFirstRecord(b *testing.B) {
	store := session.Store{Dir: b.TempDir()}
	for b.Loop() {
		save(b, store.New(dirs), hello)
	}
}
