package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentrc/internal/pathglob"
)

// Pattern is a rule's command pattern: shell words, in which a lone * stands
// for any number of words and any other wildcard for part of one.
type Pattern struct {
	terms []term
}

// term is one word of a pattern.
type term struct {
	text     string
	wildcard *pathglob.Text // nil for a literal word
	anyWords bool
}

func (t term) literal() bool { return t.wildcard == nil && !t.anyWords }

func (t term) matches(text string) bool {
	if t.wildcard != nil {
		return t.wildcard.Match(text)
	}
	return t.text == text
}

// Compiler compiles patterns. It is not safe for concurrent use.
type Compiler struct {
	// Home is what a leading ~ stands for.
	Home   string
	parser *syntax.Parser
}

// Compile parses a pattern, and rejects one that could never match.
func (c *Compiler) Compile(text string) (*Pattern, error) {
	terms, err := c.terms(strings.TrimSpace(text))
	if err != nil {
		return nil, fmt.Errorf("command pattern %q %w", text, err)
	}
	return &Pattern{terms}, nil
}

var errOperator = errors.New("holds an operator or a redirect, " +
	"but a pattern is matched against one command at a time; " +
	"give each command its own pattern (chains = true lets allowed ones be joined), or quote the character")

func (c *Compiler) terms(text string) ([]term, error) {
	if c.parser == nil {
		c.parser = syntax.NewParser()
	}
	var terms []term
	w, end := walker{line: &Line{}, home: c.Home}, uint(0)
	for source, err := range c.parser.WordsSeq(strings.NewReader(text)) {
		if syntax.IsIncomplete(err) {
			return nil, fmt.Errorf("has a quote or bracket that is not closed: %w", err)
		}
		if err != nil || strings.Contains(text[min(end, source.Pos().Offset()):source.Pos().Offset()], "\n") {
			return nil, errOperator
		}
		end = source.End().Offset()
		word := w.word(source.Parts, inPattern)
		t := term{text: word.Text, anyWords: word.Glob == "*" || word.Glob == "**"}
		if word.Glob != "" && !t.anyWords {
			t.wildcard, err = pathglob.CompileText(word.Glob)
			if err != nil {
				return nil, fmt.Errorf("has a bad wildcard: %w", err)
			}
		}
		terms = append(terms, t)
	}
	switch {
	case len(terms) == 0:
		return nil, errors.New(`is empty; write a command such as "go test *"`)
	case int(end) < len(text):
		return nil, errors.New("holds a comment; quote the # if it is part of the command")
	case w.line.Obstacle != "":
		return nil, fmt.Errorf("holds %s, but only literal words are matched; "+
			"use * in its place, or ~ for the home folder", w.line.Obstacle)
	case isAssignment(terms[0].text):
		return nil, errors.New("starts with an assignment, which is not part of a command; " +
			"leave it out, or write `env NAME=value command`")
	}
	return terms, nil
}

func isAssignment(text string) bool {
	name, _, found := strings.Cut(text, "=")
	return found && syntax.ValidName(name)
}

// Exact reports whether the pattern has no wildcard.
func (p *Pattern) Exact() bool {
	return !slices.ContainsFunc(p.terms, func(t term) bool { return !t.literal() })
}

// Allows matches strictly, word for word, as an allow rule must. It returns the
// words that the pattern spells out, as opposed to those that wildcards match.
func (p *Pattern) Allows(c *Command) (spelled []*Word, ok bool) {
	next, retryNext, retryWord, retrySpelled := 0, -1, 0, 0
	for i := 0; i < len(c.Words); {
		switch {
		case next < len(p.terms) && p.terms[next].anyWords:
			next++
			retryNext, retryWord, retrySpelled = next, i, len(spelled)
		case next < len(p.terms) && p.terms[next].allows(c.Words[i]):
			if p.terms[next].literal() {
				spelled = append(spelled, c.Words[i])
			}
			next++
			i++
		case retryNext >= 0:
			retryWord++
			next, i, spelled = retryNext, retryWord, spelled[:retrySpelled]
		default:
			return nil, false
		}
	}
	return spelled, !slices.ContainsFunc(p.terms[next:], func(t term) bool { return !t.anyWords })
}

func (t term) allows(word *Word) bool {
	if t.literal() {
		return t.text == word.Text && word.fixed()
	}
	// build/* does not mean build/../src.
	climbs := strings.Count("/"+word.Text+"/", "/../") > strings.Count("/"+t.text+"/", "/../")
	return !word.unknown && !climbs && t.matches(word.Text)
}

// Known reports whether every argument of the command is on the line.
func (c *Command) Known() bool {
	return !slices.ContainsFunc(c.Words, func(word *Word) bool { return word.unknown })
}
