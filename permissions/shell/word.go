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
	guess      string // if unknown, Text with a guess for each such part, which is mostly that it is empty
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

// wordBuilder builds a word's text and its glob side by side.
type wordBuilder struct {
	*walker
	result     Word
	text, glob strings.Builder
	guess      strings.Builder
	wild       bool
}

func (w *walker) word(parts []syntax.WordPart, how quoting) *Word {
	b := wordBuilder{walker: w, result: Word{origin: w.origin}}
	downloads := w.downloads
	if how != doubleQuoted {
		parts = b.tilde(parts)
	}
	b.parts(parts, how)
	word := b.result
	word.Text, word.downloaded = b.text.String(), w.downloads > downloads
	word.guess = b.guess.String()
	if b.wild {
		word.Glob = b.glob.String()
	}
	w.spend(max(len(word.Text), len(word.guess)) + 16)
	return &word
}

// tilde expands a leading ~ and returns the parts that remain.
func (b *wordBuilder) tilde(parts []syntax.WordPart) []syntax.WordPart {
	if len(parts) == 0 {
		return nil
	}
	first, ok := parts[0].(*syntax.Lit)
	if !ok || !strings.HasPrefix(first.Value, "~") {
		return parts
	}
	if strings.HasPrefix(first.Value, "~/") || first.Value == "~" && len(parts) == 1 {
		b.literal(b.home)
		return append([]syntax.WordPart{&syntax.Lit{Value: first.Value[1:]}}, parts[1:]...)
	}
	b.obstacle("a ~ that is not the home folder")
	b.result.unknown = true
	return parts
}

func (b *wordBuilder) parts(parts []syntax.WordPart, how quoting) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.source(part.Value, how)
		case *syntax.SglQuoted:
			b.singleQuoted(part)
		case *syntax.DblQuoted:
			b.parts(part.Parts, doubleQuoted)
		case *syntax.ParamExp:
			b.parameter(part)
		default:
			b.obstacle("a substitution")
			known := len(b.line.Commands)
			b.substitutions++
			b.nested(part)
			b.substitutions--
			b.result.unguarded = cmp.Or(b.result.unguarded, "a substitution")
			b.unknownPart("${_}", guessOutput(b.line.Commands[known:]))
		}
	}
}

// source adds text in which backslashes and wildcards are still as typed.
func (b *wordBuilder) source(text string, how quoting) {
	braces := how == inPattern && strings.Contains(text, ",")
	for i := 0; i < len(text); i++ {
		char := text[i]
		switch {
		case char == '\\' && i+1 < len(text) && how.escapes(text[i+1]):
			i++
			b.literal(text[i : i+1])
		case how == doubleQuoted || char == '\\' || !braces && (char == '{' || char == '}'):
			b.literal(text[i : i+1])
		default:
			endsClass := char == ']' && strings.Contains(b.glob.String(), "[")
			b.wild = b.wild || char == '*' || char == '?' || char == '{' || endsClass
			b.text.WriteByte(char)
			b.glob.WriteByte(char)
			b.guess.WriteByte(char)
		}
	}
}

func (b *wordBuilder) literal(text string) { b.add(text, text) }

func (b *wordBuilder) unknownPart(text, guess string) {
	b.result.unknown = true
	if b.spend(len(guess)) {
		b.add(text, guess)
	}
}

func (b *wordBuilder) add(text, guess string) {
	b.guess.WriteString(guess)
	b.text.WriteString(text)
	for i := range len(text) {
		if strings.IndexByte(`*?[]{},\!^-`, text[i]) >= 0 {
			b.glob.WriteByte('\\')
		}
		b.glob.WriteByte(text[i])
	}
}

func (b *wordBuilder) singleQuoted(part *syntax.SglQuoted) {
	text := part.Value
	if part.Dollar {
		// Format and bash agree on these escapes, but not on every numeric one.
		if strings.Contains(strings.NewReplacer(`\\`, "", `\n`, "", `\t`, "", `\'`, "").Replace(text), `\`) {
			b.obstacle("an escape in $'...'")
		}
		text, _, _ = expand.Format(&expand.Config{}, text, nil) // fails only on % with arguments
		text, _, _ = strings.Cut(text, "\x00")
	}
	b.literal(text)
}

func (b *wordBuilder) parameter(part *syntax.ParamExp) {
	b.obstacle("a variable")
	b.nested(part)
	name, guard := "_", ""
	if part.Param != nil {
		name = part.Param.Value
	}
	if guarded(part.Exp) {
		guard = ":?"
	} else {
		b.result.unguarded = cmp.Or(b.result.unguarded, "$"+name)
	}
	whole := (part.Exp == nil || guard != "") && part.Repl == nil && part.Slice == nil && !part.Length && !part.Excl
	switch {
	case whole && name == "HOME":
		b.literal(b.home)
	case whole && name == "PWD" && len(b.dirs) == 1:
		b.literal(b.dirs[0])
	default:
		b.unknownPart("${"+name+guard+"}", b.guessVariable(name, part.Exp))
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
