package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"agentrc/internal/testkit"
	"agentrc/tools"
	"agentrc/tools/tooltest"
)

func TestTheServersRequestsAreAnswered(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pull", func(s *Server) { s.Settings, s.Options = []byte(`{"toy":{"lint":{"on":true}}}`), []byte(`{"a":1}`) })
	r.Put("a.toy", "who")
	tooltest.Want(t, r.call("lsp_hover", at("who")), false, `with {"a":1}`,
		`configuration [{"on":true},null] <nil>`, "create null <nil>", `applyEdit {"applied":false`, "unheardOf  jsonrpc2: code -32601")
}

func TestOneProcessServesUntilItEnds(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pull")
	r.Put("a.toy", "who @x")
	first := r.pid()
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() { r.gives("lsp_diagnostics", args{"path": "a.toy"}, "a.toy:1:6: error: undefined: x") })
	}
	if calls.Wait(); r.pid() != first {
		t.Error("a second process was started")
	}
	testkit.Must(t, syscall.Kill(first, syscall.SIGKILL))
	second := r.pid()
	if r.set.Close(); second == first || testkit.Running(second) {
		t.Errorf("the processes %d and %d are the same, or the second outlived Close", first, second)
	}
	r.fails("lsp_hover", at("who"), "shut down")
}

func TestAServerThatFailsIsReportedAndStartedAgain(t *testing.T) {
	t.Parallel()
	for word, want := range map[string]string{"crash": "status 2, and last said: panic: asked to", "flood": "over 32 MB", "noise": "not the Language Server Protocol", "hang": "did not answer within 300ms"} {
		t.Run(word, func(t *testing.T) {
			t.Parallel()
			r, undo := newRig(t, "pull"), func() {}
			if r.Put("a.toy", "who "+word); word == "hang" {
				undo = r.hurry(300 * time.Millisecond)
			}
			r.fails("lsp_hover", at(word), want)
			undo()
			r.pid()
		})
	}
}

func TestRestartsAreBounded(t *testing.T) {
	t.Parallel()
	r := newRig(t, "broken")
	r.Put("a.toy", "who")
	for range maxStops {
		r.fails("lsp_hover", at("who"), "toy stopped: it exited with status 3, and last said: no toolchain found")
	}
	r.fails("lsp_hover", at("who"), "has stopped 3 times", "no toolchain found")
}

func TestAnInterruptLeavesTheServerRunning(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pull")
	r.Put("a.toy", "who hang")
	before := r.pid()
	action, err := r.Prepare("lsp_hover", at("hang"))
	testkit.Must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(50*time.Millisecond, cancel)
	if _, err := action.Run(ctx, r.ExecCtx); !errors.Is(err, context.Canceled) || r.pid() != before {
		t.Errorf("got %v, or another process", err)
	}
}

func TestAMissingProgramSaysHowToGetIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pull", func(s *Server) { s.Command = "/no/such/toy" })
	r.Put("a.toy", "who")
	r.fails("lsp_hover", at("who"), "/no/such/toy is not installed", "rc.lua:1")
	gopls := Server{Env: map[string]string{"PATH": r.Dir}}.Over(Builtin()[0])
	if err := gopls.Find(r.Launcher, r.Dir); !errors.Is(err, ErrMissing) || !strings.Contains(err.Error(), "`go install golang.org/x/tools/gopls@latest`") {
		t.Errorf("got %v", err)
	}
}

func TestEachWorkspaceHasItsOwnServerAndOldOnesEnd(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pull")
	var pids []int
	enter := func() {
		r.Dir = r.Abs(fmt.Sprint("~/tree", len(pids)))
		r.Workspace = r.Dir
		r.Put("a.toy", "who")
		pids = append(pids, r.pid())
	}
	for range maxRunning + 1 {
		enter()
	}
	testkit.Must(t, os.RemoveAll(r.Dir))
	enter()
	for i, pid := range pids {
		if want := i != 0 && i != maxRunning; testkit.Running(pid) != want {
			t.Errorf("server %d: want running=%v", i, want)
		}
	}
}

func TestOver(t *testing.T) {
	base := Builtin()[1]
	moved := Server{Command: "/opt/typescript-language-server", Options: []byte(`{"tsserver":{"path":"p"}}`)}.Over(base)
	var options struct{ TSServer map[string]any }
	testkit.Must(t, json.Unmarshal(moved.Options, &options))
	if moved.Program() != "/opt/typescript-language-server --stdio" || !moved.serves("a.tsx") || options.TSServer["path"] != "p" || options.TSServer["useSyntaxServer"] != "never" {
		t.Errorf("got %+v with %s", moved, moved.Options)
	}
	if other := (Server{Command: "other"}).Over(base); other.Args != nil || other.waitsForIndex {
		t.Errorf("got %+v", other)
	}
}

