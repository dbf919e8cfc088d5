package main

import (
	"fmt"
	"io"
	"slices"
	"testing"
	"time"

	"agentrc/cmd/agent/internal/headless"
	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/testkit"
)

// BenchmarkTenPlugins loads the configuration with and without ten plugins, in turn. Each has ten files:
// Lua that defines a tool and a hook, a module, and skills. It reports the difference of the fastest times.
func BenchmarkTenPlugins(b *testing.B) {
	with, without := newRig(b), newRig(b)
	for n := range 10 {
		files := []string{"lua/words.lua", "return {}", "init.lua", fmt.Sprintf(`
			tool "tool%d" { description = "Counts", run = function() return "one" end }
			on("before_tool_use", function(name) if name == "other" then return deny "no" end end)`, n)}
		for skill := range 8 {
			files = append(files, fmt.Sprintf("skills/s%d/SKILL.md", skill), "Do it.")
		}
		with.runTo(0, "plugin", "add", "--trust", with.publish(fmt.Sprint("p", n), files...))
	}
	times := map[*rig][]time.Duration{}
	for b.Loop() {
		for _, r := range []*rig{with, without} {
			began := time.Now()
			options := host.Options{Dir: r.project, Environ: r.env}
			h, err := host.Open(b.Context(), options, &headless.UI{Stdout: io.Discard, Stderr: io.Discard}, nil)
			testkit.Must(b, err)
			testkit.Must(b, h.Load(b.Context()))
			times[r] = append(times[r], time.Since(began))
			testkit.Must(b, h.Close())
		}
	}
	b.ReportMetric((slices.Min(times[with])-slices.Min(times[without])).Seconds()*1000, "ms-added")
}
