package sandbox

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agentrc/internal/fingerprint"
	"agentrc/internal/paths"
)

// trialFile holds the conditions under which the sandbox last worked, so that the next start need not try it.
// It decides only when a failure is reported: no command runs unless its sandbox could be made.
func (s *Sandbox) trialFile() string {
	return filepath.Join(s.folder("XDG_CACHE_HOME", ".cache"), "agent", "sandbox-worked-1")
}

// conditions sums up what decides whether the sandbox can be made. It is empty if that cannot be told.
func (s *Sandbox) conditions() string {
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return ""
	}
	sum := sha256.New()
	fmt.Fprintln(sum, string(boot), os.Geteuid(), namespaceAdvice(), s.dirs.Workspace, fingerprint.At(s.programs.bwrap))
	for _, kind := range []string{"user", "mnt", "pid"} {
		namespace, _ := os.Readlink("/proc/self/ns/" + kind)
		fmt.Fprintln(sum, namespace)
	}
	status, _ := os.ReadFile("/proc/self/status")
	for line := range strings.Lines(string(status)) {
		if strings.HasPrefix(line, "Seccomp") || strings.HasPrefix(line, "Cap") {
			fmt.Fprint(sum, line)
		}
	}
	return fmt.Sprintf("%x\n", sum.Sum(nil))
}

// try opens the sandbox that needs the least, unless it has worked under the same conditions.
func (s *Sandbox) try() error {
	conditions := s.conditions()
	if last, err := os.ReadFile(s.trialFile()); err == nil && conditions != "" && string(last) == conditions {
		return nil
	}
	inst := &s.instances[writeNothing]
	inst.mu.Lock()
	defer inst.mu.Unlock()
	if err := s.openInstance(inst, writeNothing); err != nil {
		return err
	}
	// Where commands can write, one could put a link in its place. Without the file, the next start tries again.
	if file := paths.Resolve(s.trialFile()); !s.Ephemeral && file == s.trialFile() && !paths.WithinAny(s.roots(), file) {
		_ = errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(conditions), 0o600))
	}
	return nil
}

// forgetTrial makes the next start try the sandbox, and say how to mend it.
func (s *Sandbox) forgetTrial() { _ = os.Remove(s.trialFile()) }
