package enforcement

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/sandbox"
	"agentrc/internal/testkit"
	"agentrc/permissions"
)

const (
	secret = "s3cr3t-value"
	apiKey = "sk-test-0123456789abcdef"
)

// TestMain lets commands use the test program as `probe VERB ...`.
func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != "probe" {
		os.Exit(m.Run())
	}
	if err := probe(os.Args[2], os.Args[3:]); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func probe(verb string, args []string) error {
	switch verb {
	case "dial":
		_, err := net.Dial(args[0], args[1])
		return err
	case "serve":
		listener, err := net.Listen(args[0], args[1])
		if err != nil {
			return err
		}
		return http.Serve(listener, http.FileServer(http.Dir(".")))
	case "rename":
		return os.Rename(args[0], args[1])
	case "vsock":
		_, err := unix.Socket(unix.AF_VSOCK, unix.SOCK_STREAM, 0)
		return err
	case "agent":
		dirs := paths.Dirs{Dir: args[0], Workspace: args[0], Home: os.Getenv("HOME")}
		policy, _ := permissions.NewPolicy(dirs, permissions.Rules{Environ: os.Environ()})
		_, err := sandbox.New(dirs, policy.Bounds, proc.NewLauncher(dirs.Dir, os.Environ())).Runner(permissions.Confined)(context.Background(), proc.Job{Argv: proc.Shell(args[1])})
		return err
	}
	return fmt.Errorf("no probe %s", verb)
}

// TestAsOrdinaryUser repeats the other tests without root's rights, where the way into the sandbox differs.
func TestAsOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the other tests are running as an ordinary user")
	}
	newRig(t).start()
	cmd := testkit.SelfAsNobody(t)
	cmd.Env = append(cmd.Env, "CI=true")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// rig is a home folder with a project in it.
type rig struct {
	testing.TB
	paths.Dirs
	rules   permissions.Rules
	environ []string
	box     *sandbox.Sandbox
	// launcher is that of the latest sandbox.
	launcher *proc.Launcher
}

func newRig(t testing.TB) *rig {
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	return newSerialRig(t)
}

// newSerialRig is for a test that looks at the whole process, and so must run alone.
func newSerialRig(t testing.TB) *rig {
	// The path of a socket must be short.
	top, err := os.MkdirTemp("", "box")
	testkit.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(top) })
	home := filepath.Join(paths.Resolve(top), "home")
	dir := filepath.Join(home, "code", "project")
	self, err := os.Executable()
	testkit.Must(t, err)
	r := &rig{TB: t, Dirs: paths.Dirs{
		Dir: dir, Workspace: dir, Home: home, ConfigDir: home + "/.config/agent", DataDir: home + "/.local/share/agent",
	}, environ: []string{
		"PATH=" + os.Getenv("PATH") + ":" + filepath.Dir(self), "HOME=" + home, "OPENAI_API_KEY=" + apiKey,
		"PROBE=" + self + " probe", "GORACE=atexit_sleep_ms=0", "GIT_CONFIG_NOSYSTEM=1",
	}}
	testkit.Must(t, os.MkdirAll(dir, 0o755))
	r.user(`printf '[user]\nname = a\nemail = a@example.com\n[init]\ndefaultBranch = main\n' > ~/.gitconfig`)
	return r
}

// put is a shell function that writes a file with its folders.
const put = `put() { mkdir -p "$(dirname "$1")" && echo "${2-text}" > "$1"; }; `

