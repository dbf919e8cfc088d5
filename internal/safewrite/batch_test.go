package safewrite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"agentrc/internal/filetest"
	"agentrc/internal/paths"
)

func file(content string) Entry { return Entry{Kind: Regular, Content: []byte(content)} }

func changeTo(t testing.TB, path string, after Entry) Change {
	t.Helper()
	before, err := Load(path)
	must(t, err)
	return Change{Path: path, Before: before, After: after}
}

// changesTo lists, in random order, what turns one tree in dir into another.
func changesTo(t *testing.T, r *rand.Rand, dir string, from, to filetest.Tree) (changes []Change) {
	all := maps.Clone(from)
	maps.Copy(all, to)
	for _, name := range all.Names() {
		f, stays := to[name]
		after := file(f.Content)
		switch {
		case !stays:
			after = Entry{}
		case f.Link:
			after.Kind = Link
		case f.Executable:
			after.Kind = Executable
		}
		changes = append(changes, changeTo(t, filepath.Join(dir, name), after))
	}
	r.Shuffle(len(changes), func(i, j int) { changes[i], changes[j] = changes[j], changes[i] })
	return changes
}

// shape tells more than content does: every folder, and which file each name is.
func shape(t *testing.T, dir string) string {
	var out strings.Builder
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			fmt.Fprintln(&out, path, info.Mode(), info.Sys().(*syscall.Stat_t).Ino)
		}
		return err
	}))
	return out.String()
}

func randomTrees(t *testing.T, seed uint64) (r *rand.Rand, dir string, before, after filetest.Tree) {
	r, root := rand.New(rand.NewPCG(seed, 0)), paths.Resolve(t.TempDir())
	dir, before = filepath.Join(root, "work"), filetest.Random(r)
	before.Write(t, dir)
	for i, name := range before.Names() {
		if !before[name].Link && r.IntN(4) == 0 { // a hard link is written in place
			must(t, os.Link(filepath.Join(dir, name), filepath.Join(root, fmt.Sprint(i))))
		}
	}
	return r, dir, before, before.Changed(r)
}

func TestAllLandsWhollyOrNotAtAll(t *testing.T) {
	t.Parallel()
	injected := errors.New("injected")
	for seed := range uint64(60) {
		r, dir, before, after := randomTrees(t, seed)
		changes, was := changesTo(t, r, dir, before, after), shape(t, dir)
		for at := len(changes); ; at++ { // the first steps only read
			b, err := newBatch(changes)
			must(t, err)
			steps := b.steps()
			if at > len(steps) {
				break
			}
			err = b.run(t.Context(), slices.Insert(steps, at, step{b.items[0], func(*item) error { return injected }}))
			when := fmt.Sprintf("seed %d, failing at step %d", seed, at)
			if now := shape(t, dir); !errors.Is(err, injected) || now != was {
				t.Fatalf("%s: got %v and\n%s\nwant\n%s", when, err, now, was)
			}
			before.Want(t, dir, when)
		}
		must(t, All(t.Context(), nil, changes))
		after.Want(t, dir, fmt.Sprint("seed ", seed))
		if now := shape(t, dir); strings.Contains(now, ".agent-") {
			t.Fatalf("seed %d left spares:\n%s", seed, now)
		}
	}
}

func TestAllKeepsASaveMadeMeanwhile(t *testing.T) {
	t.Parallel()
	for seed := range uint64(100) {
		r, dir, before, after := randomTrees(t, seed)
		b, err := newBatch(changesTo(t, r, dir, before, after))
		must(t, err)
		steps := b.steps()
		at := r.IntN(len(steps))
		victim := steps[at+r.IntN(len(steps)-at)].item
		if !victim.Before.Kind.IsFile() {
			continue
		}
		name := victim.Path[len(dir)+1:]
		before[name] = filetest.File{Content: before[name].Content + "saved", Executable: before[name].Executable}
		err = b.run(t.Context(), slices.Insert(steps, at, step{victim, func(*item) error {
			return os.WriteFile(victim.Path, []byte(before[name].Content), 0)
		}}))
		if err == nil || !strings.Contains(err.Error(), victim.Path+" has changed") {
			t.Fatalf("seed %d: got %v", seed, err)
		}
		before.Want(t, dir, fmt.Sprint("seed ", seed))
	}
}

