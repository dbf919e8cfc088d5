package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// AsOrdinaryUser runs the body of a top-level test without root's rights.
// Under root it runs the test again, in a process of the user nobody.
func AsOrdinaryUser(t *testing.T, body func(t *testing.T)) {
	t.Helper()
	if os.Geteuid() != 0 {
		body(t)
		return
	}
	out, err := SelfAsNobody(t, "-test.v", "-test.run=^"+regexp.QuoteMeta(t.Name())+"$").CombinedOutput()
	if err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()+" ") {
		t.Errorf("as nobody: %v\n%s", err, out)
	}
}

// SelfAsNobody returns a command that runs the test binary as the user nobody. Only root can start it.
func SelfAsNobody(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	const nobody = 65534
	self, err := os.Executable()
	Must(t, err)
	program, err := os.ReadFile(self)
	Must(t, err)

	// Other users may enter neither the binary's own folder nor t.TempDir, so it runs from a copy.
	dir, err := os.MkdirTemp("/tmp", "as-nobody-")
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	Must(t, os.Chmod(dir, 0o755))
	path := filepath.Join(dir, filepath.Base(self))
	syscall.ForkLock.RLock() // a child that inherited the open file would make it too busy to run
	err = os.WriteFile(path, program, 0o755)
	syscall.ForkLock.RUnlock()
	Must(t, err)
	Must(t, os.Chmod(path, 0o755)) // whatever the umask

	cmd := exec.Command(path, args...) //nolint:forbidigo // it gets no variable but PATH, and so no credential
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")} //nolint:forbidigo // it is the test run's own setting
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return cmd
}