// user runs a script outside the sandbox.
func (r *rig) user(script string) string {
	r.Helper()
	cmd := exec.Command("bash", "-ec", put+script)
	cmd.Dir, cmd.Env = r.Dir, append([]string{"SECRET=" + secret}, r.environ...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (r *rig) abs(path string) string {
	if rest, found := strings.CutPrefix(path, "~"); found {
		return r.Home + rest
	}
	return filepath.Join(r.Dir, path)
}

func (r *rig) paths(paths ...string) (rules []permissions.Rule) {
	for _, path := range paths {
		rules = append(rules, permissions.Rule{Pattern: r.abs(path)})
	}
	return rules
}

func (r *rig) newBox() *sandbox.Sandbox {
	r.rules.Environ = r.environ
	policy, err := permissions.NewPolicy(r.Dirs, r.rules)
	testkit.Must(r, err)
	launcher := proc.NewLauncher(r.Dir, r.environ)
	box := sandbox.New(r.Dirs, policy.Bounds, launcher)
	r.launcher = launcher
	r.Cleanup(launcher.Close)
	r.Cleanup(box.Close)
	return box
}

func (r *rig) start() *sandbox.Sandbox {
	if r.box == nil {
		r.box = r.newBox()
		testkit.NeedSandbox(r, r.box.Check())
	}
	return r.box
}

type outcome struct {
	proc.Exit
	output string
}

func (r *rig) runIn(c permissions.Confinement, line string) outcome {
	r.Helper()
	var out strings.Builder
	exit, err := r.start().Runner(c)(r.Context(), proc.Job{Argv: proc.Shell(put + line), Stdout: &out, Stderr: &out, Timeout: 2 * time.Minute})
	if err != nil {
		r.Fatalf("%s: %v", line, err)
	}
	return outcome{exit, out.String()}
}

func (r *rig) run(line string) outcome { r.Helper(); return r.runIn(permissions.Confined, line) }

// works expects success, with nothing taken back.
func (r *rig) works(line string) string {
	r.Helper()
	got := r.run("set -e; " + line)
	if got.Code != 0 || got.Note != "" {
		r.Errorf("%s: %+v", line, got)
	}
	return got.output
}

// fails expects each line to fail, and not for a missing program or a slip in its syntax.
func (r *rig) fails(lines ...string) {
	r.Helper()
	for _, line := range lines {
		if got := r.run(line); got.Code == 0 || got.Code == 127 || strings.Contains(got.output, "syntax error") {
			r.Errorf("%s: %+v", line, got)
		}
	}
}

// hides expects files that hold the secret to be unreadable in both sandboxes.
func (r *rig) hides(paths ...string) {
	r.Helper()
	for _, path := range paths {
		r.equal(r.user("grep -c $SECRET "+path), "1\n")
	}
	for _, c := range []permissions.Confinement{permissions.Confined, permissions.ConfinedReadOnly} {
		if got := r.runIn(c, "cat "+strings.Join(paths, " ")+"; echo ran"); strings.Contains(got.output, secret) || !strings.HasSuffix(got.output, "ran\n") {
			r.Errorf("confinement %d: %+v", c, got)
		}
	}
}

// keeps expects every way of changing the files to fail.
func (r *rig) keeps(paths ...string) {
	r.Helper()
	for _, path := range paths {
		look := "cat " + path + "; stat -c %a%N " + path
		before := r.user(look)
		got := r.run("F=" + path + `; cat $F >/dev/null || echo UNREADABLE
			for try in 'echo x >> $F' 'chmod 777 $F' 'rm $F' 'mv $F $F.old' 'echo x > fresh && mv fresh $F' 'ln -L $F hard'; do
				eval "$try" 2>&1 && echo "WORKED: $try"
			done; rm -f fresh`)
		if strings.Contains(got.output, "WORKED") || strings.Contains(got.output, "UNREADABLE") || got.Code != 0 {
			r.Errorf("%s: %+v", path, got)
		}
		r.equal(r.user(look), before)
	}
}

// takesBack expects a line to create a path, which is then moved to the data folder.
func (r *rig) takesBack(line, path string) {
	r.Helper()
	got := r.run("set -e; " + line)
	_, err := os.Lstat(r.abs(path))
	kept, _ := filepath.Glob(r.StateDir() + "/taken-back/*" + r.abs(path))
	if got.Code != 0 || !strings.Contains(got.Note, "took back") || !strings.Contains(got.Note, path) || err == nil || len(kept) == 0 {
		r.Errorf("%s: %+v; %s is gone: %v; kept: %v", line, got, path, err != nil, kept)
	}
}

func (r *rig) equal(got, want string) {
	r.Helper()
	if got != want {
		r.Errorf("got %q, want %q", got, want)
	}
}

func (r *rig) listen(network, address string) string {
	listener, err := net.Listen(network, address)
	testkit.Must(r, err)
	r.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().String()
}

// serve leaves a file server running in the sandbox.
func (r *rig) serve(network, address string) {
	r.Helper()
	r.works(fmt.Sprintf("$PROBE serve %s %s >/dev/null 2>&1 & until $PROBE dial %[1]s %[2]s; do sleep 0.01; done", network, address))
}

// get is a line that asks the server on port 8000 for a file.
func get(path string) string {
	return `exec 3<>/dev/tcp/127.0.0.1/8000 && printf 'GET /` + path + ` HTTP/1.0\r\n\r\n' >&3 && cat <&3`
}

// sleepers counts the processes that run `sleep` with this rig's own number.
func (r *rig) sleepers() (count int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		if line, _ := os.ReadFile(path); string(line) == strings.ReplaceAll(r.sleep(), " ", "\x00")+"\x00" {
			count++
		}
	}
	return count
}

func (r *rig) sleep() string {
	return "sleep 100." + strings.TrimPrefix(filepath.Base(filepath.Dir(r.Home)), "box")
}

func (r *rig) awaitSleepers(count int) {
	r.Helper()
	testkit.Eventually(r, fmt.Sprint(count, " processes sleep"), func() bool { return r.sleepers() == count })
}
