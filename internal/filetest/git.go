package filetest

import (
	"strings"
	"testing"

	"agentrc/internal/proc"
)

// Git runs git in a folder, and ends the test if that fails.
func Git(t testing.TB, launcher *proc.Launcher, dir string, args ...string) string {
	t.Helper()
	out, complaint, ok := TryGit(t, launcher, dir, "", args...)
	if !ok {
		t.Fatalf("git %q: %s", args, complaint)
	}
	return out
}

// TryGit runs git on some input.
func TryGit(t testing.TB, launcher *proc.Launcher, dir, input string, args ...string) (out, complaint string, ok bool) {
	t.Helper()
	var stdout, stderr strings.Builder
	exit, err := launcher.Run(t.Context(), proc.Job{
		Argv: append([]string{
			"git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false",
		}, args...),
		Dir: dir, Stdin: strings.NewReader(input), Stdout: &stdout, Stderr: &stderr,
	})
	if err != nil {
		t.Fatal(err)
	}
	return stdout.String(), stderr.String(), exit.Code == 0
}
