package llm

import (
	"slices"
	"strings"
	"testing"
)

func TestLeadingThinkTextIsReasoningHoweverItIsCut(t *testing.T) {
	for text, want := range map[string][2]string{
		"<think>\na < b\n</think>\n\nyes":      {"a < b", "yes"},
		" <thinking>a</thinking>yes</think>":   {"a", "yes</think>"},
		"<think></think>yes":                   {"", "yes"},
		"<think>a</think><think>b</think> yes": {"ab", "yes"},
		"<think>never closed </thi":            {"never closed </thi", ""},
		"  <thin air":                          {"", "  <thin air"},
		"<thin":                                {"", "<thin"},
		"use <think>a</think>":                 {"", "use <think>a</think>"},
	} {
		message := Message{Parts: splitThinking([]Part{TextPart(text)})}
		if got := [2]string{message.Reasoning(), message.Text()}; got != want {
			t.Errorf("%q settles as %q", text, got)
		}
		for size := 1; size < len(text); size++ {
			streamed := map[PartKind]string{}
			splitter := thinkSplitter{emit: func(part Part) { streamed[part.Kind] += part.Text }}
			for piece := range slices.Chunk([]byte(text), size) {
				splitter.add(TextPart(string(piece)))
			}
			splitter.flush()
			if got := [2]string{strings.TrimSpace(streamed[PartReasoning]), streamed[PartText]}; got != want {
				t.Errorf("%q in pieces of %d streams as %q", text, size, got)
			}
		}
	}
}

func TestATemplateMayHaveOpenedTheReasoning(t *testing.T) {
	for text, want := range map[string]string{"hm\n</think>": "", "hm\n</think>\n\nyes": "yes", "```\n</think>\n```": "```\n</think>\n```"} {
		if got := (Message{Parts: splitThinking([]Part{TextPart(text)})}).Text(); got != want {
			t.Errorf("%q settles as %q", text, got)
		}
	}
}