func TestAllOnAFullDisk(t *testing.T) {
	b := newScratch(t)
	must(t, os.Link(b.Put("twin", "old"), b.Abs("in place")))
	b.Put("first", "old")
	b.Put("replaced", "old")
	before := filetest.Read(t, b.Dir)
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	for _, name := range []string{"in place", "replaced", "new/folder/file"} {
		changes := []Change{changeTo(t, b.Abs("first"), file("new")), changeTo(t, b.Abs(name), file(strings.Repeat("x", 5<<20)))}
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 4 << 20, Max: limit.Max}))
		err := All(t.Context(), nil, changes)
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
		if !errors.Is(err, syscall.EFBIG) || !strings.Contains(err.Error(), b.Abs(name)) {
			t.Errorf("%s: got %v", name, err)
		}
		before.Want(t, b.Dir, name)
	}
}

func TestAllRefusals(t *testing.T) {
	b := newScratch(t)
	b.Put("first", "old")
	b.Put("full/kept", "old")
	must(t, os.Chmod(b.Put("frozen", "old"), 0o444))
	must(t, os.Symlink("full", b.Abs("link")))
	was := shape(t, b.Dir)
	to := func(name string, after Entry) Change { return changeTo(t, b.Abs(name), after) }
	for reason, changes := range map[string][]Change{
		"read-only":            {to("frozen", file("new"))},
		"still holds files":    {to("full", file("new"))},
		"by itself":            {to("full", Entry{})},
		"a link, not a folder": {to("link/new", file("new"))},
		"a file, not a folder": {to("frozen/deep/new", file("new"))},
		"is to be a link":      {to("made/new", file("new")), to("made", Entry{Kind: Link, Content: []byte("full")})},
		"twice":                {to("first", file("again"))},
		"absolute":             {{Path: "relative", After: file("new")}},
		"has changed":          {{Path: b.Abs("frozen"), After: file("new")}},
		"too long":             {{Path: b.Abs("new/" + strings.Repeat("n", 300)), After: file("new")}},
	} {
		err := All(t.Context(), nil, append([]Change{to("first", file("new"))}, changes...))
		if err == nil || !strings.Contains(err.Error(), reason) || shape(t, b.Dir) != was || b.Get("first") != "old" {
			t.Errorf("got %v, want %q; the folder has\n%s", err, reason, shape(t, b.Dir))
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := All(ctx, nil, []Change{to("first", file("new"))}); !errors.Is(err, context.Canceled) || b.Get("first") != "old" {
		t.Errorf("when interrupted: got %v", err)
	}
}

func TestAllKeepsModes(t *testing.T) {
	b := newScratch(t)
	for _, c := range []struct {
		before, after fs.FileMode
		entry         Entry
	}{
		{0o640, 0o750, Entry{Kind: Executable, Content: []byte("old")}},
		{0o600, 0o700, Entry{Kind: Executable, Content: []byte("new")}},
		{0o775, 0o664, file("new")},
		{0o744, 0o744, Entry{Kind: Executable, Content: []byte("new")}},
	} {
		path := b.Put("file", "old")
		must(t, os.Chmod(path, c.before))
		must(t, All(t.Context(), nil, []Change{changeTo(t, path, c.entry)}))
		if info, _ := os.Stat(path); info.Mode() != c.after {
			t.Errorf("%v became %v, want %v", c.before, info.Mode(), c.after)
		}
	}
}

func TestAllLosesNoUpdateToAnother(t *testing.T) {
	b := newScratch(t)
	path := b.Put("tally", "")
	var landed atomic.Int64
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 40 {
				before, err := Load(path)
				if err == nil && All(t.Context(), nil, []Change{{Path: path, Before: before, After: file(string(before.Content) + "x")}}) == nil {
					landed.Add(1)
				}
			}
		})
	}
	group.Wait()
	if got := len(b.Get(path)); got == 0 || got != int(landed.Load()) {
		t.Errorf("%d writes landed, but the file has %d", landed.Load(), got)
	}
}
