package main

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/paths"
	"agentrc/internal/testkit"
)

// BenchmarkMenus times a key until the menu that it leads to is drawn, among 100,000 files and after 2,000 turns.
func BenchmarkMenus(b *testing.B) {
	in := workload{make: makeCrowd}.input(b, 0)
	t := newTrial(b, in, viaREPL)
	t.session = "long"
	t.open()
	defer t.close()
	// Each of these keys changes the first row, which shows that the menu has caught up.
	for _, menu := range []struct{ name, typed, first, key, second string }{
		{"commands", "/co", "/compact", "n", "> /con"},
		{"files", "@needle_", "> deep/needle_a.py", "z", "> deep/needle_zz.py"},
		{"scattered", "@dpndl", "> deep/needle_a.py", "z", "> deep/needle_zz.py"},
	} {
		began := time.Now()
		t.screen.press(menu.typed)
		t.screen.await(menu.first)
		opening := time.Since(began)
		b.Run(menu.name, func(b *testing.B) {
			var took []time.Duration
			for b.Loop() {
				for _, step := range [][2]string{{menu.key, menu.second}, {termtest.Backspace, menu.first}} {
					began := time.Now()
					t.screen.press(step[0])
					t.screen.await(step[1])
					took = append(took, time.Since(began))
				}
			}
			slices.Sort(took)
			b.ReportMetric(took[len(took)/2].Seconds()*1000, "median-ms/key")
			b.ReportMetric(took[len(took)*95/100].Seconds()*1000, "p95-ms/key")
			b.ReportMetric(opening.Seconds()*1000, "first-ms")
		})
		t.screen.press(termtest.Ctrl('c'))
	}
}

func makeCrowd(in *input) {
	for i := range 100_000 {
		in.write(fmt.Sprintf("pkg%d/%s/%s_%d.go", i%50, in.words[i%40], in.word(), i), "")
	}
	in.write("deep/needle_a.py", "")
	in.write("deep/needle_zz.py", "")
	project := paths.Resolve(in.project)
	log, _, err := in.sessionStore().Open("long", paths.Dirs{Workspace: project, Dir: project})
	testkit.Must(in, err)
	defer log.Close()
	s := &savedSession{rig: in.rig, log: log}
	for range 2000 {
		s.add(event.Prompt{Text: in.sentence()})
		reply := llm.Message{Role: llm.Assistant, Parts: []llm.Part{llm.TextPart(in.prose(200))}}
		s.add(event.Reply{Response: llm.Response{Message: reply}})
	}
}
