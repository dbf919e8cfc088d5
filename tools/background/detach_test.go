package background

import (
	"errors"
	"io"
	"testing"
	"time"

	"agentrc/internal/proc"
	"agentrc/tools/command"
)

func TestADetachedCommandIsATask(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		results := make(chan error, maxRunning+1)
		for range maxRunning + 1 {
			go func() {
				job := proc.Job{Argv: proc.Shell("1h"), Stdout: io.Discard, Timeout: maxRunTime}
				_, err := r.supervise(t.Context(), r.Env, r.ExecCtx, job, r.pretend)
				results <- err
			}()
		}
		pass(time.Second)
		if detached, err := r.Detach(); detached != maxRunning || err == nil {
			t.Errorf("%d were detached, and then: %v", detached, err)
		}
		for range maxRunning {
			if _, is := errors.AsType[command.Detached](<-results); !is {
				t.Error("a call did not hear that its command goes on")
			}
		}
		if err := r.Cancel("t1"); err != nil {
			t.Error(err)
		}
		r.wantCounts(maxRunning-1, 0)
		if err := <-results; err != nil {
			t.Errorf("the one for which there was no room: %v", err)
		}
		pass(time.Second)
		r.wantCounts(0, 0)
	})
}
