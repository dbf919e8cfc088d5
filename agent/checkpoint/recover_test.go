package checkpoint

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrc/internal/safewrite"
)

// die leaves the journals as a kill would: in place, and held by nobody.
func (r *rig) die() {
	r.sh(fmt.Sprintf(`cd %s; for f in *; do cp "$f" ../copy; mv ../copy "$f"; done`, r.journalDir()))
}

func (r *rig) recovered() string {
	r.t.Helper()
	recovery, err := r.Recover(r.t.Context())
	r.must(err)
	return strings.ReplaceAll(fmt.Sprint(recovery), r.dir+"/", "")
}

const survey = `find . -mindepth 1 | LC_ALL=C sort | while read -r f; do if [ -L $f ]; then echo "$f@"; elif [ -f $f ]; then echo "$f=$(cat $f)"; else echo $f/; fi; done | xargs`

func TestRecoverAtEachStepOfAWrite(t *testing.T) {
	const before = "./a=1 ./gone=1 ./link@ ./swap=1\n"
	steps := []string{
		"echo 2 >${spare}1", "mv gone ${spare}2", "mv swap ${spare}3", "ln a ${spare}4", "mv ${spare}1 a",
		"mv link ${spare}5", "echo 2 >link", "mkdir new", "mkdir new/er", "echo 2 >new/er/file", "mkdir swap", "echo 2 >swap/in",
	}
	for taken := range len(steps) + 1 {
		r := newRig(t)
		r.sh("for f in a gone swap; do echo 1 >$f; done; ln -s a link")
		writes := []safewrite.Write{{Path: r.path("gone"), Remove: true}, {Path: r.path("swap"), Remove: true}}
		for _, name := range []string{"a", "link", "new/er/file", "swap/in"} {
			writes = append(writes, safewrite.Write{Path: r.path(name), Content: []byte("2\n")})
		}
		spare, done, err := r.Journal(writes)
		r.must(err)
		r.sh("spare=" + spare + "\n" + strings.Join(steps[:taken], "\n"))
		underWay := r.sh(survey)
		r.want("with its writer alive", r.recovered()+r.sh(survey), "{[] []}"+underWay)
		r.die()
		r.recovered()
		want := before
		if taken == len(steps) {
			want = "./a=2 ./link=2 ./new/ ./new/er/ ./new/er/file=2 ./swap/ ./swap/in=2\n"
		}
		r.want(fmt.Sprint("after step ", taken), r.sh(survey), want)
		r.want("journals", r.sh("ls "+r.journalDir()), "")
		done()
	}
}

func TestAnUndoCountsOnlyOnceItIsLogged(t *testing.T) {
	for _, c := range []struct{ logged, recovery, files string }{
		{"", "{[a b] []}", "./a=2 ./b=2\n"},
		{"half a record", "{[a b] []}", "./a=2 ./b=2\n"},
		{"a record\n", "{[] []}", "./a=1\n"},
	} {
		r := newRig(t)
		r.sh("echo 1 >a")
		r.call("echo 2 | tee a >b", "a", "b")
		receipt := Receipt{filepath.Join(t.TempDir(), "log"), int64(len("earlier\n"))}
		_, err := r.Apply(t.Context(), r.plan(r.changes).Restore, receipt, func([]Change) error {
			r.must(os.WriteFile(receipt.Log, []byte("earlier\n"+c.logged), 0o600))
			r.die()
			r.want("with "+c.logged, r.recovered()+r.sh(survey), c.recovery+c.files)
			return nil
		})
		r.must(err)
	}
}

func TestAnUndoThatCannotBeLoggedIsTakenBack(t *testing.T) {
	r := newRig(t)
	r.sh("echo 1 >a")
	r.call("echo 2 | tee a >b", "a", "b")
	refusal := errors.New("no room")
	if done, err := r.Apply(t.Context(), r.plan(r.changes).Restore, Receipt{}, func([]Change) error { return refusal }); !errors.Is(err, refusal) || done != nil {
		t.Errorf("did %v: %v", done, err)
	}
	r.want("files", r.sh(survey), "./a=2 ./b=2\n")
}

func TestUndoNeverShowsHalfAFile(t *testing.T) {
	r := newRig(t)
	r.sh("echo 1 >a")
	r.call("echo longer >a", "a")
	opened, err := os.Open(r.path("a"))
	r.must(err)
	defer opened.Close()
	r.undo(r.changes)
	held := make([]byte, 7)
	_, _ = opened.Read(held)
	r.want("what a reader had open", string(held), "longer\n")
}

func TestUndoBringsBackAFolderThatACallEmptied(t *testing.T) {
	r := newRig(t)
	r.sh("mkdir -p a/b/c; chmod 750 a/b; echo 1 | tee a/b/c/d >a/b/e")
	before := r.sh(survey + "; ls -ld a/b | cut -c-10")
	r.undo(r.call("rm -r a", "a/b/c/d", "a/b/e").Changes)
	r.want("files", r.sh(survey+"; ls -ld a/b | cut -c-10"), before)
}
