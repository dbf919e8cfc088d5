// Package testkit holds what tests at every layer need.
package testkit

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits for a condition, which what describes.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(15 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Running reports whether a process exists and is not a zombie.
func Running(pid int) bool {
	if stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat"); runtime.GOOS == "linux" {
		return err == nil && !bytes.Contains(stat, []byte(") Z "))
	}
	//nolint:forbidigo // must not depend on what it checks
	ps := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid))
	state, err := ps.Output()
	return err == nil && !bytes.Contains(state, []byte("Z"))
}

// NeedSandbox skips a test if the sandbox's Check gave an error. In CI it fails the test instead.
func NeedSandbox(t testing.TB, check error) {
	t.Helper()
	if check == nil {
		return
	}
	if os.Getenv("CI") == "true" { //nolint:forbidigo // it is the test run's own setting
		t.Fatalf("CI must test the sandbox: %v", check)
	}
	t.Skipf("the sandbox is not tested: %v", check)
}

// Put writes a file, with its folders.
func Put(t testing.TB, path, content string) {
	t.Helper()
	Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(t, os.WriteFile(path, []byte(content), 0o644))
}

// PID waits for a process to write its id, and a newline, to a file.
func PID(t testing.TB, path string) (pid int) {
	t.Helper()
	Eventually(t, path+" is written", func() bool {
		content, _ := os.ReadFile(path)
		digits, whole := strings.CutSuffix(string(content), "\n")
		pid, _ = strconv.Atoi(digits)
		return whole && pid > 0
	})
	return pid
}

// WantEnded waits for the end of the process whose id is in a file.
func WantEnded(t testing.TB, path string) {
	t.Helper()
	pid := PID(t, path)
	Eventually(t, "the process in "+path+" ends", func() bool { return !Running(pid) })
}
