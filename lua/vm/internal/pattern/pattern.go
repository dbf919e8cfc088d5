// Package pattern matches the patterns of Lua 5.1.
package pattern

import (
	"context"
	"errors"
	"strings"
)

const (
	maxCaptures = 32
	// maxDepth bounds the Go stack, which grows with each repetition in a pattern.
	maxDepth = 10000
	// stepsPerCheck is how much work is done between two looks at the context.
	stepsPerCheck = 1 << 14

	noMatch = -1
	// The End of a capture that is still open, and of one that is a position.
	unfinished, position = -1, -2
)

// abort carries an error out of the recursion.
type abort struct{ err error }

// Span is a range of bytes in the subject.
type Span struct{ Start, End int }

// IsPosition reports whether the span is a "()" capture, which has only a Start.
func (s Span) IsPosition() bool { return s.End == position }

// IsUnfinished reports whether the span is a capture that the pattern never closes.
func (s Span) IsUnfinished() bool { return s.End == unfinished }

// Matcher looks for one pattern in one subject.
type Matcher struct {
	ctx              context.Context
	subject, pattern string
	anchored         bool
	captures         []Span
	depth, steps     int
}

// New prepares a search, which ends with an error when ctx does.
func New(ctx context.Context, subject, pattern string) *Matcher {
	pattern, anchored := strings.CutPrefix(pattern, "^")
	return &Matcher{ctx: ctx, subject: subject, pattern: pattern, anchored: anchored}
}

// Anchored reports whether the pattern matches only where the search starts.
func (m *Matcher) Anchored() bool { return m.anchored }

// Captures returns those of the last match. The next Find overwrites them.
func (m *Matcher) Captures() []Span { return m.captures }

// Find returns the first match that starts at or after from.
func (m *Matcher) Find(from int) (match Span, found bool, err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case abort:
			err = thrown.err
		default:
			panic(thrown)
		}
	}()
	for start := from; start <= len(m.subject); start++ {
		m.captures = m.captures[:0]
		if end := m.match(start, 0); end != noMatch {
			return Span{start, end}, true, nil
		}
		if m.anchored {
			break
		}
	}
	return Span{}, false, nil
}

func (m *Matcher) fail(message string) { panic(abort{errors.New(message)}) }

// at returns the pattern's byte at p, or 0 past its end.
func (m *Matcher) at(p int) byte {
	if p < len(m.pattern) {
		return m.pattern[p]
	}
	return 0
}

// spend counts work, in bytes looked at.
func (m *Matcher) spend(steps int) {
	m.steps += steps
	if m.steps >= stepsPerCheck {
		m.checkContext()
	}
}

func (m *Matcher) checkContext() {
	m.steps = 0
	if err := m.ctx.Err(); err != nil {
		panic(abort{err})
	}
}

// match returns where pattern[p:] ends when it is matched at subject[s:].
func (m *Matcher) match(s, p int) int {
	m.spend(1)
	m.depth++
	if m.depth > maxDepth {
		m.fail("pattern too complex")
	}
	end := m.sequence(s, p)
	m.depth--
	return end
}

// sequence walks over the items that need no backtracking, and recurses at the
// first that does.
func (m *Matcher) sequence(s, p int) int {
	for p < len(m.pattern) && s != noMatch {
		c, next := m.pattern[p], m.at(p+1)
		switch {
		case c == '(' && next == ')':
			return m.open(Span{s, position}, p+2)
		case c == '(':
			return m.open(Span{s, unfinished}, p+1)
		case c == ')':
			return m.close(s, p+1)
		case c == '$' && p+1 == len(m.pattern):
			if s != len(m.subject) {
				return noMatch
			}
			p++
		case c == '%' && next == 'b':
			s, p = m.balanced(s, p+2), p+4
		case c == '%' && next == 'f':
			s, p = m.frontier(s, p+2)
		case c == '%' && '0' <= next && next <= '9':
			s, p = m.repeatCapture(s, int(next)-'1'), p+2
		default:
			end := m.itemEnd(p)
			item := m.pattern[p:end]
			quantifier := m.at(end)
			switch quantifier {
			case '?', '*', '+':
				return m.longest(s, item, quantifier, end+1)
			case '-':
				return m.shortest(s, item, end+1)
			}
			if !m.accepts(item, s) {
				return noMatch
			}
			s, p = s+1, end
		}
	}
	return s
}

func (m *Matcher) longest(s int, item string, quantifier byte, rest int) int {
	end := s
	for m.accepts(item, end) && (quantifier != '?' || end == s) {
		end++
	}
	if quantifier == '+' {
		s++
	}
	for ; end >= s; end-- {
		if matched := m.match(end, rest); matched != noMatch {
			return matched
		}
	}
	return noMatch
}

func (m *Matcher) shortest(s int, item string, rest int) int {
	for ; ; s++ {
		if matched := m.match(s, rest); matched != noMatch || !m.accepts(item, s) {
			return matched
		}
	}
}

func (m *Matcher) open(capture Span, rest int) int {
	if len(m.captures) == maxCaptures {
		m.fail("too many captures")
	}
	m.captures = append(m.captures, capture)
	matched := m.match(capture.Start, rest)
	if matched == noMatch {
		m.captures = m.captures[:len(m.captures)-1]
	}
	return matched
}

func (m *Matcher) close(s, rest int) int {
	i := len(m.captures) - 1
	for i >= 0 && m.captures[i].End != unfinished {
		i--
	}
	if i < 0 {
		m.fail("invalid pattern capture")
	}
	m.captures[i].End = s
	matched := m.match(s, rest)
	if matched == noMatch {
		m.captures[i].End = unfinished
	}
	return matched
}

func (m *Matcher) balanced(s, p int) int {
	if p+1 >= len(m.pattern) {
		m.fail("unbalanced pattern")
	}
	opener, closer := m.pattern[p], m.pattern[p+1]
	if s == len(m.subject) || m.subject[s] != opener {
		return noMatch
	}
	for depth := 1; s+1 < len(m.subject); {
		s++
		m.spend(1)
		switch m.subject[s] {
		case closer:
			depth--
			if depth == 0 {
				return s + 1
			}
		case opener:
			depth++
		}
	}
	return noMatch
}

// frontier matches between a byte outside the set at p and one inside it. Both
// ends of the subject count as the byte 0.
func (m *Matcher) frontier(s, p int) (matched, rest int) {
	if m.at(p) != '[' {
		m.fail("missing '[' after '%f' in pattern")
	}
	rest = m.itemEnd(p)
	m.spend(rest - p)
	var before, after byte
	if s > 0 {
		before = m.subject[s-1]
	}
	if s < len(m.subject) {
		after = m.subject[s]
	}
	if set := m.pattern[p:rest]; inSet(before, set) || !inSet(after, set) {
		return noMatch, rest
	}
	return s, rest
}

func (m *Matcher) repeatCapture(s, index int) int {
	if index < 0 || index >= len(m.captures) || m.captures[index].End == unfinished {
		m.fail("invalid capture index")
	}
	capture := m.captures[index]
	m.spend(max(1, capture.End-capture.Start))
	if capture.IsPosition() || !strings.HasPrefix(m.subject[s:], m.subject[capture.Start:capture.End]) {
		return noMatch
	}
	return s + capture.End - capture.Start
}
