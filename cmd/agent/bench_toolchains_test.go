//go:build interop && linux

package main

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"agentrc/agent/llm/llmtest"
	"agentrc/internal/testkit"
)

// BenchmarkToolchains times each job's commands in bash, as a new session's first command in auto, and as its second.
// The goal is 1.1 times bash's time plus 0.1 s. Each result is a median, and first-of-goal is 1 at the goal.
func BenchmarkToolchains(b *testing.B) {
	binary, err := filepath.Abs(*benchBinary)
	testkit.Must(b, err)
	for _, j := range append(jobs(), viteJob()) {
		b.Run(j.name, func(b *testing.B) {
			if j.install != "" {
				b.Run("install", func(b *testing.B) { timeCommand(b, binary, j, j.install, j.uninstall) })
			}
			b.Run("work", func(b *testing.B) { timeCommand(b, binary, j, j.work, "") })
		})
	}
}

// timeCommand runs reset, untimed, before each run of command. The user's caches are warm.
func timeCommand(b *testing.B, binary string, j job, command, reset string) {
	// A command takes from the reply that calls it to the next request.
	asked := make(chan time.Time, 4)
	r := newRigWith(b, llmtest.StartFunc(func(request *llmtest.Request) llmtest.Step {
		asked <- time.Now()
		return []llmtest.Step{
			shell(command + " && echo it worked"),
			shell(reset + "\ntrue"),
			shell(command + " && echo it worked"),
			says("Done."),
		}[len(request.ToolResults)]
	}))
	r.serveRegistry()
	r.prepare(j)
	r.write("~/.agentrc.lua", fmt.Sprintf(`sandbox { hosts = { %q } }`, registryHost))
	r.bash(j.install + "\n" + j.work)

	var outside, first, later []time.Duration
	for b.Loop() {
		r.bash(reset)
		start := time.Now()
		r.bash(command)
		outside = append(outside, time.Since(start))

		r.bash(reset)
		agent := r.command("--mode", "auto", "-p", "go")
		agent.Path = binary
		start = time.Now()
		output, err := agent.CombinedOutput()
		if err != nil {
			b.Fatalf("%v: %s", err, output)
		}
		results := r.last().ToolResults
		r.wantIn(results[0], "it worked")
		r.wantIn(results[2], "it worked")
		times := []time.Time{<-asked, <-asked, <-asked, <-asked}
		// The first includes the agent's start, so that no work can hide there.
		first = append(first, times[1].Sub(start))
		later = append(later, times[3].Sub(times[2]))
	}

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianMilliseconds(outside), "outside-ms")
	b.ReportMetric(medianMilliseconds(first), "first-ms")
	b.ReportMetric(medianMilliseconds(later), "later-ms")
	b.ReportMetric(medianMilliseconds(first)/(1.1*medianMilliseconds(outside)+100), "first-of-goal")
}
