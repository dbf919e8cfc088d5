package survey

import (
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

func newSurveyor(t *testing.T, folders int) (*Surveyor, string) {
	root := paths.Resolve(t.TempDir())
	for i := range folders {
		testkit.Must(t, os.MkdirAll(fmt.Sprintf("%s/0/%d", root, i), 0o700))
	}
	s := New(Scope{Bounds: &confine.Bounds{Protects: func(string) bool { return false }}, Roots: []string{root}})
	t.Cleanup(s.Close)
	return s, root
}

func TestTheTreeKnowsWhatAWalkWouldFind(t *testing.T) {
	for seed := range uint64(6) {
		s, root := newSurveyor(t, int(seed%2)*2*watchFrom)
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
			s.inside.refresh()
			for _, m := range s.inside.marks {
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
	s, root := newSurveyor(t, 2*watchFrom)
	testkit.Eventually(t, "the tree is at rest", func() bool { before := s.inside.refresh(); return s.inside.refresh() == before })
	time.Sleep(fingerprint.Tick)
	s.inside.refresh()
	before := s.inside.refresh()
	testkit.Must(t, os.WriteFile(root+"/0/7/.env", nil, 0o600))
	if listed := s.inside.refresh() - before; listed > watchFrom/2 || len(s.inside.marks) != 1 {
		t.Errorf("listed %d folders, and found %v", listed, s.inside.marks)
	}
}

func TestTooManyFoldersAreRefused(t *testing.T) {
	s, _ := newSurveyor(t, 10)
	s.inside.limit = 5
	if _, err := s.begin(); err == nil {
		t.Error("a survey that saw only a part must fail")
	}
}
