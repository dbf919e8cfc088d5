package command_test

import (
	"bytes"
	"context"
	"os"
	"strings"
	"testing"

	"agentrc/internal/proc"
	"agentrc/internal/sandbox/confine"
	"agentrc/internal/testkit"
	"agentrc/tools/command"
	"agentrc/tools/tooltest"
)

const name = "execute_command"

func TestApplyPatchIsPointedToItsTool(t *testing.T) {
	b := tooltest.New(t, command.Tool())
	const body = "\n*** Begin Patch\n*** Delete File: f\n*** End Patch\nEOF"
	for _, start := range []string{"apply_patch <<'EOF'", "cd x && apply_patch<<EOF", "cat <<EOF | applypatch"} {
		tooltest.Want(t, b.Call(name, tooltest.Args{"command": start + body}), true, "is a tool here")
	}
	tooltest.Want(t, b.Call(name, tooltest.Args{"command": "cat <<EOF\napply_patch" + body}), false, "Delete File")
}

func TestResults(t *testing.T) {
	b := tooltest.New(t, command.Tool())
	for _, c := range []struct {
		line, want string
		failed     bool
	}{
		{"echo out; echo err >&2", "out\nerr\n", false},
		{"true", "[no output]", false},
		{"printf partial; exit 2", "partial\n[exit status 2]", true},
		{"sleep 30 & echo ok", "ok\n", false},
		{"cat", "[no output]", false},
		{`printf 'a\377b\0c'`, "a\uFFFDb\uFFFDc", false},
		{"[ -t 0 ] || [ -t 1 ] || [ -t 2 ]", "[exit status 1]", true},
		{"echo $TERM $NO_COLOR $GIT_PAGER $GIT_TERMINAL_PROMPT ${FORCE_COLOR-unset}", "dumb 1 cat 0 unset\n", false},
	} {
		if got := b.Call(name, tooltest.Args{"command": c.line, "timeout": 20}); got.Text != c.want || got.Failed != c.failed {
			t.Errorf("%s: got %+v", c.line, got)
		}
	}
}

func TestNothingWaitsForAPerson(t *testing.T) {
	b := tooltest.New(t, command.Tool())
	b.Launcher = proc.NewLauncher(b.Dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.Home, "GIT_EDITOR=sleep 60;", "FORCE_COLOR=1"})
	defer b.Launcher.Close()
	for line, want := range map[string]string{
		"read x </dev/tty": "/dev/tty",
		"git init -q && git -c user.name=a -c user.email=a@example.com commit --allow-empty -e -m x": "editor",
		`printf 'protocol=https\nhost=example.com\n' | git -c credential.helper= credential fill`:    "prompts disabled",
		"echo force=$FORCE_COLOR; false": "force=0",
	} {
		tooltest.Want(t, b.Call(name, tooltest.Args{"command": line, "timeout": 20}), true, want, "[exit status")
	}
}

func TestFloodIsBoundedAndEnded(t *testing.T) {
	b := tooltest.New(t, command.Tool())
	tooltest.WantFlatMemory(t, func() {
		got := b.Call(name, tooltest.Args{"command": "echo first; yes & echo $! >pid; wait", "timeout": 1})
		tooltest.Want(t, got, true, "first\ny\n", "bytes left out", b.OutputDir, "\ny\n[timed out after 1 s")
		if b.Cap(got.Text) != got.Text {
			t.Error("the gate would cap the result again")
		}
	})
	b.WantEnded("pid")
}

type cancelOnWrite struct {
	bytes.Buffer
	cancel func()
}

func (w *cancelOnWrite) Write(p []byte) (int, error) {
	w.cancel()
	return w.Buffer.Write(p)
}

func TestOutputStreamsAndSurvivesAnInterrupt(t *testing.T) {
	b := tooltest.New(t, command.Tool())
	action, err := b.Prepare(name, tooltest.Args{"command": "echo so far; sleep 60"})
	testkit.Must(t, err)
	if action.Effects.Command != "echo so far; sleep 60" {
		t.Errorf("effects: %+v", action.Effects)
	}
	ctx, cancel := context.WithCancel(t.Context())
	live := &cancelOnWrite{cancel: cancel}
	b.ExecCtx.Live = live
	got, err := action.Run(ctx, b.ExecCtx)
	if err != nil || !got.Failed || got.Text != "so far\n[interrupted]" || live.String() != "so far\n" {
		t.Errorf("got %+v, %v; live %q", got, err, live)
	}
}

