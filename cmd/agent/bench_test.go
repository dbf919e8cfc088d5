package main

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"agentrc/internal/testkit"
)

var (
	benchBinary = flag.String("binary", "../../bin/agent", "the release build, named agent, that BenchmarkScale times")
	benchOnly   = flag.String("only", "", "a regular expression for the rows of BenchmarkScale: 'workload: feature, interface'")
	benchTable  = flag.String("table", "", "a file for the table of BenchmarkScale")
)

// workload is one kind of input, and the features that are timed on it.
type workload struct {
	name, unit string
	// usual is the size that people commonly have. The other is ten times that.
	usual int
	// make writes the input, once for each size.
	make     func(in *input)
	features []feature
}

// feature's run is one trial. It may follow others on the same input.
type feature struct {
	name string
	via  []via
	run  func(t *trial)
}

// input is a home and a project that hold a workload at size n.
type input struct {
	*rig
	*writer
	n int
	// trials counts those that have begun, so that each can make a change of its own.
	trials int
}

// measure is what one trial took. silence is the longest that a terminal stood still.
type measure struct {
	took, cpu, silence time.Duration
	peakMB             float64
}

func workloads() []workload {
	return slices.Concat(
		conversationWorkloads(), longWorkWorkloads(), fileWorkloads(), sandboxWorkloads(),
		sessionWorkloads(), extensionWorkloads(),
	)
}

// BenchmarkScale is make bench.
func BenchmarkScale(b *testing.B) {
	binary, err := filepath.Abs(*benchBinary)
	testkit.Must(b, err)
	if _, err := os.Stat(binary); err != nil {
		b.Fatalf("run make build first: %v", err)
	}
	b.Setenv("PATH", filepath.Dir(binary)+":"+os.Getenv("PATH"))
	only, err := regexp.Compile(*benchOnly)
	testkit.Must(b, err)

	var rows []string
	for _, w := range workloads() {
		if w.keep(only); len(w.features) > 0 {
			b.Run(w.name, func(b *testing.B) { rows = append(rows, w.time(b)...) })
		}
	}
	if len(rows) == 0 {
		b.Fatalf("no row matches %q", only)
	}
	table := "| Input | Feature | Through | Usual | Ten times | Ratio | Still for | Peak MB |\n|---|---|---|--:|--:|--:|--:|--:|\n" + strings.Join(rows, "")
	if *benchTable != "" {
		testkit.Must(b, os.WriteFile(*benchTable, []byte(table), 0o644))
	}
	if *update && !b.Failed() {
		if *benchOnly != "" {
			b.Fatal("the docs take the whole table, so -update does not go with -only")
		}
		const name = "../../dev/benchmarks.md"
		page, err := os.ReadFile(name)
		testkit.Must(b, err)
		old := regexp.MustCompile(`(?m)^\| Input \| Feature .*\n(\|.*\n)*`)
		testkit.Must(b, os.WriteFile(name, []byte(old.ReplaceAllLiteralString(string(page), table)), 0o644))
	}
}

// keep drops the rows that only does not match.
func (w *workload) keep(only *regexp.Regexp) {
	var kept []feature
	for _, f := range w.features {
		f.via = slices.DeleteFunc(slices.Clone(f.via), func(through via) bool {
			return !only.MatchString(fmt.Sprintf("%s: %s, %s", w.name, f.name, through))
		})
		if len(f.via) > 0 {
			kept = append(kept, f)
		}
	}
	w.features = kept
}

// time returns the workload's rows of the table.
func (w workload) time(b *testing.B) (rows []string) {
	inputs := []*input{w.input(b, w.usual), w.input(b, 10*w.usual)}
	heading := fmt.Sprintf("**%s**: %s and %s %s", w.name, grouped(w.usual), grouped(10*w.usual), w.unit)
	for _, f := range w.features {
		name := f.name
		for _, through := range f.via {
			usual, large := f.time(b, inputs[0], through), f.time(b, inputs[1], through)
			if usual.took > 0 && large.took > 0 {
				rows = append(rows, fmt.Sprintf("| %s | %s | %s | %s |\n", heading, name, through, compared(usual, large)))
				heading, name = "", ""
			}
		}
	}
	return rows
}

func (w workload) input(b *testing.B, n int) *input {
	in := &input{rig: newRig(b), writer: newWriter(rand.New(rand.NewPCG(1, uint64(n)))), n: n}
	in.write("~/.config/agent/settings.json", `{"model": "fake", "max_steps": 10000}`)
	if w.make != nil {
		w.make(in)
	}
	return in
}

// time returns the median trial, or nothing if one failed or was skipped.
func (f feature) time(b *testing.B, in *input, through via) (median measure) {
	b.Run(strings.ReplaceAll(fmt.Sprintf("%s,%s,%d", f.name, through, in.n), "/", ""), func(b *testing.B) {
		var all []measure
		for b.Loop() {
			t := newTrial(b, in, through)
			f.run(t)
			all = append(all, t.finish())
		}
		if b.Failed() {
			return
		}
		slices.SortFunc(all, func(x, y measure) int { return cmp.Compare(x.took, y.took) })
		median = all[(len(all)-1)/2]
		b.ReportMetric(float64(median.took), "ns/op")
		b.ReportMetric(median.cpu.Seconds()*1000, "cpu-ms/process")
		b.ReportMetric(median.peakMB, "peak-MB")
		b.ReportMetric(median.silence.Seconds()*1000, "still-ms")
	})
	return median
}

// compared leaves out a silence that the spinner's period explains, and the memory that any run has.
func compared(usual, large measure) string {
	const spinning, idleMB = 150 * time.Millisecond, 40
	silence, peak := "", ""
	if large.silence > spinning {
		silence = milliseconds(large.silence)
	}
	if large.peakMB > idleMB {
		peak = fmt.Sprintf("%.0f → %.0f", usual.peakMB, large.peakMB)
	}
	return fmt.Sprintf("%s | %s | %.1f | %s | %s", milliseconds(usual.took), milliseconds(large.took), float64(large.took)/float64(usual.took), silence, peak)
}

func milliseconds(d time.Duration) string {
	if d < 10*time.Millisecond {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return grouped(int(d.Milliseconds())) + " ms"
}

func grouped(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}
