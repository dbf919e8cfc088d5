package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// maxBraceWords is how many words one word's braces are followed to.
const maxBraceWords = 256

// Word is one argument, after quote removal and brace and tilde expansion.
type Word struct {
	// Text holds each part that is not known as ${NAME}.
	Text string
	// Glob is the word as a pathglob pattern, if it has an unquoted wildcard.
	Glob string

	unknown    bool   // part of it is only known when the line runs
	unguarded  string // names the first part that may expand to nothing
	downloaded bool   // a substitution in it fetches from the network
	isValue    bool   // the option before it is known to take it
	origin     *Word
}

// Typed returns the word of the line itself that w came from: for a word of a
// script given to sh -c, that script.
func (w *Word) Typed() *Word {
	for w != nil && w.origin != nil {
		w = w.origin
	}
	return w
}

// fixed reports whether the program gets exactly Text.
func (w *Word) fixed() bool { return !w.unknown && w.Glob == "" }

// part returns a piece of the word, such as the value in --file=x.
func (w *Word) part(text string) *Word {
	return &Word{Text: text, unknown: w.unknown, downloaded: w.downloaded, origin: w}
}

func join(words []*Word) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.Text
	}
	return strings.Join(texts, " ")
}

// expand gives the words that one word of source stands for.
func (w *walker) expand(source *syntax.Word) []*Word {
	whole := w.word(source.Parts, unquoted)
	// SplitBraces takes quadratic time and memory over nested braces.
	split, tooMany := *source, unquotedBraces(source) > maxBraceWords
	if !tooMany && (!syntax.SplitBraces(&split) || !slices.ContainsFunc(split.Parts, isBraces)) {
		return []*Word{whole}
	}
	// Expanding a substitution would walk its commands once for each copy.
	whole.unknown = whole.unknown || tooMany
	var words []*Word
	if !whole.unknown {
		for each, err := range expand.BracesSeq(nil, &split) {
			whole.unknown = err != nil || len(words) == maxBraceWords || w.tooComplex
			if whole.unknown {
				break
			}
			// bash drops a word that comes out empty, unless it is quoted.
			if parts := joinLiterals(each.Parts); len(parts) > 0 {
				words = append(words, w.word(parts, unquoted))
			}
		}
	}
	if whole.unknown {
		w.obstacle("a large brace expansion")
		return []*Word{whole}
	}
	return words
}

func unquotedBraces(word *syntax.Word) int {
	count := 0
	for _, part := range word.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			count += strings.Count(literal.Value, "{")
		}
	}
	return count
}

func isBraces(part syntax.WordPart) bool {
	_, is := part.(*syntax.BraceExp)
	return is
}

// joinLiterals undoes the cuts that braces leave, so that ~{a,/b} is read as bash reads it.
func joinLiterals(parts []syntax.WordPart) []syntax.WordPart {
	var joined []syntax.WordPart
	var run strings.Builder
	flush := func() {
		if run.Len() > 0 {
			joined = append(joined, &syntax.Lit{Value: run.String()})
			run.Reset()
		}
	}
	for _, part := range parts {
		if literal, ok := part.(*syntax.Lit); ok {
			run.WriteString(literal.Value)
		} else {
			flush()
			joined = append(joined, part)
		}
	}
	flush()
	return joined
}

// quoting says how literal text is read.
type quoting int

const (
	unquoted quoting = iota
	doubleQuoted
	inPattern // as unquoted, and braces are wildcards
)

// escapes reports whether a backslash before char makes it literal, and is itself dropped.
func (q quoting) escapes(char byte) bool {
	return q != doubleQuoted || strings.IndexByte("$`\"\\", char) >= 0
}

// speller builds a word's text and its glob side by side.
type speller struct {
	*walker
	result     Word
	text, glob strings.Builder
	wild       bool
}

func (w *walker) word(parts []syntax.WordPart, how quoting) *Word {
	s := speller{walker: w, result: Word{origin: w.origin}}
	downloads := w.downloads
	if how != doubleQuoted {
		parts = s.tilde(parts)
	}
	s.parts(parts, how)
	word := s.result
	word.Text, word.downloaded = s.text.String(), w.downloads > downloads
	if s.wild {
		word.Glob = s.glob.String()
	}
	w.spend(len(word.Text) + 16)
	return &word
}

