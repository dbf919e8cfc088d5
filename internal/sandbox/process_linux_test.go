package sandbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"agentrc/internal/proc"
	"agentrc/permissions"
	"agentrc/tools/tooltest"
)

func TestCommandsShareALoopbackOfTheirOwn(t *testing.T) {
	r := newRig(t)
	r.environ = append(r.environ, "HTTP_PROXY=http://127.0.0.1:1")
	outside := r.listen("tcp", "127.0.0.1:0")
	r.user("put a; $PROBE dial tcp " + outside)
	r.fails("$PROBE dial tcp " + outside)
	r.equal(r.works(`grep -o '^ *[a-z0-9]*:' /proc/net/route /proc/net/dev | grep -c lo:; tail -n +2 /proc/net/route; echo "$HTTP_PROXY"`), "1\n\n")
	r.serve("tcp", "127.0.0.1:8000")
	if !strings.HasSuffix(r.works(get("a")), "text\n") {
		t.Error("the next command must reach the server")
	}

	r.box, r.rules.SandboxNetwork = nil, &permissions.Rule{}
	r.works("$PROBE dial tcp " + outside)
}

func TestSocketsOutsideCannotBeReached(t *testing.T) {
	r := newRig(t)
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
	tooltest.Must(t, server.Start())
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
	tooltest.Must(t, err)
	defer syscall.Close(inherited)
	holder := exec.Command("sleep", "100")
	holder.Env = r.environ
	tooltest.Must(t, holder.Start())
	defer func() { _, _ = holder.Process.Kill(), holder.Wait() }()
	if got := r.run("env; cat /proc/*/environ").output; strings.Contains(got, apiKey) || strings.Count(got, "PROBE=") < 2 {
		t.Errorf("got %q", got)
	}
	r.equal(r.works(`awk '/^Cap(Prm|Eff)|^NoNewPrivs/ { print $2 + 0 }' /proc/self/status; cd /proc/self/fd; echo *`), "0\n0\n1\n0 1 2 3\n")
	r.works("unshare -U true")
	r.fails("unshare -Um --propagation unchanged true", "ls /proc/1/fd/ /proc/1/root/", "test -w /proc/sys/kernel/hostname")
	r.equal(r.works("ls -A /dev/.sandbox; grep ' /dev/null ' /proc/mounts | tail -1 | grep -o ' ro,'"), " ro,\n")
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
	if _, err := r.box.Runner(permissions.Confined)(t.Context(), proc.Job{Argv: []string{"true"}}); !errors.Is(err, errClosed) {
		t.Errorf("got %v", err)
	}
}

func TestNothingOutlivesAKilledAgent(t *testing.T) {
	r := newRig(t)
	r.start()
	agent := exec.Command("/proc/self/exe", "probe", "agent", r.Dir, r.scatter()+"wait")
	agent.Env = r.environ
	tooltest.Must(t, agent.Start())
	defer func() { _, _ = agent.Process.Kill(), agent.Wait() }()
	r.awaitSleepers(3)
	tooltest.Must(t, agent.Process.Kill())
	r.awaitSleepers(0)
}

func TestTheSandboxOutlastsItsCommandsAndItsFolder(t *testing.T) {
	r := newRig(t)
	r.works("put /tmp/a; grep -qx cat /proc/1/comm; kill -KILL 1; kill -STOP 1")
	r.works("test -e /tmp/a")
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
