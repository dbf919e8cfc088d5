package proc

import (
	"io"
	"os"
	"testing"
	"time"
)

func TestTheWatchdogFindsAJobWhoseIDItNeverGot(t *testing.T) {
	launcher := NewLauncher(t.TempDir(), []string{"PATH=" + os.Getenv("PATH")})
	var w watchdog
	start := func(line string) (ended chan struct{}) {
		cmd := launcher.Command(t.Context(), Job{Argv: Shell(line)})
		output, err := cmd.StdoutPipe()
		if w.expect(cmd); err == nil {
			err = cmd.Start()
		}
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = cmd.Wait() })
		ended = make(chan struct{})
		go func() {
			_, _ = io.Copy(io.Discard, output)
			close(ended)
		}()
		return ended
	}
	forgotten := start("exec sleep 60")
	w.watch(nil)
	starting := start("trap '' TERM; set -m; sleep 60 &")

	_ = w.input.Close() // as the agent's death does
	_ = w.shell.Wait()
	select {
	case <-starting:
	case <-time.After(30 * time.Second):
		t.Error("the job's child lives on")
	}
	select {
	case <-forgotten:
		t.Error("a session that was on no list has been ended")
	default:
	}
}