func TestTheModelIsToldWhatTheSandboxStopped(t *testing.T) {
	b := tooltest.New(t, command.Tool())
	const ask = "unsandboxed = true"
	note := ""
	b.ExecCtx.Sandbox = func(ctx context.Context, job proc.Job) (proc.Exit, error) {
		exit, err := b.Launcher.Run(ctx, job)
		exit.Note = note
		return exit, err
	}
	for line, want := range map[string]string{
		"echo 'touch: cannot touch x: Read-only file system'":                "only the workspace",
		"printf 'cat: .env: Permiss'; sleep 0.01; echo 'ion denied'; exit 1": "secrets",
		"echo 'npm error code EAI_AGAIN'; exit 1":                            "the proxy",
		"echo 'rm: cannot remove: Device or resource busy'; exit 1":          "cannot be removed",
		`echo 'errors.go:3: return errors.New("permission denied")'`:         "",
		"echo 'go: writing stat cache: mkdir /a: read-only file system'":     "",
		"(echo 'npm error code EAI_AGAIN'; exit 1) | tail":                   "the proxy",
		"echo 'fatal: failed to write commit object'; exit 128":              "signing keys",
		"echo 'error: could not write config file .git/config: Busy'; false": "settings were not changed",
		"echo 'error: could not write config file .git/config: Busy'":        "turned on no hooks",
		"echo 'a.txt:3: error: could not write config file'":                 "",
		"echo ModuleNotFoundError; exit 1":                                   "",
		"printf FileNotFoundError%51s; sleep 0.01; echo; exit 1":             "",
		"echo '[Errno 4] Interrupted system call'; exit 1":                   "try again in the sandbox",
		"echo 'connect ECONNREFUSED'; exit 1":                                "ports = ",
		"echo 'FAIL: TestX'; exit 1":                                         "",
	} {
		if got := b.Call(name, tooltest.Args{"command": line}).Text; strings.Contains(got, ask) != (want != "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q", line, got)
		}
	}
	b.ExecCtx.Confinement = confine.ReadOnly
	if got := b.Call(name, tooltest.Args{"command": "echo 'a.js:3: case EAI_AGAIN' | head"}).Text; strings.Contains(got, ask) {
		t.Errorf("a search got %q", got)
	}
	note = "The sandbox took back x."
	tooltest.Want(t, b.Call(name, tooltest.Args{"command": "true"}), false, note, ask)

	b.ExecCtx.Sandbox = nil
	if got := b.Call(name, tooltest.Args{"command": "echo 'a: Permission denied'; false"}).Text; strings.Contains(got, "sandbox") {
		t.Errorf("unconfined: got %q", got)
	}
	if action, err := b.Prepare(name, tooltest.Args{"command": "true", "unsandboxed": true}); err != nil || !action.Effects.Unsandboxed {
		t.Errorf("got %+v, %v", action.Effects, err)
	}
}

func TestFolder(t *testing.T) {
	b := tooltest.New(t, command.Tool())
	b.Put("sub/f", "inside")
	tooltest.Want(t, b.Call(name, tooltest.Args{"command": "cat f", "cwd": "sub"}), false, "inside")
	tooltest.Want(t, b.Call(name, tooltest.Args{"command": "true", "cwd": "sbu"}), true, "cwd", "sbu does not exist")
	tooltest.Want(t, b.Call(name, tooltest.Args{"command": "true", "cwd": "sub/f"}), true, "is a file")
	action, err := b.Prepare(name, tooltest.Args{"command": "make", "cwd": "sub/"})
	if err != nil || action.Effects.Dir != b.Abs("sub") || action.Subject != "in sub: make" {
		t.Errorf("got %+v, %v", action, err)
	}
	tooltest.Want(t, b.Call(name, tooltest.Args{"command": "cd sub"}), false, "pass cwd")
	tooltest.Want(t, b.Call(name, tooltest.Args{"command": "export A=1"}), false, "does not last")
}

func TestOutputIsPlain(t *testing.T) {
	b := tooltest.New(t, command.Tool())
	b.Launcher.Secrets.Add("OPENAI_API_KEY", "sk-0123456789abcdefghij")
	for line, want := range map[string]string{
		`printf '\033[3'; sleep 0.02; printf '2mok\033[0m'`: "ok",
		`printf '%s\r' $(seq 20000); printf 'done\n'`:       "done\n",
		`printf 'sk-01234\033[1m56789abcdefghij'`:           b.Launcher.Secrets.Mask("sk-0123456789abcdefghij"),
	} {
		if got := b.Call(name, tooltest.Args{"command": line}).Text; got != want || strings.Contains(got, "56789") {
			t.Errorf("%s: got %.80q, want %q", line, got, want)
		}
	}
}

func TestTimeoutInMilliseconds(t *testing.T) {
	b := tooltest.New(t, command.Tool())
	for given, want := range map[float64]float64{
		0.5: 0.5, 600: 600, 1800: 1800, 3600: 3600, 7200: 7200, 86400: 86400,
		1000: 1, 5000: 5, 7500: 7.5, 60000: 60, 1_800_000: 1800,
	} {
		if got := command.Seconds(b.Env, given); got != want {
			t.Errorf("%g: got %g, want %g", given, got, want)
		}
		if got := command.Seconds(b.Env, command.FromMilliseconds(given*1000)); got != given {
			t.Errorf("%g s in milliseconds: got %g", given, got)
		}
	}
	tooltest.Want(t, b.Call(name, tooltest.Args{"command": "echo a", "timeout": 60000}), false, "a\n[", "60 seconds")
	b.ForScript = true
	if got := b.Call(name, tooltest.Args{"command": "echo a; cd .", "timeout": 60000}).Text; got != "a\n" {
		t.Errorf("a script got %q", got)
	}
}

func TestBadArguments(t *testing.T) {
	b := tooltest.New(t, command.Tool())
	for want, args := range map[string]tooltest.Args{
		"empty":      {"command": " "},
		"NUL":        {"command": "echo \x00"},
		"in seconds": {"command": "true", "timeout": -1},
		"86400":      {"command": "true", "timeout": 1e18},
		"too long":   {"command": ": " + strings.Repeat("x", 3<<20)},
	} {
		tooltest.Want(t, b.Call(name, args), true, want)
	}
}
