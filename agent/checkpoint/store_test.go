package checkpoint

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// packs returns the size of each pack.
func (r *rig) packs() (sizes []int64) {
	paths, _ := filepath.Glob(filepath.Join(r.mirror.dir, packPrefix+"*"))
	for _, path := range paths {
		info, err := os.Stat(path)
		r.must(err)
		sizes = append(sizes, info.Size())
	}
	return sizes
}

func TestTheStoreIsLazyAndPrivate(t *testing.T) {
	r := newRig(t)
	r.want("before any call", r.sh("echo 1 >a; ls .."), "work\n")
	r.call("echo 2 >a")
	r.Close()
	r.must(filepath.WalkDir(r.dirs.DataDir, func(path string, entry fs.DirEntry, err error) error {
		if info, _ := entry.Info(); info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is %v", path, info.Mode())
		}
		return err
	}))
	if _, err := r.Begin(t.Context(), nil, true); err == nil {
		t.Error("a closed store began to watch a command")
	}
}

func TestBeginFailsIfNothingCanBeSaved(t *testing.T) {
	r := newRig(t)
	r.sh("echo 1 >a; touch ../data")
	for _, targets := range [][]string{nil, {r.path("a")}} {
		if _, err := r.Begin(t.Context(), targets, targets == nil); err == nil || !strings.Contains(err.Error(), r.dirs.DataDir) {
			t.Errorf("targets %q: got %v", targets, err)
		}
	}
}

func TestALaterProcessCopiesOnlyWhatChanged(t *testing.T) {
	r := newRig(t)
	r.sh("mkdir d; seq 1000 >d/a; echo 1 >b")
	r.call("true")
	r.Close()
	size := r.packs()[0]
	r.sh("echo 22 >b")
	before := r.picture()

	next := rigAt(t, r.dirs)
	next.undo(next.call("rm -r *").Changes)
	r.wantPicture("after undo", before)
	r.want("packs", fmt.Sprint(r.packs()), fmt.Sprint([]int64{size + 3}))
}

func TestClosingInTheMiddleOfWarm(t *testing.T) {
	first := newRig(t)
	first.sh("mkdir d{1..20}; seq 100 | tee d{1..20}/{1..10}")
	before := first.picture()
	for wait := range 20 {
		r := rigAt(t, first.dirs)
		r.Warm()
		time.Sleep(time.Duration(wait) * 200 * time.Microsecond)
		r.Close()
	}
	first.undo(first.call("rm -r *").Changes)
	first.wantPicture("after undo", before)
}

func TestDamageToTheCopiesNeverRestoresWrongBytes(t *testing.T) {
	for damage, changed := range map[string]string{
		"echo junk >index": "a", "rm copies-*": "a", ": >$(echo copies-*)": "a", "printf %0100d 0 1<>$(echo copies-*)": "",
	} {
		r := newRig(t)
		r.limits.tick = -time.Hour // so that the next process does not read the file again
		r.sh("echo 1 >a; echo 1 >b")
		r.call("true")
		r.Close()
		r.sh("cd " + r.mirror.dir + "; " + damage)

		next := rigAt(t, r.dirs)
		next.limits.tick = -time.Hour
		record := next.call("echo 22 >a")
		if r.want(damage, r.names(record.Changes), changed); changed == "" {
			r.wantUncovered(record, "could not be saved")
		}
		next.undo(next.call("rm b").Changes)
		r.want("the next command", r.sh("cat b"), "1\n")
	}
}

func TestOutdatedCopiesStayBounded(t *testing.T) {
	r := newRig(t)
	r.limits.garbage = 1000
	for i := range 40 {
		watch := r.begin()
		r.must(os.WriteFile(r.path("a"), fmt.Appendf(nil, "%1000d", i), 0o644))
		r.end(watch)
		if sizes := r.packs(); len(sizes) != 1 || sizes[0] > 9000 {
			t.Fatalf("after %d commands the packs have sizes %v", i+1, sizes)
		}
	}
	r.undo(r.changes[1:])
	r.want("after undo", r.sh("cat a"), fmt.Sprintf("%1000d", 0))
}

func TestAgentsShareAStore(t *testing.T) {
	first := newRig(t)
	first.sh("echo 0 | tee 0 1 2 3")
	second := rigAt(t, first.dirs)
	var agents sync.WaitGroup
	for i, store := range []*Store{first.Store, first.Store, second.Store, second.Store} {
		agents.Go(func() {
			store.Warm()
			for n := range 20 {
				watch, err := store.Begin(t.Context(), nil, true)
				if err != nil {
					t.Error(err)
					return
				}
				if err := os.WriteFile(first.path(fmt.Sprint(i)), fmt.Append(nil, i, n), 0o644); err != nil {
					t.Error(err)
				}
				if record, err := watch.end(); err != nil || len(record.Uncovered) > 0 {
					t.Error(record.Uncovered, err)
				}
			}
		})
	}
	agents.Wait()
	before := first.picture()
	watch := second.begin()
	first.undo(first.call("rm *").Changes)
	first.wantPicture("after undo", before)
	first.sh("rm *")
	second.undo(second.end(watch).Changes)
	first.wantPicture("after the other's undo", before)
}

