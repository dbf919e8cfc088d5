package checkpoint

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// session gives a session whose folder is at a path beside the workspace, and whose log mentions some contents.
func (r *rig) session(name string, mentions ...string) Session {
	log := filepath.Join(filepath.Dir(r.dir), name, "events.jsonl")
	text := ""
	for _, content := range mentions {
		text += fmt.Sprintf(`{"before":"file 644 %s"}`+"\n", idOf([]byte(content)))
	}
	r.must(writeWhole(log, strings.NewReader(text)))
	return Session{Log: log, Workspace: r.dir}
}

func (r *rig) save(session Session, contents ...string) {
	r.UseSession(filepath.Dir(session.Log))
	for _, content := range contents {
		_, err := r.objects.put([]byte(content))
		r.must(err)
	}
}

func (r *rig) expectSaved(want ...string) {
	r.t.Helper()
	var got []string
	entries, _ := os.ReadDir(r.objects.dir)
	for _, entry := range entries {
		content, err := os.ReadFile(r.objects.path(entry.Name()))
		r.must(err)
		got = append(got, string(content))
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		r.t.Errorf("the store has %q, want %q", got, want)
	}
}

func (r *rig) delete(session Session, remaining ...Session) {
	r.t.Helper()
	r.must(os.RemoveAll(filepath.Dir(session.Log)))
	r.must(Sweep(r.dirs, []Session{session}, remaining))
}

func TestASweepLeavesWhatOthersMayNeed(t *testing.T) {
	r := newRig(t)
	_, err := r.objects.put([]byte("older"))
	r.must(err)
	first, fork := r.session("sessions/first", "own", "forked"), r.session("sessions/fork", "forked")
	elsewhere, running := r.session("other/first"), r.session("sessions/running")
	r.save(first, "own", "unmentioned", "forked", "elsewhere", "unlogged", "older")
	r.save(elsewhere, "elsewhere")
	r.save(running, "unlogged")

	r.delete(first, fork, running)
	r.expectSaved("elsewhere", "forked", "older", "unlogged")
	r.save(elsewhere, "forked")
	r.delete(elsewhere) // from there the fork cannot be seen
	r.expectSaved("forked", "older", "unlogged")
	r.delete(fork, running)
	r.expectSaved("older", "unlogged")
}

func TestTheClaimsOfASessionThatWasDeletedByHandExpire(t *testing.T) {
	r := newRig(t)
	lost, last := r.session("sessions/lost"), r.session("sessions/last")
	r.save(lost, "shared")
	r.save(last, "shared")
	longAgo := time.Now().Add(-contentAge - day)
	r.must(os.Chtimes(filepath.Join(r.mirror.dir, claimsFolder, claimName(filepath.Dir(lost.Log))), longAgo, longAgo))
	r.delete(last)
	r.expectSaved()
}

func TestASweepFreesBothStoresOfAMovedWorkspace(t *testing.T) {
	old := newRig(t)
	followed, behind := old.session("sessions/followed"), old.session("sessions/behind", "behind")
	old.save(followed, "followed", "behind")
	old.save(behind, "behind")
	dirs := old.dirs
	dirs.Workspace += "-moved"
	moved := rigAt(t, dirs)
	moved.must(moved.Adopt(old.dir))
	followed.Workspace = moved.dir

	moved.delete(followed, behind)
	old.expectSaved("behind")
	moved.expectSaved("behind")
	moved.delete(behind)
	old.expectSaved()
	moved.expectSaved()
}

func TestTheMirrorGoesWithTheLastSession(t *testing.T) {
	r := newRig(t)
	a, b, elsewhere := r.session("sessions/a"), r.session("sessions/b"), r.session("other/c")
	r.save(elsewhere, "c")
	r.save(a)
	r.sh("echo 1 >file")
	r.call("echo 2 >file")
	hasCopy := func() bool {
		packs, _ := filepath.Glob(filepath.Join(r.mirror.dir, packPrefix+"*"))
		return len(packs) > 0
	}
	r.delete(a, b)
	r.delete(b)
	r.expectSaved("c")
	if !hasCopy() {
		t.Error("the copy went before the last session")
	}
	r.delete(elsewhere)
	if hasCopy() {
		t.Error("the copy outlasted the last session")
	}
}

func TestAnIDIsFoundAcrossThePiecesOfAFile(t *testing.T) {
	r, id := newRig(t), idOf(nil)
	for padding := range 200 {
		reader, found := idReader{make([]byte, 100)}, false
		r.must(os.WriteFile(r.path("log"), []byte(strings.Repeat(" ", padding)+id+`"`), 0o600))
		r.must(reader.eachID(r.path("log"), func(seen []byte) { found = found || string(seen) == id }))
		if !found {
			t.Errorf("not found after %d bytes", padding)
		}
	}
}

func FuzzVisitIDs(f *testing.F) {
	f.Add("file 644 " + idOf(nil) + " 12\n" + idOf([]byte("a")) + "\n" + idOf(nil) + "ab")
	runs := regexp.MustCompile(`[0-9a-f]{40,}`)
	f.Fuzz(func(t *testing.T, text string) {
		var got, want []string
		visitIDs([]byte(text), func(id []byte) { got = append(got, string(id)) })
		for _, run := range runs.FindAllString(text, -1) {
			want = append(want, run[len(run)-idLength:])
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

// BenchmarkSweep deletes one of 5,000 sessions of a workspace, each with a log of 100 KB and 20 contents.
func BenchmarkSweep(b *testing.B) {
	r := newRig(b)
	var remaining []Session
	log := strings.Repeat(`{"kind":"reply","data":{"text":"The face of a decade."}}`+"\n", 1800)
	r.must(os.WriteFile(r.path("log"), []byte(log), 0o600))
	for i := range 5000 {
		remaining = append(remaining, Session{Log: r.path("log"), Workspace: r.dir})
		r.UseSession(r.path(fmt.Sprint(i)))
		for j := range 20 {
			r.objects.claims.add(idOf(fmt.Append(nil, i, j)))
		}
	}
	for b.Loop() {
		doomed := r.session("doomed")
		r.save(doomed, "own")
		r.delete(doomed, remaining...)
	}
	r.expectSaved()
}
