package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"agentrc/agent/llm/llmtest"
	"agentrc/internal/testkit"
)

// BenchmarkUndo times a session's first command in auto, from the reply that calls it to the next request.
func BenchmarkUndo(b *testing.B) {
	for _, files := range []int{1_000, 200_000} {
		b.Run(fmt.Sprint("one line among ", files), func(b *testing.B) {
			r := newRig(b)
			r.bash(fmt.Sprintf("for d in {1..%d}; do mkdir -p $d/{0..9}; touch $d/{0..9}/{0..9}.go; done", files/100))
			for _, thinking := range []time.Duration{time.Second, 0} {
				b.Run(fmt.Sprint("after ", thinking), func(b *testing.B) {
					timeKept(b, r.project, thinking, "true", "echo $RANDOM >>1/0/0.go")
				})
			}
		})
	}
	const create = "seq 5000 | split -l 1 -a 4 - "
	for _, work := range [][3]string{
		{"remove 5 GB", "truncate -s 5G big", "rm big"},
		{"write in 100 MB", "head -c 100M /dev/urandom >big", "truncate -s -1 big"},
		{"create 5000", "rm -rf many ~/.local; mkdir many", create + "many/"},
		{"remove 5000", "rm -rf ~/.local; mkdir -p many; " + create + "many/", "rm -r many"},
		{"create 5000 generated", "rm -rf node_modules; mkdir node_modules", create + "node_modules/"},
	} {
		b.Run(work[0], func(b *testing.B) { timeKept(b, b.TempDir(), time.Second/4, work[1], work[2]) })
	}
}

// timeKept runs prepare, untimed, before each run of command. Each result is a median.
func timeKept(b *testing.B, project string, thinking time.Duration, prepare, command string) {
	binary, err := filepath.Abs(*benchBinary)
	testkit.Must(b, err)
	moments := make(chan time.Time, 2)
	r := newRigWith(b, llmtest.StartFunc(func(request *llmtest.Request) llmtest.Step {
		step := says("Done.")
		if len(request.ToolResults) == 0 {
			time.Sleep(thinking)
			step = shell(command + " && echo it worked")
		}
		moments <- time.Now()
		return step
	}))
	r.project = project
	var outside, inside []time.Duration
	for b.Loop() {
		r.bash(prepare)
		start := time.Now()
		r.bash(command)
		outside = append(outside, time.Since(start))

		r.bash(prepare)
		agent := r.command("--mode", "auto", "-p", "go")
		agent.Path = binary
		testkit.Must(b, agent.Run())
		r.wantIn(r.last().ToolResults[0], "it worked")
		start = <-moments
		inside = append(inside, (<-moments).Sub(start))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianMilliseconds(outside), "bash-ms")
	b.ReportMetric(medianMilliseconds(inside), "auto-ms")
}

func medianMilliseconds(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}
