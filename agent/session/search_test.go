package session_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/session"
	"agentrc/internal/testkit"
	"agentrc/tools"
	"agentrc/tools/tooltest"
)

func says(parts ...llm.Part) event.Reply {
	return event.Reply{Response: llm.Response{Message: llm.Message{Role: llm.Assistant, Parts: parts, Author: "p/m"}, Stop: llm.StopEnd}}
}

func result(tool, text string) event.CallEnd {
	return event.CallEnd{Call: event.Call{ID: "c", Name: tool}, Status: event.Ran, Result: tools.Text(text)}
}

func searcher(t testing.TB, store session.Store) *tooltest.Bench {
	return tooltest.New(t, store.SearchTool("/w", func() string { return "current" }))
}

func TestSearchRanksAndLeavesOut(t *testing.T) {
	store := session.Store{Dir: t.TempDir()}
	for hours, c := range []struct {
		id     string
		record event.Record
	}{
		{"current", event.Prompt{Text: "flaky login test"}},
		{"searched", result("search_sessions", "flaky login test")},
		{"asked", says(llm.Part{Kind: llm.PartCall, Name: "call_tool", Args: `{"name":"search_sessions","args":{"query":"flaky login test"}}`})},
		{"fact", event.Note{Topic: "AGENTS.md", Text: "flaky login test"}},
		{"thought", says(llm.Part{Kind: llm.PartReasoning, Text: "flaky login test"})},
		{"common", event.Prompt{Text: "a test"}},
		{"scattered", says(llm.TextPart("the test of login is flaky"))},
		{"read", result("read_file", strings.Repeat("x", 300_000)+"\nFlaky Login Test")},
		{"said", says(llm.TextPart("I fixed the flaky login test."))},
		{"escapes", result("execute_command", "one\nothing\tin C:\\Users\\me, ПРИВЕТ")},
	} {
		saveAged(t, store, c.id, "/w", hours, hello, c.record)
	}
	saveAged(t, store, "elsewhere", "/w/sub", 0, event.Prompt{Text: "flaky login test"})
	bench := searcher(t, store)
	for query, want := range map[string]string{
		"flaky LOGIN test": "said read scattered common", `c:\users`: "escapes", "привет": "escapes",
		"nothing": "", "usage": "", "assistant": "", "call_end": "",
		"": "searched asked fact thought common scattered read said escapes",
	} {
		text := bench.Call("search_sessions", tooltest.Args{"query": query}).Text
		var got []string
		for _, match := range regexp.MustCompile(`(?m)^(\w+)  \d{4}-\d\d-\d\d \d\d:\d\d  hello`).FindAllStringSubmatch(text, -1) {
			got = append(got, match[1])
		}
		if strings.Join(got, " ") != want || strings.Contains(text, "elsewhere") {
			t.Errorf("%q gave:\n%s\nwant %s", query, text, want)
		}
	}
	tooltest.Want(t, bench.Call("search_sessions", tooltest.Args{"query": "flaky login test"}), false,
		"#3 assistant: I fixed the flaky login test.", "xxx Flaky Login Test")
	tooltest.Want(t, bench.Call("search_sessions", tooltest.Args{"query": strings.Repeat("a ", 21)}), true, "at most 20")

	action, err := bench.Prepare("search_sessions", tooltest.Args{"query": "test"})
	testkit.Must(t, err)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := action.Run(ended, tools.ExecContext{}); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted search gave %v", err)
	}
}

func TestSearchStaysWithinTheLimit(t *testing.T) {
	store, long := session.Store{Dir: t.TempDir()}, event.Prompt{Text: strings.Repeat("日本語 word ", 300)}
	for i := range 30 {
		saveAged(t, store, fmt.Sprint("s", i), "/w", i, long, long, long, long)
	}
	bench := searcher(t, store)
	for _, limit := range []int{100, 101, 1000, 3000, 30_000} {
		for _, query := range []string{"", "word"} {
			bench.OutputLimit = limit
			text := bench.Call("search_sessions", tooltest.Args{"query": query}).Text
			if len(text) > limit || !utf8.ValidString(text) || !strings.HasPrefix(text, "s0 ") || !strings.HasSuffix(text, " more]") {
				t.Errorf("%q within %d gave %d bytes:\n%s", query, limit, len(text), text)
			}
		}
	}
}

// BenchmarkSearch searches 5,000 sessions of one workspace, made of this
// project's code and docs. Most are short and a few are very long.
func BenchmarkSearch(b *testing.B) {
	corpus := func(pattern string) (text string) {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			content, _ := os.ReadFile(path)
			text += string(content)
		}
		return text
	}
	code, prose, r := corpus("../../tools/*/*.go"), corpus("../../docs/*.md"), rand.New(rand.NewPCG(1, 0))
	piece := func(text string, mean int) string {
		size := min(30_000, int(r.ExpFloat64()*float64(mean)))
		start := r.IntN(len(text) - size)
		return text[start : start+size]
	}
	store, total := session.Store{Dir: b.TempDir()}, int64(0)
	for range 5000 {
		log := store.New(dirs)
		records := []event.Record{event.Prompt{Text: piece(prose, 200)}, event.Setup{Instructions: prose[:5000]}}
		for step := range int(math.Exp(2.9 + r.NormFloat64())) {
			if step%10 == 9 {
				records = append(records, says(llm.TextPart(piece(prose, 800))), event.Prompt{Text: piece(prose, 200)})
			}
			call := llm.Part{Kind: llm.PartCall, ID: "c", Name: "read_file", Args: piece(code, 300)}
			records = append(records, says(llm.TextPart(piece(prose, 150)), call), event.CallStart{}, result("read_file", piece(code, 3000)))
		}
		save(b, log, records...)
		info, err := os.Stat(filepath.Join(log.Dir(), "events.jsonl"))
		testkit.Must(b, err)
		total += info.Size()
	}
	bench := searcher(b, store)
	for name, query := range map[string]string{
		"recent": "", "absent": "kubernetes", "common": "the", "phrase": "deadline exceeded",
		"question": "how did we fix the flaky login test on staging last week", "cyrillic": "ошибка сборки",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				tooltest.Want(b, bench.Call("search_sessions", tooltest.Args{"query": query}), false)
			}
			b.ReportMetric(float64(total>>20), "MB")
		})
	}
}

func TestSearchServesNoSecret(t *testing.T) {
	store := session.Store{Dir: t.TempDir()}
	for i, subject := range []string{".env", "cat app/.env.local | head", "~/.aws/config", "notes.txt"} {
		end := result("read_file", "horse of "+subject)
		end.Subject = subject
		saveAged(t, store, fmt.Sprint("s", i), "/w", i, hello, end)
	}
	attached := llm.TextPart("<attached path=\".env\">\nhorse of .env\n</attached>")
	saveAged(t, store, "attached", "/w", 0, event.Prompt{Text: "see", Attached: []llm.Part{attached}})
	bench := searcher(t, store)
	got := bench.Call("search_sessions", tooltest.Args{"query": "horse"}).Text
	if strings.Count(got, "horse of") != 1 || !strings.Contains(got, "notes.txt") {
		t.Errorf("got %q", got)
	}
	bench.Launcher.Secrets.Add("KEY", "horse of notes")
	tooltest.Want(t, bench.Call("search_sessions", tooltest.Args{"query": "hor"}), false, "No other session")
}
