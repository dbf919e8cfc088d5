package sandbox

import (
	"fmt"
	"os"
	"path/filepath"

	"agentrc/internal/statefile"
)

// Forecast is Check, except that it starts nothing if the sandbox last worked
// in the same circumstances. If it is wrong, commands fail; none runs unconfined.
func (b *Sandbox) Forecast() error {
	if last, err := b.lastWorked().Read(); err == nil && last == b.circumstances() {
		return nil
	}
	return b.Check()
}

func (b *Sandbox) lastWorked() statefile.File[string] {
	return statefile.File[string]{Path: filepath.Join(b.dirs.DataDir, "sandbox.json"), Version: 1}
}

func (b *Sandbox) circumstances() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	users, _ := os.Readlink("/proc/self/ns/user")
	mounts, _ := os.Readlink("/proc/self/ns/mnt")
	return fmt.Sprintln(string(boot), users, mounts, os.Geteuid(), b.getenv("PATH"))
}

// start opens the sandbox, and notes for Forecast how that went.
func (b *Sandbox) start() error {
	failure, note := b.openFirst(), ""
	if failure == nil {
		note = b.circumstances()
	}
	if last, _ := b.lastWorked().Read(); last != note && b.dirs.DataDir != "" {
		// Without the note, the next start only takes longer.
		_ = b.lastWorked().Update(func(last *string) error {
			*last = note
			return nil
		})
	}
	return failure
}
