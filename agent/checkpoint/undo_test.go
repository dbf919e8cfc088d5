package checkpoint

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"agentrc/internal/proc"
)

func TestUndoAndRedo(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, setup, script, targets, changed string }{
		{"nothing", "echo 1 >a", "touch a; cp -p a b; mv b a", "", ""},
		{"line ends", `git init -q; git config core.autocrlf true; echo '* text' >.gitattributes; printf 'a\r\nb\n' >a`, "echo >a", "", "a"},
		{"set-id bits", "echo 1 >a; chmod 6751 a", "echo 2 >a; chmod 600 a", "", "a"},
		{"read-only things", "mkdir d; echo 1 >d/a; chmod 400 d/a; chmod 500 d", "chmod -R u+w d; rm -r d", "", "d d/a"},
		{"made read-only", "echo 1 >a", "mkdir d; echo 1 >d/b; echo 2 >a; chmod -R a-w a d", "", "a d d/b"},
		{"file to folder", "echo 1 >a", "rm a; mkdir -p a/b; echo 2 >a/b/c", "", "a a/b a/b/c"},
		{"folder to link", "mkdir a b; echo 1 >a/c; echo 2 >b/c", "rm -r a; ln -s b a", "", "a a/c"},
		{"the whole workspace", "mkdir d; echo 1 >d/a", "rm -r \"$PWD\"; mkdir -m 700 \"$PWD\"", "", ". d d/a"},
		{"only the case", "echo 1 >a", "mv a A", "", "A a"},
		{"odd names", "", `echo 1 >$'a\nb'; ln -s $'\xff' '"c"'`, "", "\"c\" a\nb"},
		{"a nested repository", "git init -q; git init -q in; echo 1 >in/a; echo a >.gitignore", "echo 2 >in/a", "", "in/a"},
		{"tracked but ignored", "git init -q; mkdir -p out/x; echo 1 | tee a.log out/x/b out/c; git add .; git rm -q --cached out/c; printf '*.log\\nout/' >.gitignore",
			"echo 2 | tee a.log out/x/b", "", "a.log out/x/b"},
		{"newly visible", "mkdir out; echo 1 | tee a.log out/b; printf '*.log\\nout/' >.gitignore", "rm .gitignore", "", ".gitignore"},
		{"newly ignored", "mkdir out; echo 1 | tee a.log out/b out/c", "printf '*.log\\nout/' >.gitignore; echo 2 | tee a.log out/b", "", ".gitignore a.log out/b"},
		{"an ignored target", "echo .env >.gitignore; echo 1 >.env", "echo 2 >.env", ".env", ".env"},
		{"a target's folders", "", "mkdir -p a/b; echo 1 >a/b/c", "a/b/c", "a a/b a/b/c"},
		{"a target behind links", "mkdir d; ln -s d e; ln -s new d/l", "echo 1 >e/l", "e/l", "d/new"},
		{"a deleted link", "echo 1 >a; ln -s a l", "rm l", "l", "l"},
	} {
		t.Run(c.name, func(t *testing.T) {
			bothWays(t, func(_ *testing.T, r *rig) {
				r.sh(c.setup)
				before := r.picture()
				record := r.call(c.script, strings.Fields(c.targets)...)
				r.want("changed", r.names(record.Changes), c.changed)
				r.wantUncovered(record)
				after := r.picture()
				done := r.undo(record.Changes)
				r.wantPicture("after undo", before)
				r.undo(done)
				r.wantPicture("after redo", after)
			})
		})
	}
}

func TestATargetOutsideTheWorkspace(t *testing.T) {
	r := newRig(t)
	r.sh("echo 1 >../outside; ln -s ../outside l")
	r.undo(r.call("echo 2 >l", "l").Changes)
	r.want("outside", r.sh("cat ../outside"), "1\n")
}

