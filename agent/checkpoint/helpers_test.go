package checkpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/testkit"
)

// rig is a workspace with a store, and the changes that its calls have recorded.
type rig struct {
	*Store
	t       testing.TB
	dir     string
	changes []Change
}

func newRig(t testing.TB) *rig {
	top := paths.Resolve(t.TempDir())
	t.Cleanup(func() { _ = exec.Command("chmod", "-R", "u+rwx", top).Run() })
	dir := filepath.Join(top, "work")
	testkit.Must(t, os.Mkdir(dir, 0o755))
	return rigAt(t, paths.Dirs{Dir: dir, Workspace: dir, Home: filepath.Join(top, "home"), DataDir: filepath.Join(top, "data")})
}

func rigAt(t testing.TB, dirs paths.Dirs) *rig {
	launcher := proc.NewLauncher(dirs.Dir, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dirs.Home, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.invalid", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.invalid",
	})
	r := &rig{Store: New(dirs, launcher), t: t, dir: dirs.Workspace}
	t.Cleanup(launcher.Close)
	t.Cleanup(r.Close)
	return r
}

// bothWays runs a test on a store that looks at every folder, and on one that relies on the notifier.
func bothWays(t *testing.T, test func(t *testing.T, r *rig)) {
	for name, watched := range map[string]int64{"looking": 1 << 40, "notified": 0} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.limits.watched = watched
			test(t, r)
		})
	}
}

func (r *rig) must(err error) {
	r.t.Helper()
	testkit.Must(r.t, err)
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name) }

// sh runs a script as the user would: outside any call.
func (r *rig) sh(script string) string {
	r.t.Helper()
	var out strings.Builder
	exit, err := r.launcher.Run(r.t.Context(), proc.Job{Argv: proc.Shell("set -e; umask 022; " + script), Stdout: &out, Stderr: &out})
	if err != nil || exit.Code != 0 {
		r.t.Fatalf("%s: %v: %s", script, err, &out)
	}
	return out.String()
}

func (r *rig) begin(targets ...string) *Watch {
	r.t.Helper()
	var paths []string
	for _, target := range targets {
		paths = append(paths, r.path(target))
	}
	watch, err := r.Begin(r.t.Context(), paths, len(targets) == 0)
	r.must(err)
	watch.Names = func(string) bool { return true }
	return watch
}

// end passes the record through JSON, as the log does.
func (r *rig) end(watch *Watch) (read Record) {
	r.t.Helper()
	r.must(watch.Finish(func(record Record, failure error) error {
		logged, err := json.Marshal(record)
		return errors.Join(failure, err, json.Unmarshal(logged, &read))
	}))
	r.changes = append(r.changes, read.Changes...)
	return read
}

// call runs a script as a file tool with the targets or, with none, as a command.
func (r *rig) call(script string, targets ...string) Record {
	r.t.Helper()
	watch := r.begin(targets...)
	r.sh(script)
	return r.end(watch)
}

func (r *rig) plan(changes []Change) Plan {
	r.t.Helper()
	plan, err := r.Plan(r.t.Context(), changes)
	r.must(err)
	return plan
}

func (r *rig) apply(changes []Change) []Change {
	r.t.Helper()
	done, err := r.Apply(r.t.Context(), changes, Receipt{}, func([]Change) error { return nil })
	r.must(err)
	return done
}

// undo takes back changes that must meet no conflict.
func (r *rig) undo(changes []Change) []Change {
	r.t.Helper()
	plan := r.plan(changes)
	if len(plan.Conflicts)+len(plan.Lost) > 0 {
		r.t.Fatalf("conflicts %v, lost %v", plan.Conflicts, plan.Lost)
	}
	done := r.apply(plan.Restore)
	r.want("what was done", r.names(done), r.names(plan.Restore))
	return done
}

func (r *rig) names(changes []Change) string {
	var names []string
	for _, c := range changes {
		names = append(names, r.dirs.Show(c.Path))
	}
	return strings.Join(names, " ")
}

func (r *rig) want(what, got, want string) {
	r.t.Helper()
	if got != want {
		r.t.Fatalf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func (r *rig) wantUncovered(record Record, parts ...string) {
	r.t.Helper()
	got := strings.Join(record.Uncovered, "; ")
	if (got == "") != (len(parts) == 0) || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(got, part) }) {
		r.t.Fatalf("uncovered: got %q, want %q", got, parts)
	}
	if record.MovedHead != strings.Contains(got, "git's HEAD") {
		r.t.Fatalf("MovedHead is %v with %q", record.MovedHead, got)
	}
}

// picture describes every path in the workspace but .git, without the code under test.
type picture map[string]string

func (r *rig) picture() picture {
	r.t.Helper()
	p := picture{}
	r.must(filepath.WalkDir(r.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == r.dir {
			return err
		}
		if entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		info, err := entry.Info()
		name := path[len(r.dir)+1:]
		switch {
		case err != nil:
		case info.Mode()&fs.ModeSymlink != 0:
			p[name], err = os.Readlink(path)
			p[name] = "-> " + p[name]
		case info.Mode().IsRegular():
			var content []byte
			content, err = os.ReadFile(path)
			p[name] = fmt.Sprintf("%v %q", info.Mode(), content)
		default:
			p[name] = info.Mode().String()
		}
		return err
	}))
	return p
}

// differing lists, in order, the paths on which two pictures disagree.
func (p picture) differing(q picture) (names []string) {
	all := maps.Clone(p)
	maps.Copy(all, q)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if p[name] != q[name] {
			names = append(names, name)
		}
	}
	return names
}

func (r *rig) wantPicture(what string, want picture) {
	r.t.Helper()
	got := r.picture()
	for _, name := range got.differing(want) {
		r.t.Errorf("%s: %q is %.200q, want %.200q", what, name, got[name], want[name])
	}
	if r.t.Failed() {
		r.t.FailNow()
	}
}
