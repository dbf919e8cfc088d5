package cachestore

import (
	"os"
	"testing"

	"agentrc/internal/testkit"
)

func TestOnlyTheTemporarySlotOfAKilledRunIsRemoved(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	running, err := Temporary()
	testkit.Must(t, err)
	defer running.Release()
	killed, err := Temporary()
	testkit.Must(t, err)
	testkit.Must(t, killed.lock.Close())
	notYetLocked, err := os.MkdirTemp("", temporaryPrefix)
	testkit.Must(t, err)

	RemoveAbandoned()
	for dir, want := range map[string]bool{running.Dir: true, notYetLocked: true, killed.Dir: false} {
		if _, err := os.Stat(dir); (err == nil) != want {
			t.Errorf("%s: %v; want it to exist: %v", dir, err, want)
		}
	}
}