func TestPruning(t *testing.T) {
	r := newRig(t)
	r.sh("echo old >old; echo used >used")
	r.call("echo 1 >old; echo 2 >used")
	r.working.Wait()
	age := func(by time.Duration) {
		r.must(filepath.WalkDir(r.dirs.DataDir, func(path string, _ fs.DirEntry, _ error) error {
			return os.Chtimes(path, time.Time{}, time.Now().Add(-by))
		}))
	}
	pruneFromElsewhere := func() {
		dirs := r.dirs
		dirs.Workspace = dirs.Home
		elsewhere := rigAt(t, dirs)
		elsewhere.Warm()
		elsewhere.working.Wait()
	}
	age(13 * day)
	pruneFromElsewhere()
	r.want("kept", r.names(r.plan(r.changes).Restore)+fmt.Sprint(len(r.packs())), "old used1")

	age(31 * day)
	_, err := r.objects.put([]byte("used\n"))
	r.must(err)
	pruneFromElsewhere()
	plan := r.plan(r.changes)
	r.want("kept", r.names(plan.Restore)+fmt.Sprint(len(r.packs())), "used0")
	r.want("lost", fmt.Sprint(plan.Lost), "["+r.path("old")+"]")

	r.undo(r.call("rm old").Changes)
	r.want("in the agent that was running", r.sh("cat old"), "1\n")
}

func TestPruningBySizeTakesTheOldestAndSparesTheRecent(t *testing.T) {
	r := newRig(t)
	r.sh("mkdir -p {x,y}/sub")
	for hours, name := range []string{"x/sub/0", "y/sub/1", "x/sub/2", "y/sub/3"} {
		r.must(os.WriteFile(r.path(name), make([]byte, 10_000), 0o600))
		r.must(os.Chtimes(r.path(name), time.Time{}, time.Now().Add(-time.Duration(hours)*time.Hour)))
	}
	prune(t.Context(), r.dir, "sub", []retention{{time.Minute, 30_000}})
	r.want("within the size", r.sh("echo */*/*"), "x/sub/0 x/sub/2 y/sub/1\n")
	prune(t.Context(), r.dir, "sub", []retention{{time.Minute, 0}})
	discard(r.path("x/sub/0"), time.Now().Add(-day))
	r.want("in use", r.sh("echo */*/*"), "x/sub/0\n")
}

func TestDamagedContentIsLost(t *testing.T) {
	r := newRig(t)
	r.sh("echo 1 >a")
	change := r.call("rm a; mkdir a", "a").Changes[0]
	r.sh("echo 2 >" + filepath.Join(r.objects.dir, change.Before.id))
	r.want("lost", fmt.Sprint(r.plan(r.changes).Lost), "["+change.Path+"]")
	if done, err := r.Apply(t.Context(), Reversed([]Change{change}), Receipt{}, nil); err == nil || len(done) > 0 {
		t.Errorf("did %v: %v", done, err)
	}
}

// testdata/v1 holds the store and the record that fixtureCommand left.
// Logs and stores outlive the program, so the fixture is never regenerated.
func TestVersionOneStaysReadable(t *testing.T) {
	r := newRig(t)
	r.sh(fixtureSetup)
	before := r.picture()
	r.sh(fixtureCommand)
	r.must(os.CopyFS(r.mirror.dir, os.DirFS("testdata/v1/store")))
	logged, err := os.ReadFile("testdata/v1/record.json")
	r.must(err)
	logged = []byte(strings.ReplaceAll(string(logged), `"/workspace/`, `"`+r.dir+"/"))
	var record Record
	r.must(json.Unmarshal(logged, &record))
	written, err := json.MarshalIndent(record, "", "  ")
	r.must(err)
	r.want("written again", string(written)+"\n", string(logged))
	r.undo(record.Changes)
	r.wantPicture("after undo", before)

	indexed := loadIndex(r.mirror.dir)
	defer indexed.copies.close()
	indexed.root.path = r.dir
	state, _ := r.stateIn(&indexed, r.path("new/file"))
	content, err := r.Content(state)
	r.must(err)
	r.want("the indexed copy", fmt.Sprintf("%o %s", state.mode, content), "644 new\n")
}

const (
	fixtureSetup   = "echo old >edited; ln edited twin; echo gone >deleted; chmod 4750 deleted; ln -s edited link"
	fixtureCommand = "echo edited >edited; rm deleted link; mkdir new; echo new >new/file"
)
