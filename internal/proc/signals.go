package proc

import (
	"os"
	ossignal "os/signal"
)

// Notify is signal.Notify for those of the signals that were not ignored when the program started.
// To catch one that was would undo nohup, for the program's children too.
func Notify(received chan<- os.Signal, signals ...os.Signal) {
	for _, wanted := range signals {
		if !ossignal.Ignored(wanted) {
			ossignal.Notify(received, wanted)
		}
	}
}
