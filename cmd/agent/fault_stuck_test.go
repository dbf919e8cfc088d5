package main

import (
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"agentrc/agent/llm/llmtest"
	"agentrc/internal/testkit"
)

func TestASignalEndsAnAgentWhoseOutputIsBlocked(t *testing.T) {
	var stuck []*exec.Cmd
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT} {
		r := newRig(t, llmtest.Step{Text: strings.Repeat("more than a pipe holds\n", 1<<16), Chunk: 1 << 18})
		cmd := r.command("-p", "go")
		stdout, err := cmd.StdoutPipe()
		testkit.Must(t, err)
		r.start(cmd)
		_, err = stdout.Read(make([]byte, 1))
		testkit.Must(t, err)
		testkit.Must(t, cmd.Process.Signal(signal))
		stuck = append(stuck, cmd)
	}
	t.Parallel() // only now, so that other tests run during the wait
	for _, cmd := range stuck {
		testkit.Eventually(t, "it ends", func() bool { return !testkit.Running(cmd.Process.Pid) })
		if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != exitInterrupted {
			t.Error(cmd.ProcessState)
		}
	}
}
