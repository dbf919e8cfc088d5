package enforcement

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"agentrc/internal/proc"
	"agentrc/internal/sandbox"
	"agentrc/internal/testkit"
	"agentrc/permissions"
)

func TestCommandsShareALoopbackOfTheirOwn(t *testing.T) {
	r := newRig(t)
	r.environ = append(r.environ, "HTTP_PROXY=http://127.0.0.1:1")
	outside := r.listen("tcp", "127.0.0.1:0")
	r.user("put a; $PROBE dial tcp " + outside)
	r.fails("$PROBE dial tcp " + outside)
	r.equal(r.works(`grep -o '^ *[a-z0-9]*:' /proc/net/route /proc/net/dev | grep -c lo:; tail -n +2 /proc/net/route; echo "$HTTP_PROXY"`), "1\nhttp://127.0.0.1:61080\n")
	r.serve("tcp", "127.0.0.1:8000")
	if !strings.HasSuffix(r.works(get("a")), "text\n") {
		t.Error("the next command must reach the server")
	}

	r.box, r.rules.SandboxNetwork = nil, &permissions.Rule{}
	r.works("$PROBE dial tcp " + outside)
}

func TestOnlyCommandsThatMayWriteReachAGrantedPort(t *testing.T) {
	r := newRig(t)
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	_, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	r.rules.SandboxPorts = []permissions.Rule{{Pattern: port}}
	if got := r.works(strings.Replace(get("a"), "8000", port, 1)); !strings.Contains(got, "404") {
		t.Errorf("got %q", got)
	}
	r.works("$PROBE dial tcp 127.0.0.1:61080")
	for _, closed := range []string{port, "61080"} {
		if got := r.runIn(permissions.ConfinedReadOnly, "$PROBE dial tcp 127.0.0.1:"+closed); !strings.Contains(got.output, "refused") {
			t.Errorf("port %s: %+v", closed, got)
		}
	}
}

func TestSocketsOutsideCannotBeReached(t *testing.T) {
	r := newRig(t)
	r.rules.SandboxRead = r.paths("~/.tool")
	r.user("mkdir -p ~/.tool/run")
	r.works("true")
	sockets := []string{r.abs("~/../temp.sock"), r.abs("~/.tool/run/a b.sock"), r.abs("editor.sock"), "@" + r.Home}
	for _, socket := range sockets {
		dial := "$PROBE dial unix '" + r.listen("unix", socket) + "'"
		r.user(dial)
		r.fails(dial)
		if r.runIn(permissions.ConfinedReadOnly, dial).Code != 1 {
			t.Errorf("%s can be reached by a command that only reads", socket)
		}
	}

	server := exec.Command("/proc/self/exe", "probe", "serve", "unix", "relative.sock")
	server.Dir = r.Dir
	testkit.Must(t, server.Start())
	defer func() { _, _ = server.Process.Kill(), server.Wait() }()
	r.user("until $PROBE dial unix relative.sock; do sleep 0.01; done")
	r.fails("$PROBE dial unix relative.sock")

	for _, own := range []string{"own.sock", "/tmp/own.sock"} {
		r.serve("unix", own)
		r.works("$PROBE dial unix " + own + "; rm " + own)
	}
	r.equal(r.run("ls -A /run; $PROBE vsock").output, "function not implemented\n")
}

func TestCommandsHaveNoKeysAndNoPrivileges(t *testing.T) {
	r := newRig(t)
	inherited, err := syscall.Open(r.Home, syscall.O_RDONLY, 0)
	testkit.Must(t, err)
	defer syscall.Close(inherited)
	holder := exec.Command("sleep", "100")
	holder.Env = r.environ
	testkit.Must(t, holder.Start())
	defer func() { _, _ = holder.Process.Kill(), holder.Wait() }()
	if got := r.run("env; cat /proc/*/environ").output; strings.Contains(got, apiKey) || strings.Count(got, "PROBE=") < 2 {
		t.Errorf("got %q", got)
	}
	r.equal(r.works(`awk '/^Cap(Prm|Eff)|^NoNewPrivs/ { print $2 + 0 }' /proc/self/status; cd /proc/self/fd; echo *`), "0\n0\n1\n0 1 2 3\n")
	r.works("unshare -U true")
	r.fails("unshare -Um --propagation unchanged true", "ls /proc/1/fd/ /proc/1/root/", "test -w /proc/sys/kernel/hostname")
	r.equal(r.works("ls -A /dev/.sandbox | sed /^[0-9]*$/d; grep ' /dev/null ' /proc/mounts | tail -1 | grep -o ' ro,'"), " ro,\n")
}

