package patch_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"agentrc/internal/filetest"
	"agentrc/tools/tooltest"
)

const seeds = 60

// differ has git make patches, in a repository of its own.
type differ struct{ *tooltest.Bench }

func newDiffer(t testing.TB) differ {
	d := differ{tooltest.New(t)}
	filetest.Git(t, d.Launcher, d.Dir, "init", "-q")
	return d
}

func (d differ) diff(t testing.TB, before, after filetest.Tree, options ...string) string {
	git := func(args ...string) string { return filetest.Git(t, d.Launcher, d.Dir, args...) }
	var trees []string
	for _, tree := range []filetest.Tree{before, after} {
		tree.Write(t, d.Dir)
		git("read-tree", "--empty")
		git("add", "-A")
		trees = append(trees, strings.TrimSpace(git("write-tree")))
	}
	return git(slices.Concat([]string{"diff", "--binary"}, options, trees)...)
}

func TestGitsPatchesGiveGitsFiles(t *testing.T) {
	t.Parallel()
	d, b := newDiffer(t), bench(t)
	for seed := range uint64(seeds) {
		r := rand.New(rand.NewPCG(seed, 1))
		before := filetest.Random(r)
		before, after := inUTF8(before), inUTF8(before.Changed(r))
		options := [][]string{{"--no-renames"}, {"-M"}, {"-C", "--find-copies-harder"}, {"-B", "-M"}, {"-U0"}, {"-U1"}}[r.IntN(6)]
		patch := d.diff(t, before, after, options...)
		if patch == "" {
			continue
		}
		before.Write(t, b.Dir)
		if result := apply(b, patch); result.Failed {
			// With -B, git can write a move over a file that the patch never removes.
			if _, _, accepted := filetest.TryGit(t, b.Launcher, b.Dir, patch, "apply"); accepted || options[0] != "-B" {
				t.Fatalf("seed %d, %v: %s\n%s", seed, options, result.Text, patch)
			}
			continue
		}
		after.Want(t, b.Dir, fmt.Sprintf("seed %d, %v:\n%s", seed, options, patch))
	}
}

// inUTF8 leaves other bytes only in binary files, since a patch arrives as JSON.
func inUTF8(tree filetest.Tree) filetest.Tree {
	tree = maps.Clone(tree)
	for name, file := range tree {
		if !strings.Contains(file.Content, "\x00") {
			file.Content = strings.ToValidUTF8(file.Content, "é")
			tree[name] = file
		}
	}
	return tree
}

// Where a file has changed since the patch was made, whatever both accept comes out the same.
func TestAgreesWithGitApplyOnChangedFiles(t *testing.T) {
	t.Parallel()
	d, ours, theirs := newDiffer(t), bench(t), bench(t)
	agreed, refused := 0, 0
	for seed := range uint64(seeds) {
		r := rand.New(rand.NewPCG(seed, 2))
		var lines []string
		for range 80 {
			lines = append(lines, fmt.Sprintln(r.IntN([]int{2, 1000}[seed%2])))
		}
		edited := func() filetest.Tree {
			next := slices.Clone(lines)
			for range 1 + r.IntN(3) {
				at := 5 + r.IntN(len(next)-6)
				next = slices.Replace(next, at, at+r.IntN(2), strings.Repeat(fmt.Sprintln("new", r.Int()), 1+r.IntN(3)))
			}
			return filetest.Tree{"f": {Content: strings.Join(next, "")}}
		}
		patch, drifted := d.diff(t, filetest.Tree{"f": {Content: strings.Join(lines, "")}}, edited()), edited()
		drifted.Write(t, ours.Dir)
		drifted.Write(t, theirs.Dir)
		_, _, accepted := filetest.TryGit(t, theirs.Launcher, theirs.Dir, patch, "apply")
		switch result := apply(ours, patch); {
		case !result.Failed:
			agreed++
			filetest.Read(t, theirs.Dir).Want(t, ours.Dir, fmt.Sprintf("seed %d:\n%s", seed, patch))
		// Among lines that repeat, git takes the nearest place that fits.
		case accepted && seed%2 == 1:
			t.Fatalf("seed %d: git applies this, but got %s\n%s", seed, result.Text, patch)
		default:
			refused++
			drifted.Want(t, ours.Dir, fmt.Sprint("seed ", seed))
		}
	}
	if agreed < seeds/4 || refused < seeds/10 {
		t.Errorf("%d applied and %d were refused: too few of one to show anything", agreed, refused)
	}
}

func TestBinaryPatchesCheckTheFile(t *testing.T) {
	d, b := newDiffer(t), bench(t)
	long := fmt.Sprint("\x00", rand.New(rand.NewPCG(1, 1)).Perm(2000))
	for method, content := range map[string]string{"literal": "\x00old", "delta": long} {
		patch := d.diff(t, filetest.Tree{"f": {Content: content}}, filetest.Tree{"f": {Content: content + "!"}})
		if !strings.Contains(patch, "GIT binary patch\n"+method) {
			t.Fatalf("want a %s:\n%s", method, patch)
		}
		b.Put("f", content[:len(content)-1]+"?")
		want(t, apply(b, patch), true, "f: it is not the binary file")
		b.Put("f", content)
		id := strings.Index(patch, "..") + 2
		want(t, apply(b, patch[:id]+"abcdef"+patch[id+6:]), true, "damaged")
		want(t, apply(b, strings.TrimSpace(patch)), false)
		if b.Get("f") != content+"!" {
			t.Errorf("%s: got %q", method, b.Get("f"))
		}
	}
}

func TestASeriesOfMails(t *testing.T) {
	d, b := newDiffer(t), bench(t)
	first, last := filetest.Tree{"a": {Content: "1\n"}}, filetest.Tree{"b": {Content: "2\n"}, "c": {Content: "4\n"}}
	for _, tree := range []filetest.Tree{first, {"a": {Content: "2\n"}}, {"b": {Content: "2\n"}, "c": {Content: "3\n"}}, last} {
		tree.Write(t, d.Dir)
		filetest.Git(t, d.Launcher, d.Dir, "add", "-A")
		filetest.Git(t, d.Launcher, d.Dir, "commit", "-m", "Step", "-m", "- a list\n+ more")
	}
	first.Write(t, b.Dir)
	want(t, apply(b, filetest.Git(t, d.Launcher, d.Dir, "format-patch", "--stdout", "-3")), false, "Moved a to b.")
	last.Want(t, b.Dir, "after three mails")
}