func TestHardLinks(t *testing.T) {
	bothWays(t, func(_ *testing.T, r *rig) {
		r.sh("mkdir d e; echo 1 >d/a; ln d/a ../shared; echo other >../other; echo 1 >e/b")
		r.undo(r.call("echo 2 >../shared").Changes)
		r.want("every name", r.sh("test d/a -ef ../shared; cat ../shared"), "1\n")

		// Writing the old content in place would destroy the other file.
		r.undo(r.call("ln -f ../other d/a").Changes)
		r.want("a replaced file", r.sh("cat d/a ../other"), "1\nother\n")

		record := r.call("ln e/b new; echo 2 >new")
		r.want("changed through a new name", r.names(record.Changes), "e/b new")
	})
}

func TestConflicts(t *testing.T) {
	r := newRig(t)
	r.sh("mkdir gone; echo 1 | tee after between free gone/a")
	r.call("echo 2 | tee after between free; rm gone/a; mkdir mine ours; echo 2 | tee mine/a ours/a")
	r.sh("echo user | tee between; rmdir gone")
	r.call("echo 3 >>between", "between")
	r.sh("echo user | tee after mine/a ours/b")
	before := r.picture()

	plan := r.plan(r.changes)
	r.wantPicture("after planning", before)
	r.want("restored", r.names(plan.Restore), "free ours/a")
	r.want("conflicts", r.names(plan.Conflicts), "after between gone/a mine mine/a")
	done := r.apply(slices.Concat(plan.Restore, plan.Conflicts))
	r.want("after insisting", r.sh("cat after between gone/a ours/*; test ! -e mine"), "1\n1\n1\nuser\n")
	r.undo(done)
	r.wantPicture("after redo", before)
}

func TestApplySkipsWhatChangedSinceThePlan(t *testing.T) {
	r := newRig(t)
	r.sh("mkdir d ../outside; echo 1 | tee a b d/edited d/deleted")
	plan := r.plan(r.call("echo 2 | tee a b d/edited d/created; rm d/deleted").Changes)
	r.sh("echo user >a; mv d/* ../outside; rmdir d; ln -s ../outside d")
	r.want("done", r.names(r.apply(plan.Restore)), "b")
	r.want("left alone", r.sh("cat a ../outside/*"), "user\n2\n2\n")
}

// The test's file system may tell cases apart, so a hard link plays the second spelling.
func TestARenameOfCaseIsNotTakenForUndone(t *testing.T) {
	r := newRig(t)
	r.sh("echo 1 >a")
	record := r.call("mv a A")
	r.sh("test -e a || ln A a")
	r.want("restored", r.names(r.plan(record.Changes).Restore), "A a")
}

func TestAKilledCallIsSettled(t *testing.T) {
	r := newRig(t)
	r.sh("echo whole | tee a untouched")
	logged, err := json.Marshal(r.begin("a", "untouched", "d/new").Saved())
	r.must(err)
	before := r.picture()
	r.sh("printf ha >a; mkdir d")

	next := rigAt(t, r.dirs)
	var saved []Change
	r.must(json.Unmarshal(logged, &saved))
	changes, err := next.Settle(t.Context(), saved)
	r.must(err)
	r.want("changed", r.names(changes), "a d")
	next.undo(changes)
	r.wantPicture("after undo", before)
}

func TestAnInterruptedCommandIsRecorded(t *testing.T) {
	r := newRig(t)
	ctx, cancel := context.WithCancel(t.Context())
	watch, err := r.Begin(ctx, nil, true)
	r.must(err)
	r.sh("echo 1 >a")
	cancel()
	r.want("changed", r.names(r.end(watch).Changes), "a")
}

func TestOverlappingCallsLeaveAnUnbrokenChain(t *testing.T) {
	for _, outer := range [][]string{nil, {"a", "b"}} {
		for _, inner := range [][]string{nil, {"a", "b"}} {
			r := newRig(t)
			r.sh("echo 1 >a")
			before := r.picture()
			watch := r.begin(outer...)
			r.sh("echo 2 >a")
			r.call("echo 3 | tee a b", inner...)
			r.sh("echo 4 >a; rm b")
			r.end(watch)
			r.want("the net change", r.names(Net(r.changes)), "a")
			r.undo(r.changes)
			r.wantPicture("after undo", before)
		}
	}
}