// tilde expands a leading ~ and returns the parts that remain.
func (s *speller) tilde(parts []syntax.WordPart) []syntax.WordPart {
	if len(parts) == 0 {
		return nil
	}
	first, ok := parts[0].(*syntax.Lit)
	if !ok || !strings.HasPrefix(first.Value, "~") {
		return parts
	}
	if strings.HasPrefix(first.Value, "~/") || first.Value == "~" && len(parts) == 1 {
		s.literal(s.home)
		return append([]syntax.WordPart{&syntax.Lit{Value: first.Value[1:]}}, parts[1:]...)
	}
	s.obstacle("a ~ that is not the home folder")
	s.result.unknown = true
	return parts
}

func (s *speller) parts(parts []syntax.WordPart, how quoting) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			s.source(part.Value, how)
		case *syntax.SglQuoted:
			s.singleQuoted(part)
		case *syntax.DblQuoted:
			s.parts(part.Parts, doubleQuoted)
		case *syntax.ParamExp:
			s.parameter(part)
		default:
			s.obstacle("a substitution")
			s.substitutions++
			s.nested(part)
			s.substitutions--
			s.result.unknown = true
			s.result.unguarded = cmp.Or(s.result.unguarded, "a substitution")
			s.literal("${_}")
		}
	}
}

// source adds text in which backslashes and wildcards are still as typed.
func (s *speller) source(text string, how quoting) {
	braces := how == inPattern && strings.Contains(text, ",")
	for i := 0; i < len(text); i++ {
		char := text[i]
		switch {
		case char == '\\' && i+1 < len(text) && how.escapes(text[i+1]):
			i++
			s.literal(text[i : i+1])
		case how == doubleQuoted || char == '\\' || !braces && (char == '{' || char == '}'):
			s.literal(text[i : i+1])
		default:
			endsClass := char == ']' && strings.Contains(s.glob.String(), "[")
			s.wild = s.wild || char == '*' || char == '?' || char == '{' || endsClass
			s.text.WriteByte(char)
			s.glob.WriteByte(char)
		}
	}
}

func (s *speller) literal(text string) {
	s.text.WriteString(text)
	for i := range len(text) {
		if strings.IndexByte(`*?[]{},\!^-`, text[i]) >= 0 {
			s.glob.WriteByte('\\')
		}
		s.glob.WriteByte(text[i])
	}
}

func (s *speller) singleQuoted(part *syntax.SglQuoted) {
	text := part.Value
	if part.Dollar {
		// Format and bash agree on these escapes, but not on every numeric one.
		if strings.Contains(strings.NewReplacer(`\\`, "", `\n`, "", `\t`, "", `\'`, "").Replace(text), `\`) {
			s.obstacle("an escape in $'...'")
		}
		text, _, _ = expand.Format(&expand.Config{}, text, nil) // fails only on % with arguments
		text, _, _ = strings.Cut(text, "\x00")
	}
	s.literal(text)
}

func (s *speller) parameter(part *syntax.ParamExp) {
	s.obstacle("a variable")
	s.nested(part)
	name, guard := "_", ""
	if part.Param != nil {
		name = part.Param.Value
	}
	if guarded(part.Exp) {
		guard = ":?"
	} else {
		s.result.unguarded = cmp.Or(s.result.unguarded, "$"+name)
	}
	whole := (part.Exp == nil || guard != "") && part.Repl == nil && part.Slice == nil && !part.Length && !part.Excl
	switch {
	case whole && name == "HOME":
		s.literal(s.home)
	case whole && name == "PWD" && len(s.dirs) == 1:
		s.literal(s.dirs[0])
	default:
		s.result.unknown = true
		s.literal("${" + name + guard + "}")
	}
}

// guarded reports whether an expansion can never be empty or the root: ${X:?} or ${X:-build}.
func guarded(exp *syntax.Expansion) bool {
	if exp == nil {
		return false
	}
	return exp.Op == syntax.ErrorUnsetOrNull ||
		exp.Op == syntax.DefaultUnsetOrNull && exp.Word != nil && strings.Trim(exp.Word.Lit(), "/.~*") != ""
}
