package proc_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/testkit"
)

// TestMain doubles as an agent that a test can kill.
func TestMain(m *testing.M) {
	if dir := os.Getenv("PROC_TEST_AGENT"); dir != "" {
		launcher := proc.NewLauncher(dir, os.Environ())
		_, _ = launcher.Run(context.Background(), proc.Job{Argv: proc.Shell("sleep 60 & echo $! >left")})
		_, _ = launcher.Run(context.Background(), proc.Job{Argv: proc.Shell("read -r; sleep 60 & echo $! >running; wait"), Stdin: afterStart{}})
		return
	}
	os.Exit(m.Run())
}

// afterStart holds a job back until the launcher has surely taken note of it.
type afterStart struct{}

func (afterStart) Read([]byte) (int, error) {
	time.Sleep(200 * time.Millisecond)
	return 0, io.EOF
}

// rig is an empty folder, with a launcher whose processes get only PATH and HOME.
type rig struct {
	Dir      string
	Launcher *proc.Launcher
}

func newRig(t testing.TB) *rig {
	dir := paths.Resolve(t.TempDir())
	launcher := proc.NewLauncher(dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir})
	t.Cleanup(launcher.Close)
	return &rig{dir, launcher}
}

func (r *rig) Abs(name string) string { return filepath.Join(r.Dir, name) }

func shell(t *testing.T, b *rig, line string) (string, proc.Exit) {
	t.Helper()
	var out bytes.Buffer
	exit, err := b.Launcher.Run(t.Context(), proc.Job{Argv: proc.Shell(line), Stdout: &out, Stderr: &out, Timeout: 20 * time.Second})
	testkit.Must(t, err)
	return out.String(), exit
}

func TestOutputAndStatus(t *testing.T) {
	b := newRig(t)
	for _, c := range []struct {
		line, output string
		code         int
	}{
		{"echo a; echo b >&2; echo c", "a\nb\nc\n", 0},
		{"exit 3", "", 3},
		{"exit 255", "", 255},
		{"kill -9 $$", "", 137},
		{"kill -TERM $$", "", 143},
		{"cat; echo $PWD", b.Dir + "\n", 0},
		{"sleep 30 & echo ok", "ok\n", 0},
		{"sleep 30 & head -c 300000 /dev/zero", strings.Repeat("\x00", 300000), 0},
	} {
		if output, exit := shell(t, b, c.line); output != c.output || exit != (proc.Exit{Code: c.code}) {
			t.Errorf("%s: got %.100q, %+v", c.line, output, exit)
		}
	}
}

type slowWriter struct{ size int }

func (w *slowWriter) Write(p []byte) (int, error) {
	time.Sleep(10 * time.Millisecond)
	w.size += len(p)
	return len(p), nil
}

func TestSlowWriterLosesNothing(t *testing.T) {
	var out slowWriter
	_, err := newRig(t).Launcher.Run(t.Context(), proc.Job{Argv: proc.Shell("sleep 30 & head -c 200000 /dev/zero"), Stdout: &out})
	if err != nil || out.size != 200000 {
		t.Errorf("got %d bytes, %v", out.size, err)
	}
}

func TestFailingWriterAndEndlessInputDoNotHang(t *testing.T) {
	endless, _ := io.Pipe()
	defer endless.Close()
	reader, broken := io.Pipe()
	reader.Close()
	job := proc.Job{Argv: proc.Shell("head -c 1000000 /dev/zero"), Stdin: endless, Stdout: broken, Timeout: 20 * time.Second}
	if exit, err := newRig(t).Launcher.Run(t.Context(), job); err != nil || exit != (proc.Exit{}) {
		t.Errorf("got %+v, %v", exit, err)
	}
}

func TestSeparateStreamsInputAndFolder(t *testing.T) {
	b := newRig(t)
	testkit.Put(t, b.Abs("sub/file"), "in sub")
	var stdout, stderr bytes.Buffer
	_, err := b.Launcher.Run(t.Context(), proc.Job{
		Argv: proc.Shell("cat - file; echo $X >&2"), Dir: "sub", Env: []string{"X=1"},
		Stdin: strings.NewReader("input, "), Stdout: &stdout, Stderr: &stderr,
	})
	if err != nil || stdout.String() != "input, in sub" || stderr.String() != "1\n" {
		t.Errorf("got %q, %q, %v", &stdout, &stderr, err)
	}
}

func TestLeftoversLiveUntilClose(t *testing.T) {
	b := newRig(t)
	shell(t, b, `(until [ -e go ]; do sleep 0.01; done; head -c 500000 /dev/zero && { sleep 60 & echo $! >server; }) &`)
	shell(t, b, `set -m; sleep 60 & echo $! >grouped`)
	time.Sleep(120 * time.Millisecond) // past a sweep
	testkit.Put(t, b.Abs("go"), "")
	if !testkit.Running(testkit.PID(t, b.Abs("server"))) || !testkit.Running(testkit.PID(t, b.Abs("grouped"))) {
		t.Fatal("a leftover died")
	}
	b.Launcher.Close()
	testkit.WantEnded(t, b.Abs("server"))
	testkit.WantEnded(t, b.Abs("grouped"))
}