// review writes files between the two halves of a review.
func (r *rig) review(ctx context.Context, contents ...string) string {
	r.t.Helper()
	var paths []string
	for i := 0; i < len(contents); i += 2 {
		paths = append(paths, r.Abs(contents[i]))
	}
	review, err := r.set.BeginReview(ctx, r.Env, paths, func(string) (tools.ExecContext, bool) { return r.ExecCtx, true })
	testkit.Must(r.t, err)
	for i := 0; i < len(contents); i += 2 {
		r.Put(contents[i], contents[i+1])
	}
	if review == nil {
		return "no review"
	}
	return review.Finish(ctx)
}

func TestAReviewGivesOnlyNewErrors(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pull")
	r.Put("a.toy", "old @x\n")
	for _, c := range []struct {
		contents []string
		want     string
	}{
		{[]string{"a.toy", "todo\n\nold @x\n"}, ""},
		{[]string{"a.toy", "reworded @x\n"}, ""},
		{[]string{"a.toy", "new @x\nreworded @x\n"}, "New errors:\na.toy:1:6: error: undefined: x"},
		{[]string{"a.toy", "@y\n", "b.toy", "def y @z\n"}, "New errors:\nb.toy:1:8: error: undefined: z"},
		{[]string{"secret.toy", "@q", "a.txt", "@q", "~/out.toy", "@q"}, "no review"},
	} {
		if got := r.review(t.Context(), c.contents...); got != c.want {
			t.Errorf("%q: got %q, want %q", c.contents, got, c.want)
		}
	}
	var many []string
	for n := range maxReviewed + 2 {
		many = append(many, fmt.Sprint(n, ".toy"), "@q @r")
	}
	if got := r.review(t.Context(), many...); !strings.HasSuffix(got, "[20 more]\n[2 more files were not checked for errors.]") {
		t.Errorf("got %q", got)
	}
}

func TestAReviewSaysWhatItCouldNotCheck(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if got := newRig(t, "deaf").review(ctx, "a.toy", "@x"); !strings.Contains(got, "toy has not answered yet") {
		t.Errorf("got %q", got)
	}
	if got := newRig(t, "broken").review(t.Context(), "a.toy", "@x"); !strings.Contains(got, "Not checked for errors: toy stopped") {
		t.Errorf("got %q", got)
	}
	r := newRig(t, "pull")
	r.Put("a.toy", "\x00")
	if got := r.review(t.Context(), "a.toy", "@x"); !strings.HasPrefix(got, "Errors, which may be older") {
		t.Errorf("got %q", got)
	}
}

func TestEditsDoNotWaitAgainForAServerThatLags(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pull")
	r.Put("a.toy", "who")
	pid := r.pid()
	testkit.Must(t, syscall.Kill(pid, syscall.SIGSTOP))
	brief, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	r.review(brief, "a.toy", "@x")
	// A review that waited would get its answer.
	wake := time.AfterFunc(reviewTimeout/2, func() { _ = syscall.Kill(pid, syscall.SIGCONT) })
	if got := r.review(t.Context(), "a.toy", "@y"); !strings.Contains(got, "toy has not answered yet") {
		t.Errorf("got %q", got)
	}
	for wake.Reset(0); r.set.isBehind(r.set.slots[0]); {
		time.Sleep(pollEvery)
	}
	if got := r.review(t.Context(), "a.toy", "@y @z"); got != "New errors:\na.toy:1:5: error: undefined: z" {
		t.Errorf("got %q", got)
	}
}

func TestAServerStartsAfreshWhenItsPackagesChange(t *testing.T) {
	t.Parallel()
	r := newRig(t, "pull", func(s *Server) { s.Extensions = []string{"toy", "py"} })
	r.Put("a.toy", "who")
	r.Put(".venv/pyvenv.cfg", "")
	pid := r.pid()
	for name, restarts := range map[string]bool{
		".venv/lib/python3.13/site-packages/a.py": true, "sub/venv/pyvenv.cfg": false, "node_modules/@a/b/index.js": false, "a.py": false,
	} {
		r.Put(name, "")
		now := r.pid()
		if (now != pid) != restarts || now != pid && testkit.Running(pid) {
			t.Errorf("%s: process %d follows %d", name, now, pid)
		}
		pid = now
	}
}

func TestAPythonServerIsToldOfTheVirtualEnvironment(t *testing.T) {
	r, pyright := newRig(t, "pull"), Builtin()[2]
	python := r.Put(".venv/bin/python", "")
	if got := pyright.settingsIn(r.Dir); !strings.Contains(string(got), python) || Builtin()[0].settingsIn(r.Dir) != nil {
		t.Errorf("got %s, or gopls was told too", got)
	}
	if pyright.Settings = []byte(`{"python":{"pythonPath":"mine"}}`); string(pyright.settingsIn(r.Dir)) != string(pyright.Settings) {
		t.Error("the user's choice was lost")
	}
}

// BenchmarkSync is what every call spends on finding that no file has changed.
func BenchmarkSync(b *testing.B) {
	for _, count := range []int{100, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			r := newRig(b, "pull")
			for n := range count {
				r.Put(fmt.Sprintf("%d/%d.txt", n/10, n), "")
			}
			r.Put("a.toy", "who")
			r.pid()
			for b.Loop() {
				r.pid()
			}
		})
	}
}
