package code

import (
	"bytes"
	"math/bits"
	"slices"
)

// word is the FNV-1a hash of a name. Names that collide share a count, which can only nudge a rank.
type word uint32

const firstWord, wordPrime word = 2166136261, 16777619

func (w word) with(b byte) word { return (w ^ word(b)) * wordPrime }

func wordOf(name string) word {
	w := firstWord
	for i := range len(name) {
		w = w.with(name[i])
	}
	return w
}

// qualify gives the word for owner.name.
func qualify(owner, name word) word { return owner.with('.')*wordPrime ^ name }

func isLetter(b byte) bool { return b|0x20-'a' < 26 || b-'0' < 10 || b == '_' || b >= 0x80 }

// wordReader lists the words of one file after another.
type wordReader struct {
	content bytes.Buffer
	words   []word
	// recent drops most repeats before they are sorted.
	recent [1 << 13]word
}

// read lists each word of the content once, and each pair such as io.Reader. It passes over lines of comment.
func (r *wordReader) read() []word {
	r.words = r.words[:0]
	clear(r.recent[:])
	for line := range bytes.Lines(r.content.Bytes()) {
		i := 0
		for i < len(line) && line[i] <= ' ' {
			i++
		}
		if i+1 < len(line) && (line[i] == '/' || line[i] == '#' || line[i] == '*' && line[i+1] == ' ') {
			continue
		}
		for owner := word(0); i < len(line); i++ {
			start, w := i, firstWord
			for ; i < len(line) && isLetter(line[i]); i++ {
				w = w.with(line[i])
			}
			if i > start && line[start] > '9' {
				r.add(w)
				if owner != 0 {
					r.add(qualify(owner, w))
				}
			}
			owner = 0
			if i > start && i < len(line) && line[i] == '.' {
				owner = w
			}
		}
	}
	slices.Sort(r.words)
	return slices.Clone(slices.Compact(r.words))
}

func (r *wordReader) add(w word) {
	if slot := &r.recent[int(w)%len(r.recent)]; *slot != w {
		*slot, r.words = w, append(r.words, w)
	}
}

// tally counts, for each name that is defined, the files that mention it and the symbols that have it.
// It is a hash table of its own, since a large tree asks it millions of times.
type tally []count

type count struct {
	word                  word
	mentions, definitions uint16
}

func newTally(outlines []*outline) tally {
	names := 0
	for _, o := range outlines {
		names += 2 * len(o.symbols)
	}
	t := make(tally, 1<<bits.Len(uint(names+names/8)))
	for _, o := range outlines {
		for i := range o.symbols {
			for _, w := range [...]word{o.symbols[i].word, o.symbols[i].qualified} {
				c := t.slot(w)
				c.word, c.definitions = w, max(c.definitions, c.definitions+1)
			}
		}
	}
	for _, o := range outlines {
		for _, w := range o.words {
			if c := t.slot(w); c.definitions > 0 {
				c.mentions++ // maxFiles keeps it within 16 bits
			}
		}
	}
	return t
}

// slot is where a word is, or would go.
func (t tally) slot(w word) *count {
	for i := int(w ^ w>>15); ; i++ {
		if c := &t[i&(len(t)-1)]; c.word == w || c.definitions == 0 {
			return c
		}
	}
}

// users estimates how many files mention one symbol, by sharing its name's mentions among all that have it.
func (t tally) users(w word) float64 {
	c := t.slot(w)
	return float64(c.mentions) / float64(max(1, c.definitions))
}
