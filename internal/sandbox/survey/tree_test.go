package survey

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"agentrc/internal/fingerprint"
	"agentrc/internal/paths"
	"agentrc/internal/sandbox/confine"
	"agentrc/internal/testkit"
)

func newTree(t *testing.T, folders int) (*tree, string) {
	root := paths.Resolve(t.TempDir())
	for i := range folders {
		testkit.Must(t, os.MkdirAll(fmt.Sprintf("%s/0/%d", root, i), 0o700))
	}
	var index Index
	t.Cleanup(index.Close)
	bounds := &confine.Bounds{Protects: func(string) bool { return false }}
	return index.treeFor(finder{bounds: bounds, roots: []string{root}}, root), root
}

func refreshed(t *testing.T, s *tree) listing {
	found, err := s.refresh(t.Context())
	testkit.Must(t, err)
	return found
}

func TestTheTreeKnowsWhatAWalkWouldFind(t *testing.T) {
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	for seed := range uint64(6) {
		s, root := newTree(t, int(seed%2)*2*watchFrom)
		r := rand.New(rand.NewPCG(seed, 0))
		dir := func() string {
			return filepath.Join(root, []string{"a", "b", "a/a", "a/b", "b/a", "a/a/a"}[r.IntN(6)])
		}
		for step := range 60 {
			// Many of these fail, which is as good a step as any.
			switch from, to := dir(), dir(); r.IntN(5) {
			case 0, 1:
				_, _ = os.MkdirAll(from, 0o700), os.WriteFile(from+"/.env", nil, 0o600)
			case 2:
				_ = os.Rename(from, to)
			case 3:
				_, _ = os.RemoveAll(to), os.Rename(from, to)
			case 4:
				_ = os.Remove(from + "/.env")
			}
			if r.IntN(10) == 0 {
				time.Sleep(fingerprint.Tick + time.Millisecond)
			}
			var got, want []string
			if r.IntN(3) == 0 {
				if _, err := s.refresh(interrupted); err == nil {
					t.Fatal("a refresh that saw only a part must fail")
				}
			}
			for _, m := range refreshed(t, s).marks {
				got = append(got, m.path)
			}
			testkit.Must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
				if entry.Name() == ".env" {
					want = append(want, path)
				}
				return err
			}))
			if !slices.Equal(slices.Sorted(slices.Values(got)), want) {
				t.Fatalf("seed %d, step %d: got %q, want %q", seed, step, got, want)
			}
		}
	}
}

func TestOnlyChangedFoldersAreListedAgain(t *testing.T) {
	s, root := newTree(t, 2*watchFrom)
	testkit.Eventually(t, "the tree is at rest", func() bool {
		before := refreshed(t, s)
		return refreshed(t, s).version == before.version
	})
	time.Sleep(fingerprint.Tick)
	refreshed(t, s)
	before := refreshed(t, s)
	testkit.Must(t, os.WriteFile(root+"/0/7/.env", nil, 0o600))
	after := refreshed(t, s)
	if listed := after.version - before.version; listed > watchFrom/2 || len(after.marks) != 1 {
		t.Errorf("listed %d folders, and found %v", listed, after.marks)
	}
}