func TestNothingFromTheWorkspaceRunsOutside(t *testing.T) {
	r := newRig(t)
	r.environ[0] = "PATH=" + r.Dir + "/bin:" + strings.TrimPrefix(r.environ[0], "PATH=")
	r.environ = append(r.environ, "LD_PRELOAD="+r.Dir+"/missing.so")
	r.user(`git init -q; put .env; for p in bwrap nsenter setpriv git; do put bin/$p "#!/bin/sh
		touch ~/ran"; chmod +x bin/$p; done`)
	// The loader complains once for each program that it is asked to load into.
	if got := r.works("echo $LD_PRELOAD"); strings.Count(got, "cannot be preloaded") > 1 || !strings.HasSuffix(got, "/missing.so\n") {
		t.Errorf("got %q", got)
	}
	r.user("test ! -e ~/ran")
}

func TestJobsRunAsTheyWouldOutside(t *testing.T) {
	r := newRig(t)
	r.user("mkdir sub")
	var out, errs strings.Builder
	run := r.start().Runner(permissions.Confined)
	exit, err := run(t.Context(), proc.Job{
		Argv: proc.Shell("cat; pwd; echo $A >/dev/stderr; kill -TERM $$"), Dir: "sub", Env: []string{"A=b"},
		Stdin: strings.NewReader("in\n"), Stdout: &out, Stderr: &errs,
	})
	if err != nil || exit.Code != 143 || out.String() != "in\n"+r.Dir+"/sub\n" || errs.String() != "b\n" {
		t.Errorf("%+v, %v, %q, %q", exit, err, &out, &errs)
	}
	if _, err := run(t.Context(), proc.Job{Argv: []string{"true"}, Dir: "gone"}); err == nil || !strings.Contains(err.Error(), "gone") {
		t.Errorf("a missing folder: %v", err)
	}
	r.works("exec 3<>/dev/ptmx; put /dev/shm/a")
	if r.box.Runner(permissions.Unconfined) != nil {
		t.Error("an unconfined command has a runner")
	}
}

func TestCommandsRunSideBySide(t *testing.T) {
	r := newRig(t)
	r.start()
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() { r.works("touch at.$$; until test $(ls at.* | wc -l) = 8; do sleep 0.01; done") })
	}
	all.Wait()
}

// scatter starts three processes: in the job's group, in its session, and in neither.
func (r *rig) scatter() string {
	return strings.ReplaceAll("trap '' TERM; S & (setsid S &); set -m; S & ", "S &", r.sleep()+" &")
}

func TestATimeOutOrInterruptEndsTheJobAlone(t *testing.T) {
	r := newRig(t)
	r.works(r.sleep() + " &")
	run, job := r.start().Runner(permissions.Confined), proc.Job{Argv: proc.Shell(r.scatter() + "wait")}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { _, err := run(ctx, job); ended <- err }()
	r.awaitSleepers(4)
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	r.awaitSleepers(1)

	job.Timeout = 100 * time.Millisecond
	if exit, err := run(t.Context(), job); err != nil || !exit.TimedOut {
		t.Errorf("got %+v, %v", exit, err)
	}
	r.awaitSleepers(1)
}

