package proc_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"agentrc/internal/proc"
	"agentrc/tools/tooltest"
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

func shell(t *testing.T, b *tooltest.Bench, line string) (string, proc.Exit) {
	t.Helper()
	var out bytes.Buffer
	exit, err := b.Launcher.Run(t.Context(), proc.Job{Argv: proc.Shell(line), Stdout: &out, Stderr: &out, Timeout: 20 * time.Second})
	tooltest.Must(t, err)
	return out.String(), exit
}

func TestOutputAndStatus(t *testing.T) {
	b := tooltest.New(t)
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
	_, err := tooltest.New(t).Launcher.Run(t.Context(), proc.Job{Argv: proc.Shell("sleep 30 & head -c 200000 /dev/zero"), Stdout: &out})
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
	if exit, err := tooltest.New(t).Launcher.Run(t.Context(), job); err != nil || exit != (proc.Exit{}) {
		t.Errorf("got %+v, %v", exit, err)
	}
}

func TestSeparateStreamsInputAndFolder(t *testing.T) {
	b := tooltest.New(t)
	b.Put("sub/file", "in sub")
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
	b := tooltest.New(t)
	shell(t, b, `(until [ -e go ]; do sleep 0.01; done; head -c 500000 /dev/zero && { sleep 60 & echo $! >server; }) &`)
	shell(t, b, `set -m; sleep 60 & echo $! >grouped`)
	time.Sleep(120 * time.Millisecond) // past a sweep
	b.Put("go", "")
	if !tooltest.Running(b.PID("server")) || !tooltest.Running(b.PID("grouped")) {
		t.Fatal("a leftover died")
	}
	b.Launcher.Close()
	b.WantEnded("server")
	b.WantEnded("grouped")
}

func TestLeaderKeepsItsPIDOnlyWhileItsSessionLives(t *testing.T) {
	b := tooltest.New(t)
	shell(t, b, "echo $$ >held; sleep 60 &")
	shell(t, b, "echo $$ >freed")
	tooltest.Eventually(t, "the leader of an empty session is reaped", func() bool { return syscall.Kill(b.PID("freed"), 0) != nil })
	if syscall.Kill(b.PID("held"), 0) != nil {
		t.Error("a pid that Close will signal was freed for reuse")
	}
	b.Launcher.Close()
	if syscall.Kill(b.PID("held"), 0) == nil {
		t.Error("Close left a zombie")
	}
}

func TestStoppingEndsTheWholeSession(t *testing.T) {
	const family = `trap '' TERM; sleep 60 & echo $! >plain; set -m; sleep 60 & echo $! >grouped; wait`
	for _, how := range []string{"cancel", "close", "timeout"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			b := tooltest.New(t)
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
			b.PID("grouped")
			switch how {
			case "cancel":
				cancel()
			case "close":
				b.Launcher.Close()
			}
			running.Wait()
			b.WantEnded("plain")
			b.WantEnded("grouped")
		})
	}
}

func TestChildrenEndWithAKilledAgent(t *testing.T) {
	b := tooltest.New(t)
	agent := exec.Command(os.Args[0])
	agent.Env = append(os.Environ(), "PROC_TEST_AGENT="+b.Dir)
	tooltest.Must(t, agent.Start())
	b.PID("running")
	tooltest.Must(t, agent.Process.Kill())
	_ = agent.Wait()
	b.WantEnded("left")
	b.WantEnded("running")
}

func TestStartErrors(t *testing.T) {
	b := tooltest.New(t)
	tooltest.Must(t, os.Chmod(b.Put("bin/mine", "#!/bin/sh\n"), 0o755))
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
	bench := tooltest.New(b)
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			cmd := exec.Command("bash", "-c", "echo ok")
			cmd.Env = bench.Launcher.Environ()
			_, err := cmd.CombinedOutput()
			tooltest.Must(b, err)
		}
	})
	b.Run("launcher", func(b *testing.B) {
		for b.Loop() {
			_, err := bench.Launcher.Run(b.Context(), proc.Job{Argv: proc.Shell("echo ok"), Stdout: io.Discard, Stderr: io.Discard})
			tooltest.Must(b, err)
		}
	})
	b.Run("timeout of 10ms", func(b *testing.B) {
		for b.Loop() {
			_, err := bench.Launcher.Run(b.Context(), proc.Job{Argv: proc.Shell("timeout 100 sleep 50; :"), Timeout: 10 * time.Millisecond})
			tooltest.Must(b, err)
		}
	})
}