func TestAPathThatIsNotUTF8SurvivesTheLog(t *testing.T) {
	change, read := Change{Path: "/caf\xe9", After: State{kind: folder, mode: 0o755}}, Change{}
	logged, err := json.Marshal(change)
	if err != nil || json.Unmarshal(logged, &read) != nil || read != change {
		t.Errorf("%s was read as %v: %v", logged, read, err)
	}
}

func TestBadStatesAreRefused(t *testing.T) {
	for _, text := range []string{"", "file", "file 644", "file 644 ../../credentials.json", "link x", "folder 9", "folder 755 x", "pipe"} {
		if state := new(State); state.UnmarshalText([]byte(text)) == nil {
			t.Errorf("%q was read as %v", text, state)
		}
	}
}

func TestDiff(t *testing.T) {
	r := newRig(t)
	r.sh(`printf 'a\nb\n' >text; echo 1 | tee mode same ../outside; printf '\0' >image`)
	r.call(`printf 'a\nc' >text; chmod +x mode; chmod 600 same; printf '\0\1' >image; mkdir d; : >d/empty; echo 1 >$'e\e[2J'; echo 1 >gone`)
	r.call("echo 2 >../outside; rm gone", "../outside", "gone")
	patch, err := r.Diff(t.Context(), r.changes)
	r.must(err)
	r.want("patch", patch, "Outside the workspace, changed: "+r.path("../outside")+`
Binary file changed: image
diff --git a/d/empty b/d/empty
new file mode 100644
diff --git "a/e\033[2J" "b/e\033[2J"
new file mode 100644
--- /dev/null
+++ "b/e\033[2J"
@@ -0,0 +1 @@
+1
diff --git a/mode b/mode
old mode 100644
new mode 100755
diff --git a/text b/text
--- a/text
+++ b/text
@@ -1,2 +1,2 @@
 a
-b
+c
\ No newline at end of file
`)
	r.undo(r.changes)
	r.must(os.WriteFile(r.path("../patch"), []byte(patch), 0o600))
	r.want("applied", r.sh("git apply ../patch; cat text d/empty"), "a\nc")
}

func TestRootLeavesFilesWithTheirOwner(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give files away")
	}
	r := newRig(t)
	r.sh("mkdir d; echo 1 | tee a d/b; ln -s a l; chown -hR 1234:1234 .; chown 4321 a")
	r.undo(r.call("echo 2 >a; rm -r d l").Changes)
	r.want("owners", r.sh("find . -user 4321 -o ! -user 1234 -print; find . -user 4321"), "./a\n")
}

func TestARunningProgramIsRestored(t *testing.T) {
	r := newRig(t)
	r.sh("echo 1 >sleep")
	before := r.picture()
	record := r.call(`cp "$(type -P sleep)" sleep; chmod 755 sleep`)
	running := r.launcher.Command(t.Context(), proc.Job{Argv: []string{r.path("sleep"), "60"}})
	r.must(running.Start())
	defer func() { _, _ = running.Cancel(), running.Wait() }()
	r.undo(record.Changes)
	r.wantPicture("after undo", before)
}

func TestCallsThatEndTogetherAreLoggedInTheOrderOfTheirChanges(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.sh("echo 1 >a")
	first, second := r.begin("a"), r.begin("a")
	r.sh("echo 2 >a")
	logged, done := make(chan Change, 2), make(chan error)
	log := func(record Record, failure error) error {
		logged <- record.Changes[0]
		return failure
	}
	r.must(first.Finish(func(record Record, failure error) error {
		r.sh("echo 3 >a")
		go func() { done <- second.Finish(log) }()
		time.Sleep(50 * time.Millisecond) // its chance to overtake
		return log(record, failure)
	}))
	r.must(<-done)
	r.undo([]Change{<-logged, <-logged})
	r.want("a", r.sh("cat a"), "1\n")
}

func TestUndoBringsBackNoTemporaryFileOfAnOverlappingCommand(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	first := r.begin()
	r.sh("echo 1 >temporary")
	second := r.begin()
	r.sh("mv temporary a")
	r.end(first)
	r.end(second)
	r.undo(r.changes)
	r.want("left", r.sh("ls"), "")
}
