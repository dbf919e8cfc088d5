package worktree_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"agentrc/agent/worktree"
	"agentrc/internal/filetest"
	"agentrc/internal/proc"
)

const seeds = 12

func TestThePatchTurnsTheWorkspaceIntoTheWorktree(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for seed := range uint64(seeds) {
		random, name := rand.New(rand.NewPCG(seed, 3)), fmt.Sprint("seed", seed)
		committed := filetest.Random(random)
		committed.Write(t, r.Workspace)
		r.commit(r.Workspace)
		start := committed.Changed(random)
		start.Write(t, r.Workspace)

		tree, dir := r.open(name)
		start.Want(t, dir, name+", opened")
		half := start.Changed(random)
		half.Write(t, dir)
		if random.IntN(2) == 0 {
			r.commit(dir)
		}
		must(t, tree.Close())
		tree, _ = r.open(name)
		half.Want(t, dir, name+", opened again")
		end := half.Changed(random)
		end.Write(t, dir)
		text := r.patch(tree)
		must(t, tree.Close())

		r.apply(text)
		end.Want(t, r.Workspace, name+", applied")
		start.Write(t, r.Workspace)
		if _, complaint, ok := filetest.TryGit(t, r.Launcher, r.Workspace, text, "apply", "--allow-empty"); !ok {
			t.Fatalf("%s: %s\n%s", name, complaint, text)
		}
		end.Want(t, r.Workspace, name+", applied by git")
	}
	r.wantNoWorktrees()
}

