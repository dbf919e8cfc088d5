package session

import (
	"bytes"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"agentrc/agent/event"
	"agentrc/agent/llm"
)

// Decoding thousands of logs would take many seconds, so a search ranks them by
// skimming their lines as they are stored, and decodes only the lines it shows.

// weight says how much it counts that a text holds a word.
type weight uint8

const (
	// Files and commands hold most words somewhere, so what was said counts for more.
	inWork   weight = 2
	inSpeech weight = 3
)

// skim yields, still escaped, the texts that Passages gives for a line. It
// leaves out notes on standing facts, which every session has, and earlier searches.
func skim(line []byte) iter.Seq2[[]byte, weight] {
	return func(yield func([]byte, weight) bool) {
		var record, part, tool []byte
		speech := inSpeech
		for key, value := range stringFields(line) {
			counts := inWork
			switch string(key) {
			case "kind":
				if record != nil {
					part = value
					continue
				}
				switch record = value; string(record) {
				case event.Prompt{}.Kind(), event.Note{}.Kind(), event.Reply{}.Kind(), event.CallEnd{}.Kind():
					continue
				}
				return
			case "topic":
				return
			case "agent":
				speech = inWork
				continue
			case "name":
				tool = value
				continue
			case "args":
				if string(record) != (event.Reply{}).Kind() || string(tool) == searchTool || string(tool) == "call_tool" && bytes.Contains(value, []byte(searchTool)) {
					continue
				}
			case "text":
				switch string(record) {
				case event.CallEnd{}.Kind():
					if string(tool) != searchTool {
						yield(value, inWork)
					}
					return
				case event.Reply{}.Kind():
					if counts = speech; string(part) != string(llm.PartText) {
						continue
					}
				case event.Prompt{}.Kind():
					if part == nil {
						counts = speech
					}
				}
			default:
				continue
			}
			if !yield(value, counts) {
				return
			}
		}
	}
}

// stringFields yields each field of a JSON text whose value is a string, at any depth.
func stringFields(rest []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		var key []byte
		for {
			open := bytes.IndexByte(rest, '"')
			if open < 0 {
				return
			}
			end := open
			for end == open || escaped(rest, end) {
				next := bytes.IndexByte(rest[end+1:], '"')
				if next < 0 {
					return
				}
				end += 1 + next
			}
			if text := rest[open+1 : end]; !bytes.HasSuffix(bytes.TrimRight(rest[:open], " "), []byte(":")) {
				key = text
			} else if !yield(key, text) {
				return
			}
			rest = rest[end+1:]
		}
	}
}

// escaped reports whether the byte at i belongs to a backslash before it.
func escaped(text []byte, i int) (odd bool) {
	for ; i > 0 && text[i-1] == '\\'; i-- {
		odd = !odd
	}
	return odd
}

// term finds a word, in any case, in escaped text. It leaps from one place of
// the word's rarest character to the next.
type term struct {
	text []byte
	// forms are that character in each case, and offset is its place in text.
	forms  [][]byte
	offset int
}

func newTerms(query Query) (terms []term) {
	for _, text := range query {
		terms = append(terms, newTerm(text))
	}
	return terms
}

func newTerm(lower string) term {
	const commonFirst = ` \entrsaoilcdu.pfmh,g_()b0123456789/v-ywk:xjqz`
	lower = strings.ReplaceAll(lower, `\`, `\\`)
	t, rarest, rarity := term{text: []byte(lower)}, rune(0), -1
	for i, r := range lower {
		rank := strings.IndexRune(commonFirst, r)
		if rank < 0 {
			rank = len(commonFirst)
		}
		if rank > rarity {
			t.offset, rarest, rarity = i, r, rank
		}
	}
	t.forms = [][]byte{utf8.AppendRune(nil, rarest)}
	if upper := unicode.ToUpper(rarest); upper != rarest {
		t.forms = append(t.forms, utf8.AppendRune(nil, upper))
	}
	return t
}

func (t term) in(text []byte) bool {
	for _, form := range t.forms {
		for from := t.offset; from < len(text); {
			next := bytes.Index(text[from:], form)
			start := from + next - t.offset
			if next < 0 || start+len(t.text) > len(text) {
				break
			}
			if bytes.EqualFold(text[start:start+len(t.text)], t.text) && !escaped(text, start) {
				return true
			}
			from += next + 1
		}
	}
	return false
}
