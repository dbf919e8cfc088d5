package main

import (
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"agentrc/agent/llm/llmtest"
	"agentrc/tools/tooltest"
)

func TestASignalEndsAnAgentWhoseOutputIsBlocked(t *testing.T) {
	var stuck []*exec.Cmd
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT} {
		r := newRig(t, llmtest.Step{Text: strings.Repeat("more than a pipe holds\n", 1<<16), Chunk: 1 << 18})
		cmd := r.command("-p", "go")
		stdout, err := cmd.StdoutPipe()
		tooltest.Must(t, err)
		r.start(cmd)
		_, err = stdout.Read(make([]byte, 1))
		tooltest.Must(t, err)
		tooltest.Must(t, cmd.Process.Signal(signal))
		stuck = append(stuck, cmd)
	}
	t.Parallel() // only now, so that other tests run during the wait
	for _, cmd := range stuck {
		tooltest.Eventually(t, "it ends", func() bool { return !tooltest.Running(cmd.Process.Pid) })
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != exitInterrupted {
			t.Error(cmd.ProcessState)
		}
	}
}
