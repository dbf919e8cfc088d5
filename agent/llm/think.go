package llm

import (
	"bytes"
	"slices"
	"strings"
)

// thinkTags are those in which a model reasons when its server does not take the reasoning out of the text.
var thinkTags = [][2]string{{"<think>", "</think>"}, {"<thinking>", "</thinking>"}}

// maxHeld bounds the white space that is held back, and scanned again with each piece, in case a tag follows.
const maxHeld = 4096

// inlineMark is the Opaque of reasoning that came as text. No API expects that back.
const inlineMark = `{"inline":true}`

func (p Part) isInline() bool { return bytes.Equal(p.Opaque, []byte(inlineMark)) }

// thinkSplitter passes a stream on, with leading <think> text as reasoning.
type thinkSplitter struct {
	emit func(Part)
	// held is text that is held back because it may be the start of a tag.
	held string
	// closer is the tag that is awaited. answering is set once the reasoning, if any, has ended.
	closer    string
	answering bool
	thought   bool
}

func (s *thinkSplitter) add(part Part) {
	if part.Kind != PartText || s.answering {
		s.emit(part)
		return
	}
	s.held += part.Text
	for s.advance() {
	}
}

// advance consumes what it can of held, and reports whether there may be more.
func (s *thinkSplitter) advance() bool {
	if s.closer != "" {
		reasoning, rest, closed := strings.Cut(s.held, s.closer)
		if closed {
			s.closer, s.thought = "", true
		} else if i := strings.LastIndexByte(s.held, '<'); i >= 0 && strings.HasPrefix(s.closer, s.held[i:]) {
			reasoning, rest = s.held[:i], s.held[i:]
		}
		s.send(PartReasoning, reasoning)
		s.held = rest
		return closed
	}
	start := strings.TrimLeft(s.held, " \t\r\n")
	for _, tags := range thinkTags {
		if rest, opens := strings.CutPrefix(start, tags[0]); opens {
			s.held, s.closer = rest, tags[1]
			return true
		}
		if strings.HasPrefix(tags[0], start) && len(s.held) < maxHeld {
			return false
		}
	}
	s.flush()
	return false
}

func (s *thinkSplitter) flush() {
	switch {
	case s.closer != "":
		s.send(PartReasoning, s.held)
	case s.thought:
		s.send(PartText, strings.TrimLeft(s.held, " \t\r\n"))
	default:
		s.send(PartText, s.held)
	}
	s.held, s.answering = "", true
}

func (s *thinkSplitter) send(kind PartKind, text string) {
	if text != "" {
		s.emit(Part{Kind: kind, Text: text})
	}
}

// splitThinking does the same to a finished reply.
func splitThinking(parts []Part) []Part {
	first := slices.IndexFunc(parts, func(part Part) bool { return part.Kind == PartText })
	if first < 0 {
		return parts
	}
	reasoning, answer := Part{Kind: PartReasoning, Opaque: []byte(inlineMark)}, parts[first]
	answer.Text = ""
	splitter := thinkSplitter{emit: func(piece Part) {
		if piece.Kind == PartReasoning {
			reasoning.Text += piece.Text
		} else {
			answer.Text += piece.Text
		}
	}}
	splitter.add(TextPart(withOpener(parts[first].Text)))
	splitter.flush()
	var split []Part
	reasoning.Text = strings.TrimSpace(reasoning.Text)
	if reasoning.Text != "" {
		split = append(split, reasoning)
	}
	if answer.Text != "" || answer.Opaque != nil {
		split = append(split, answer)
	}
	return slices.Concat(parts[:first], split, parts[first+1:])
}

// withOpener supplies the <think> that some chat templates put at the end of the prompt.
func withOpener(text string) string {
	before, _, closed := strings.Cut(text+"\n", "\n</think>\n")
	if closed && !strings.Contains(before, "<think>") && !strings.Contains(before, "```") {
		return "<think>" + text
	}
	return text
}