func TestLeaderKeepsItsPIDOnlyWhileItsSessionLives(t *testing.T) {
	b := newRig(t)
	shell(t, b, "echo $$ >held; sleep 60 &")
	shell(t, b, "echo $$ >freed")
	testkit.Eventually(t, "the leader of an empty session is reaped", func() bool { return syscall.Kill(testkit.PID(t, b.Abs("freed")), 0) != nil })
	if syscall.Kill(testkit.PID(t, b.Abs("held")), 0) != nil {
		t.Error("a pid that Close will signal was freed for reuse")
	}
	b.Launcher.Close()
	if syscall.Kill(testkit.PID(t, b.Abs("held")), 0) == nil {
		t.Error("Close left a zombie")
	}
}

func TestStoppingEndsTheWholeSession(t *testing.T) {
	const family = `trap '' TERM; sleep 60 & echo $! >plain; set -m; sleep 60 & echo $! >grouped; wait`
	for _, how := range []string{"cancel", "close", "timeout"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			b := newRig(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			job := proc.Job{Argv: proc.Shell(family), Stdout: io.Discard}
			if how == "timeout" {
				job.Timeout = time.Second
			}
			var running sync.WaitGroup
			running.Go(func() {
				exit, err := b.Launcher.Run(ctx, job)
				if exit != (proc.Exit{Code: 137, TimedOut: how == "timeout"}) || errors.Is(err, context.Canceled) != (how == "cancel") {
					t.Errorf("got %+v, %v", exit, err)
				}
			})
			testkit.PID(t, b.Abs("grouped"))
			switch how {
			case "cancel":
				cancel()
			case "close":
				b.Launcher.Close()
			}
			running.Wait()
			testkit.WantEnded(t, b.Abs("plain"))
			testkit.WantEnded(t, b.Abs("grouped"))
		})
	}
}

func TestChildrenEndWithAKilledAgent(t *testing.T) {
	b := newRig(t)
	agent := exec.Command(os.Args[0])
	agent.Env = append(os.Environ(), "PROC_TEST_AGENT="+b.Dir)
	testkit.Must(t, agent.Start())
	testkit.PID(t, b.Abs("running"))
	testkit.Must(t, agent.Process.Kill())
	_ = agent.Wait()
	testkit.WantEnded(t, b.Abs("left"))
	testkit.WantEnded(t, b.Abs("running"))
}

func TestStartErrors(t *testing.T) {
	b := newRig(t)
	testkit.Put(t, b.Abs("bin/mine"), "#!/bin/sh\n")
	testkit.Must(t, os.Chmod(b.Abs("bin/mine"), 0o755))
	for want, job := range map[string]proc.Job{
		"no program":                           {},
		"cannot run nonesuch: executable file": {Argv: []string{"nonesuch"}},
		"cannot run mine":                      {Argv: []string{"mine"}, Env: []string{"PATH=bin:."}},
		"./nonesuch: no such file":             {Argv: []string{"./nonesuch"}},
		"the working folder " + b.Abs("gone"):  {Argv: []string{"true"}, Dir: "gone"},
	} {
		job.Stdout = io.Discard
		if _, err := b.Launcher.Run(t.Context(), job); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", job.Argv, err, want)
		}
	}
	if _, err := b.Launcher.Run(t.Context(), proc.Job{Argv: []string{"mine"}, Env: []string{"PATH=" + b.Abs("bin")}}); err != nil {
		t.Errorf("the job's own PATH: %v", err)
	}
}

func TestCredentialsAreWithheld(t *testing.T) {
	launcher := proc.NewLauncher(t.TempDir(), []string{"OPENAI_API_KEY=a", "GROQ_API_KEY=b", "ALIAS=long-secret", "GH_TOKEN=long-secret", "PLAIN=none"})
	defer launcher.Close()
	launcher.Withhold("long-secret")
	launcher.Withhold("none")
	launcher.Pass("GROQ_API_KEY")
	var out bytes.Buffer
	_, err := launcher.Run(t.Context(), proc.Job{Argv: proc.Shell("echo $OPENAI_API_KEY,$GROQ_API_KEY,$ALIAS,$GH_TOKEN,$PLAIN"), Stdout: &out})
	if err != nil || out.String() != ",b,,long-secret,none\n" {
		t.Errorf("got %q, %v", &out, err)
	}
}

func BenchmarkRun(b *testing.B) {
	bench := newRig(b)
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			cmd := exec.Command("bash", "-c", "echo ok")
			cmd.Env = bench.Launcher.Environ()
			_, err := cmd.CombinedOutput()
			testkit.Must(b, err)
		}
	})
	b.Run("launcher", func(b *testing.B) {
		for b.Loop() {
			_, err := bench.Launcher.Run(b.Context(), proc.Job{Argv: proc.Shell("echo ok"), Stdout: io.Discard, Stderr: io.Discard})
			testkit.Must(b, err)
		}
	})
	b.Run("timeout of 10ms", func(b *testing.B) {
		for b.Loop() {
			_, err := bench.Launcher.Run(b.Context(), proc.Job{Argv: proc.Shell("timeout 100 sleep 50; :"), Timeout: 10 * time.Millisecond})
			testkit.Must(b, err)
		}
	})
}
