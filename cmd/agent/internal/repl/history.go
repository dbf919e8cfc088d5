package repl

import (
	"fmt"
	"path/filepath"
	"slices"

	"agentrc/internal/paths"
	"agentrc/internal/statefile"
)

const (
	historyVersion = 1
	// The history is read on the way to the prompt, so it is kept small.
	maxHistoryBytes   = 256 << 10
	maxHistoryEntries = 1000
)

func historyOf(dirs paths.Dirs) statefile.File[[]string] {
	return statefile.File[[]string]{Path: filepath.Join(dirs.StateDir(), "history.json"), Version: historyVersion}
}

// saveHistory reads sent to its end, and saves each message for as long as that is wanted and works.
func (r *repl) saveHistory(history statefile.File[[]string], sent <-chan string, keep bool) {
	for message := range sent {
		if !keep {
			continue
		}
		err := remember(history, r.host.Secrets().Mask(message))
		if err != nil {
			r.warn(fmt.Errorf("the input history is not being saved: %w", err))
			keep = false
		}
	}
}

// remember adds a message to the file as it is now, which other agents may have added to.
func remember(history statefile.File[[]string], message string) error {
	// One huge paste would push out everything else; the session's log has it.
	if len(message) > maxHistoryBytes/4 {
		return nil
	}
	return history.Update(func(entries *[]string) error {
		all := append(slices.DeleteFunc(*entries, func(entry string) bool { return entry == message }), message)
		first, size := len(all), 0
		for first > 0 && len(all)-first < maxHistoryEntries && size+len(all[first-1]) <= maxHistoryBytes {
			first--
			size += len(all[first])
		}
		*entries = all[first:]
		return nil
	})
}