func TestTheUsersRepositoryIsLeftAsItWas(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Put("main.go", "stashed\n")
	r.git(r.Workspace, "stash")
	r.Put("staged", "staged\n")
	r.git(r.Workspace, "add", "staged")
	r.Put("main.go", "edited\n")
	r.Put("untracked", "private\n")
	r.Put("build.log", "ignored\n")
	r.Dir = filepath.Join(r.Workspace, "empty", "folder")
	must(t, os.MkdirAll(r.Dir, 0o755))
	gitDir := filepath.Join(r.Workspace, ".git")
	before := filetest.Read(t, gitDir)

	tree, dir := r.open("w")
	if dirs := tree.Dirs(); dirs.Dir != filepath.Join(dir, "empty", "folder") || !exists(dirs.Dir) || dirs.Home != r.Home {
		t.Errorf("got %+v", dirs)
	}
	if got := r.git(dir, "status", "--porcelain", "--ignored"); got != " M main.go\n?? staged\n?? untracked\n" {
		t.Errorf("git status:\n%s", got)
	}
	if got := r.git(r.Workspace, "worktree", "list"); !strings.Contains(got, dir) || !strings.Contains(got, "detached") || strings.Contains(got, "prunable") {
		t.Errorf("git worktree list:\n%s", got)
	}
	r.wantChanged(r.patch(tree), "")
	r.Put(dir+"/new", "new\n")
	must(t, tree.Close())
	must(t, tree.Close())
	r.wantChanged(r.patch(tree), "new")
	r.wantNoWorktrees()
	if len(before) == 0 {
		t.Fatal("nothing was read of the repository")
	}
	before.Want(t, gitDir, "after Close")
	must(t, filepath.Walk(filepath.Join(r.root, "session"), func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestWhatIsIgnoredStaysOutUnlessTracked(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.git(r.Workspace, "config", "core.excludesFile", r.Put(`~/my "ignore"`, "*.global\n"))
	r.Put(".git/info/exclude", "*.local\n")
	r.Put("tracked.log", "old\n")
	r.git(r.Workspace, "add", "-f", "tracked.log")
	tree, dir := r.open("w")
	for _, name := range []string{"tracked.log", "forced.log", "x.log", "x.global", "x.local", "main.go"} {
		r.Put(dir+"/"+name, "new\n")
	}
	r.git(dir, "add", "-f", "forced.log")
	r.git(dir, "commit", "-m", "Inside")
	inside := r.git(dir, "rev-parse", "HEAD")
	r.wantChanged(r.patch(tree), "forced.log main.go tracked.log")
	must(t, tree.Close())

	r.Put("later", "not in the worktree\n")
	tree, _ = r.open("w")
	r.wantChanged(r.patch(tree), "forced.log main.go tracked.log")
	if got := r.git(dir, "rev-parse", "HEAD"); got != inside || exists(dir+"/later") {
		t.Errorf("opened again at %s, want %s", got, inside)
	}
}

func TestThePatchIsTheSameWhateverTheConfiguration(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Put("crlf", "a\r\nb\r\n")
	r.Put(".gitattributes", "* text=auto\n*.go -diff ident\n")
	r.commit(r.Workspace)
	change := func(name string) string {
		tree, dir := r.open(name)
		r.Put(dir+"/crlf", "a\r\nB\r\n")
		r.Put(dir+"/main.go", "one\n$Id: kept $\n")
		return r.patch(tree)
	}
	plain := change("plain")
	const settings = "[diff]\nnoprefix=true\nexternal=false\ncontext=0\n[color]\nui=always\n[core]\nautocrlf=true\nsafecrlf=true\nsplitIndex=true\n"
	r.Put("~/.gitconfig", settings)
	r.Put(".git/config", r.Get(".git/config")+settings)
	usual := r.Launcher
	r.Launcher = proc.NewLauncher(r.Dir, append(usual.Environ(), "GIT_DIR=/nowhere", "GIT_INDEX_FILE=/nowhere", "GIT_DIFF_OPTS=-u0",
		"GIT_OBJECT_DIRECTORY=/nowhere", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=diff.suppressBlankEmpty", "GIT_CONFIG_VALUE_0=true"))
	if got := change("configured"); got != plain || !strings.Contains(got, " a\r\n-b\r\n+B\r\n") || !strings.Contains(got, "+$Id: kept $") {
		t.Errorf("got\n%q\nwant\n%q", got, plain)
	}
	if _, complaint, ok := filetest.TryGit(t, usual, r.Workspace, plain, "apply", "--check"); !ok {
		t.Errorf("git apply: %s", complaint)
	}
}

func TestNoProgramOfTheRepositoryOrTheWorktreeRuns(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	mark := filepath.Join(r.root, "ran")
	script := "#!/bin/sh\necho \"$0 $*\" >> '" + mark + "'\n"
	program := r.Put("~/program", script)
	must(t, os.Chmod(program, 0o755))
	arm := func(gitDir string) {
		for _, hook := range []string{"post-checkout", "post-index-change", "reference-transaction"} {
			must(t, os.Chmod(r.Put(gitDir+"/hooks/"+hook, script), 0o755))
		}
		r.Put(gitDir+"/config", r.Get(gitDir+"/config")+fmt.Sprintf(
			"[core]\nfsmonitor=%[1]s\n[filter \"x\"]\nclean=%[1]s\nsmudge=%[1]s\n[diff \"x\"]\ntextconv=%[1]s\ncommand=%[1]s\n", program))
	}
	const attributes = "* filter=x diff=x\n"
	r.Put(".gitattributes", attributes)
	arm(".git")
	tree, dir := r.open("w")

	// A repository in a file's place, with one inside it, and another that takes over the worktree.
	must(t, os.Remove(dir+"/main.go"))
	must(t, os.Remove(dir+"/.git"))
	for _, inner := range []string{dir + "/main.go/deeper", dir + "/main.go", dir} {
		r.Put(inner+"/.gitattributes", attributes)
		r.git(inner, "init")
		r.commit(inner)
	}
	for _, inner := range []string{dir + "/main.go/deeper", dir + "/main.go", dir} {
		arm(inner + "/.git")
	}
	records, _ := filepath.Glob(r.Abs(".git/worktrees/*"))
	r.Put(records[0]+"/commondir", dir+"/.git\n")
	r.Put(records[0]+"/index", "damaged")
	for range 2 {
		r.wantChanged(r.patch(tree), "main.go main.go/.gitattributes main.go/deeper/.gitattributes")
		must(t, tree.Close())
		r.wantNoWorktrees()
		tree, _ = r.open("w")
	}
	if exists(mark) {
		t.Fatalf("ran: %s", r.Get(mark))
	}
	if r.git(dir, "status"); !exists(mark) {
		t.Error("plain git runs none of the programs either, so this shows nothing")
	}
}

func TestLinksAndPipesAreNotFollowed(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Put("early/file", "old\n")
	r.Put("late/file", "old\n")
	r.commit(r.Workspace)
	outside := filepath.Dir(r.Put("~/file", "outside\n"))
	relink := func(path string) {
		must(t, os.RemoveAll(path))
		must(t, os.Symlink(outside, path))
	}
	relink(r.Abs("early"))
	tree, dir := r.open("w")
	relink(dir + "/late")
	must(t, os.Remove(dir+"/main.go"))
	must(t, syscall.Mkfifo(dir+"/main.go", 0o644))
	r.Put(dir+"/cache/x.log", "")
	must(t, os.Chmod(dir+"/cache", 0o555))
	text := r.patch(tree)
	r.wantChanged(text, "late late/file main.go")
	must(t, tree.Close())
	r.wantNoWorktrees()
	if strings.Contains(text, "+outside") || r.Get("~/file") != "outside\n" {
		t.Errorf("got\n%s", text)
	}
}

func TestSubmodulesComeAsPlainFiles(t *testing.T) {
	t.Parallel()
	r, library := newRig(t), newRig(t)
	r.git(r.Workspace, "-c", "protocol.file.allow=always", "submodule", "add", library.Workspace, "lib")
	r.commit(r.Workspace)
	r.Put("lib/main.go", "edited\n")
	r.Put("lib/x.log", "")
	tree, dir := r.open("w")
	if r.Get(dir+"/lib/main.go") != "edited\n" || exists(dir+"/lib/x.log") {
		t.Errorf("got %v", filetest.Read(t, dir))
	}
	r.Put(dir+"/lib/main.go", "edited again\n")
	r.commit(dir)
	r.apply(r.patch(tree))
	if got := r.Get("lib/main.go"); got != "edited again\n" {
		t.Errorf("got %q", got)
	}
}

func TestOtherKindsOfRepository(t *testing.T) {
	t.Parallel()
	sha256, nested, holding := newRig(t, "--object-format=sha256"), newRig(t), newRig(t)
	_, nested.Workspace = nested.open("outer")
	nested.Dir = nested.Workspace
	holding.root = holding.Workspace
	holding.DataDir = holding.Abs("session")
	holding.open("other")
	rigs := []*rig{sha256, nested, holding}
	if _, _, ok := filetest.TryGit(t, sha256.Launcher, t.TempDir(), "", "init", "--ref-format=reftable"); ok { // from git 2.45
		rigs = append(rigs, newRig(t, "--ref-format=reftable"))
	}
	for _, r := range rigs {
		tree, dir := r.open("w")
		if got := filetest.Read(t, dir).Names(); len(got) != 2 {
			t.Errorf("the worktree has %q", got)
		}
		r.Put(dir+"/main.go", "\x00")
		r.commit(dir)
		must(t, tree.Close())
		tree, _ = r.open("w")
		r.apply(r.patch(tree))
		if got := r.git(dir, "log", "--format=%s"); r.Get("main.go") != "\x00" || got != "Change\nChange\n" {
			t.Errorf("got %q and the commits %q", r.Get("main.go"), got)
		}
	}
}

func TestSparseAndConflictedWorkspaces(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Put("left/out", "")
	r.commit(r.Workspace)
	r.git(r.Workspace, "sparse-checkout", "set", "--cone", "--sparse-index", "other")
	r.Put("main.go", "stashed\n")
	r.git(r.Workspace, "stash")
	r.Put("main.go", "committed\n")
	r.commit(r.Workspace)
	if _, _, ok := filetest.TryGit(t, r.Launcher, r.Workspace, "", "stash", "pop"); ok || exists(r.Abs("left")) {
		t.Fatal("the workspace is not both sparse and conflicted")
	}
	tree, dir := r.open("w")
	filetest.Read(t, r.Workspace).Want(t, dir, "opened")
	r.Put(dir+"/main.go", "resolved\n")
	r.wantChanged(r.patch(tree), "main.go")
}

func TestAWorktreeThatCannotBeSavedStays(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	tree, dir := r.open("w")
	r.Put(dir+"/new", "new\n")
	store := r.spec("w").State + ".git"
	must(t, os.Rename(store, store+".away"))
	wantError(t, tree.Close(), "the worktree stays in "+dir)
	must(t, os.Rename(store+".away", store))
	tree, _ = r.open("w")
	r.wantChanged(r.patch(tree), "new")
}

func TestOpenRefusals(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	try := func(spec worktree.Spec, reason string) {
		t.Helper()
		_, err := worktree.Open(t.Context(), spec)
		wantError(t, err, reason)
	}
	spec := r.spec("w")
	spec.Dirs.Workspace = filepath.Dir(r.Put("~/plain/file", ""))
	try(spec, "is not a git repository")
	r.git(spec.Dirs.Workspace, "init")
	try(spec, "has no commit yet")
	r.wantNoWorktrees()

	theirs := r.Put(r.spec("taken").Dir+"/file", "theirs")
	try(r.spec("taken"), "already exists")
	if !exists(theirs) || exists(r.spec("taken").Dir+".worktree") {
		t.Error("a folder that is not ours was touched")
	}
	r.Put(r.spec("newer").State+".json", `{"version": 2}`)
	try(r.spec("newer"), "newer version")
	r.Put(r.spec("damaged").State+".json", `{"vers`)
	try(r.spec("damaged"), "damaged; start")
	r.open("held")
	try(r.spec("held"), "in use")
}

func TestManyAtOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var group sync.WaitGroup
	for i := range 16 {
		group.Go(func() {
			name := fmt.Sprint("w", i)
			tree, dir := r.open(name)
			r.Put(dir+"/"+name, name)
			r.commit(dir)
			r.wantChanged(r.patch(tree), name)
			must(t, tree.Close())
		})
	}
	group.Wait()
	r.wantNoWorktrees()
	r.git(r.Workspace, "fsck")
}