func TestCloseEndsEverything(t *testing.T) {
	r := newRig(t)
	r.works(r.scatter())
	r.runIn(permissions.ConfinedReadOnly, r.scatter())
	r.awaitSleepers(6)
	r.box.Close()
	if left := r.sleepers(); left != 0 {
		t.Errorf("%d are left", left)
	}
	if _, err := r.box.Runner(permissions.Confined)(t.Context(), proc.Job{Argv: []string{"true"}}); !errors.Is(err, sandbox.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestNothingOutlivesAKilledAgent(t *testing.T) {
	r := newRig(t)
	r.start()
	agent := exec.Command("/proc/self/exe", "probe", "agent", r.Dir, r.scatter()+"wait")
	agent.Env = r.environ
	testkit.Must(t, agent.Start())
	defer func() { _, _ = agent.Process.Kill(), agent.Wait() }()
	r.awaitSleepers(3)
	testkit.Must(t, agent.Process.Kill())
	r.awaitSleepers(0)
}

func TestTheSandboxOutlastsItsCommandsAndItsFolder(t *testing.T) {
	r := newRig(t)
	r.works("put /tmp/enforcement-scratch; grep -qx cat /proc/1/comm; kill -KILL 1; kill -STOP 1")
	r.works("test -e /tmp/enforcement-scratch")
	r.user("cd ..; mv project old; put project/.env $SECRET; put project/a")
	r.equal(r.run("cat a .env 2>/dev/null").output, "text\n")
}

func TestCheckSaysWhatToDo(t *testing.T) {
	r := newRig(t)
	r.start()
	r.user(`put ~/bin/bwrap '#!/bin/sh
		echo "bwrap: setting up uid map: Permission denied" >&2; exit 1'; chmod +x ~/bin/bwrap`)
	for path, want := range map[string]string{r.Home: "apt install bubblewrap", r.Home + "/bin:" + os.Getenv("PATH"): "uid map: Permission denied"} {
		r.environ[0] = "PATH=" + path
		box := r.newBox()
		err := box.Check()
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "--no-sandbox") {
			t.Errorf("got %v, want %s", err, want)
		}
		if _, runErr := box.Runner(permissions.Confined)(t.Context(), proc.Job{Argv: []string{"/bin/true"}}); !errors.Is(runErr, err) {
			t.Errorf("a command must not run without the sandbox: %v", runErr)
		}
	}
}

func TestCloseFreesEveryDescriptor(t *testing.T) {
	// A finalizer would close a file that was forgotten.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	r := newSerialRig(t)
	r.user("git init -q; put .env; mkdir -p d/{1..150} ~/near/{1..150}") // enough folders to be watched
	descriptors := func() (all, inotify int) {
		entries, err := os.ReadDir("/proc/self/fd")
		testkit.Must(t, err)
		for _, entry := range entries {
			if target, _ := os.Readlink("/proc/self/fd/" + entry.Name()); strings.Contains(target, "inotify") {
				inotify++
			}
		}
		return len(entries), inotify
	}
	before, _ := descriptors()
	r.works(r.scatter())
	r.runIn(permissions.ConfinedReadOnly, "true")
	_, err := r.box.Runner(permissions.ConfinedReadOnly)(t.Context(), proc.Job{Argv: []string{"true"}, Scratch: true})
	testkit.Must(t, err)
	if _, inotify := descriptors(); inotify == 0 {
		t.Error("no folder is watched")
	}
	r.box.Close()
	if _, inotify := descriptors(); inotify != 0 {
		t.Errorf("%d inotify instances are left", inotify)
	}
	r.launcher.Close()
	testkit.Eventually(t, "every descriptor is closed", func() bool {
		all, _ := descriptors()
		return all <= before
	})
}

func TestSameBounds(t *testing.T) {
	base := newRig(t)
	base.user("mkdir a b; ln -s a link")
	base.rules.Protect = base.paths("x", "link")
	for name, test := range map[string]struct {
		change func(r *rig)
		same   bool
	}{
		"nothing":          {func(*rig) {}, true},
		"a command's rule": {func(r *rig) { r.rules.DenyCommands = []permissions.Rule{{Pattern: "rm *"}} }, true},
		"the rules' order": {func(r *rig) { r.rules.Protect = r.paths("link", "x") }, true},
		"protect":          {func(r *rig) { r.rules.Protect = r.paths("x") }, false},
		"deny_dir":         {func(r *rig) { r.rules.DenyDirs = r.paths("a") }, false},
		"allow_dir":        {func(r *rig) { r.rules.AllowDirs = r.paths("~/other") }, false},
		"write":            {func(r *rig) { r.rules.SandboxWrite = r.paths("~/out") }, false},
		"ports":            {func(r *rig) { r.rules.SandboxPorts = []permissions.Rule{{Pattern: "5432"}} }, false},
		"network":          {func(r *rig) { r.rules.SandboxNetwork = &permissions.Rule{} }, false},
		"the environment":  {func(r *rig) { r.environ = append(slices.Clone(r.environ), "X=1") }, false},
		"a link's target":  {func(r *rig) { r.user("ln -sfn b link") }, false},
	} {
		base.user("ln -sfn a link")
		old, changed := base.newBox(), *base
		if !old.SameBounds(old) {
			t.Fatal("a sandbox differs from itself")
		}
		test.change(&changed)
		if got := old.SameBounds(changed.newBox()); got != test.same {
			t.Errorf("with a change to %s: got %v", name, got)
		}
	}
}
