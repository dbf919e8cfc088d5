package search

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// commonBytes orders the bytes of source code, the most common first. Any other is rare.
const commonBytes = " e\tt\nr0naiso,c.ldup()f1m/x=_hg2\"b:vyS-A{}w3T6RE4CI8kPM5OLN;D*FVB9[]7U'&z"

// clue is a literal that a line must hold.
type clue struct {
	text []byte
	// rarest is the index of the byte to look for first, since that is what takes the time.
	rarest int
}

func rarity(b byte) int {
	if i := strings.IndexByte(commonBytes, b); i >= 0 {
		return i
	}
	return len(commonBytes)
}

func newClue(text []byte) clue {
	c := clue{text: text}
	for i, b := range text {
		if rarity(b) > rarity(text[c.rarest]) {
			c.rarest = i
		}
	}
	return c
}

// find returns where the clue first starts at or after from, or len(text).
func (c clue) find(text []byte, from int) int {
	for from += c.rarest; from < len(text); from++ {
		i := bytes.Index(text[from:], c.text[c.rarest:])
		if i < 0 {
			break
		}
		if from += i; bytes.HasPrefix(text[from-c.rarest:], c.text) {
			return from - c.rarest
		}
	}
	return len(text)
}

// trail follows a pattern's clues through a text.
type trail struct {
	clues []clue
	text  []byte
	// ahead holds where each clue comes next, so that none is looked for twice in one stretch.
	ahead []int
}

// cluesIn needs text in lower case if the pattern is folded.
func (p *pattern) cluesIn(text []byte) trail {
	// The Kelvin sign and the long s match k and s in any case, but hold no clue.
	if p.folded && (bytes.Contains(text, []byte("\u212a")) || bytes.Contains(text, []byte("\u017f"))) {
		return trail{}
	}
	ahead := make([]int, len(p.clues))
	for i, c := range p.clues {
		ahead[i] = c.find(text, 0)
	}
	return trail{p.clues, text, ahead}
}

// next returns the first place at or after from where a match may be, or -1.
func (t trail) next(from int) int {
	if t.clues == nil {
		return from
	}
	for i, at := range t.ahead {
		if at < from {
			t.ahead[i] = t.clues[i].find(t.text, from)
		}
	}
	if at := slices.Min(t.ahead); at < len(t.text) {
		return at
	}
	return -1
}

// required returns literals of which every match holds at least one, or none if it knows of none.
func required(re *syntax.Regexp) (literals []*syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		// U+FFFD also matches any invalid byte.
		if !slices.ContainsFunc(re.Rune, func(r rune) bool { return r == utf8.RuneError || folds(re) && r >= utf8.RuneSelf }) {
			return []*syntax.Regexp{re}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return required(re.Sub[0])
	case syntax.OpConcat:
		for _, part := range re.Sub {
			if found := required(part); shortest(found) > shortest(literals) {
				literals = found
			}
		}
	case syntax.OpAlternate:
		for _, choice := range re.Sub {
			found := required(choice)
			if found == nil {
				return nil
			}
			literals = append(literals, found...)
		}
	}
	return literals
}

func shortest(literals []*syntax.Regexp) int {
	if len(literals) == 0 {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b *syntax.Regexp) int { return len(a.Rune) - len(b.Rune) }).Rune)
}

// hasRareClues reports whether few lines will get as far as the regular
// expression, which is the one part where rg is faster. Handing it the files takes time.
func (p *pattern) hasRareClues() bool {
	const rareLength, few = 5, 3
	return len(p.clues) > 0 && len(p.clues) <= few && !slices.ContainsFunc(p.clues, func(c clue) bool { return len(c.text) < rareLength })
}
