package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// writer makes up words, prose and code. A few words are common and most are rare, as in real text.
type writer struct {
	random *rand.Rand
	words  []string
	rank   *rand.Zipf
}

func newWriter(random *rand.Rand) *writer {
	w := &writer{random: random, words: make([]string, 5000)}
	for i := range w.words {
		for range 2 + random.IntN(3) {
			w.words[i] += w.pick("b", "c", "d", "f", "g", "h", "l", "m", "n", "p", "r", "s", "t", "v", "w", "st", "tr") + w.pick("a", "e", "i", "o", "u")
		}
	}
	w.rank = rand.NewZipf(random, 1.1, 4, uint64(len(w.words)-1))
	return w
}

func (w *writer) pick(choices ...string) string { return choices[w.random.IntN(len(choices))] }

func (w *writer) word() string { return w.words[w.rank.Uint64()] }

// around gives sizes with that mean, of which most are small and a few are large.
func (w *writer) around(mean int) int { return 1 + int(w.random.ExpFloat64()*float64(mean)) }

// fill replaces each _ with a word and each ^ with a capitalised one.
func (w *writer) fill(form string) string {
	var text strings.Builder
	for _, c := range []byte(form) {
		switch c {
		case '_':
			text.WriteString(w.word())
		case '^':
			word := w.word()
			text.WriteByte(word[0] - 'a' + 'A')
			text.WriteString(word[1:])
		default:
			text.WriteByte(c)
		}
	}
	return text.String()
}

// repeat joins what piece gives until there are size bytes.
func repeat(size int, piece func() string) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(piece())
	}
	return text.String()
}

func (w *writer) sentence() string {
	return w.fill("^" + strings.Repeat(" _", 4+w.random.IntN(12)) + ". ")
}

func (w *writer) prose(size int) string { return strings.TrimSpace(repeat(size, w.sentence)) }

// source is a file of the language that has this extension.
func (w *writer) source(extension string, size int) string {
	head, body, tail := "// ^ _ the _ of a _.\nfunc ^^(_ string, _ *^) error {\n", []string{
		"\t_ := _.^(_, \"_ _\")\n", "\tif err := _^(_); err != nil {\n\t\treturn fmt.Errorf(\"_ _: %w\", err)\n\t}\n",
		"\tfor i := range _ {\n\t\t_[i] = _(i)\n\t}\n", "\t// ^ _ _ — _ _.\n",
	}, "\treturn nil\n}\n\n"
	switch extension {
	case ".md":
		return w.markdown(size)
	case ".ts":
		head, body, tail = "export function _^(_: ^, _ = 0) {\n", []string{"  const _ = await _._({ _, _: '_' });\n", "  if (!_) throw new Error(`_ ${_}`);\n"}, "}\n\n"
	case ".py":
		head, body, tail = "def _^(_, _=None):\n", []string{"    _ = _._(_, '_ _')\n", "    if _ is None:\n        raise ^Error(_)\n"}, "    return _\n\n\n"
	}
	return repeat(size, func() string {
		return w.fill(head + repeat(w.around(120), func() string { return w.pick(body...) }) + tail)
	})
}

func (w *writer) code(size int) string { return w.source(".go", size) }

// markdown is a model's long answer.
func (w *writer) markdown(size int) string {
	return repeat(size, func() string {
		switch kind := w.random.IntN(10); {
		case kind < 1:
			return w.fill("## ^ _ _\n\n| ^ | ^ |\n|---|---|\n"+strings.Repeat("| `_` | _ _ _ |\n", 4)) + "\n"
		case kind < 3:
			return "```go\n" + w.code(w.around(400)) + "```\n\n"
		case kind < 5:
			return w.fill(strings.Repeat("- **^**: _ `_._` _ _\n", 4)) + "\n"
		default:
			return w.prose(w.around(300)) + "\n\n"
		}
	})
}

// log is a build's output.
func (w *writer) log(size int) string {
	return repeat(size, func() string {
		return fmt.Sprintf("%s  %s\t%.3fs\n", w.pick("ok", "ok", "\x1b[32mPASS\x1b[0m", "=== RUN"), w.fill("example.com/_/_/Test^^"), w.random.Float64())
	})
}
