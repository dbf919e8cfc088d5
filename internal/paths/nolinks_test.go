package paths

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestTheShortCutAgreesWithTheWalk(t *testing.T) {
	root := Resolve(t.TempDir())
	for _, dir := range []string{root, filepath.Join(root, "dir")} {
		for _, err := range []error{
			os.Mkdir(filepath.Join(dir, "dir"), 0o755),
			os.WriteFile(filepath.Join(dir, "file"), nil, 0o644),
			os.Symlink("dir", filepath.Join(dir, "link")),
			os.Symlink("missing/too", filepath.Join(dir, "dangling")),
			os.Symlink("loop", filepath.Join(dir, "loop")),
		} {
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	names := []string{"dir", "dir", "file", "link", "dangling", "loop", "missing", "..", ".", ""}
	for seed := range uint64(2000) {
		r, path := rand.New(rand.NewPCG(seed, 0)), root
		for range r.IntN(5) {
			path += "/" + names[r.IntN(len(names))]
		}
		got, gotLinks := Trace(path)
		want, wantLinks := TraceWith(os.Readlink, "/", path)
		if got != want || !slices.Equal(gotLinks, wantLinks) {
			t.Fatalf("seed %d: %s leads to %s by %q, want %s by %q", seed, path, got, gotLinks, want, wantLinks)
		}
	}
}
