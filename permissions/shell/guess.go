package shell

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A guess is what a part of a word is likely to hold, or would be worst to. It is only ever a further
// ground for asking about a line that the sandbox and undo already contain.

// someName is the guess at what is surely not empty, and names nothing that matters.
const someName = "/tmp/unknown"

// maxGuesses bounds Line.Guesses.
const maxGuesses = 64

// guessed is the word's text with a guess for each part that is not known.
func (w *Word) guessed() string {
	if w.unknown {
		return w.guess
	}
	return w.Text
}

func (w *walker) guessVariable(name string, exp *syntax.Expansion) string {
	guess := w.guesses[name]
	switch {
	case exp == nil:
		return guess
	case exp.Op == syntax.ErrorUnsetOrNull:
		return cmp.Or(guess, someName)
	case exp.Word != nil && (exp.Op == syntax.DefaultUnsetOrNull || exp.Op == syntax.DefaultUnset):
		return cmp.Or(guess, exp.Word.Lit())
	}
	return guess
}

func (w *walker) guessLoopVariable(cmd syntax.Command) {
	loop, isLoop := cmd.(*syntax.ForClause)
	if !isLoop {
		return
	}
	if over, is := loop.Loop.(*syntax.WordIter); is && len(over.Items) > 0 {
		w.guesses[over.Name.Value] = over.Items[0].Lit()
	}
}

// guessOutput guesses what the last of some commands prints.
func guessOutput(commands []*Command) string {
	if len(commands) == 0 {
		return ""
	}
	c := commands[len(commands)-1]
	switch {
	case c.is("mktemp"):
		return someName
	case c.is("pwd"), c.title() == "git rev-parse" && c.has("--show-toplevel"):
		return "."
	case c.title() == "git rev-parse" && c.has("--git-dir --git-common-dir --absolute-git-dir"):
		return ".git"
	case c.is("ls") && len(c.operands) == 0:
		return "*"
	case c.is("echo realpath readlink which") && len(c.operands) > 0:
		return c.operands[0].guessed()
	case c.is("find"):
		if trees := c.foundWhole(); len(trees) > 0 {
			return trees[0]
		}
	}
	return ""
}

// guessCommand takes a variable that the line has not set for the program of its name, as $GIT for git.
func (w *walker) guessCommand(words []*Word) {
	texts := []string{cmp.Or(words[0].guessed(), strings.ToLower(strings.Trim(words[0].Text, "${}")))}
	for _, word := range words[1:] {
		if word.Glob != "" && !word.unknown {
			texts = append(texts, word.Glob)
		} else {
			texts = append(texts, Quote(word.guessed()))
		}
	}
	w.addGuess(strings.Join(texts, " "))
}

func (w *walker) guessScript(words []*Word) {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.guessed()
	}
	w.addGuess(strings.Join(texts, " "))
}

func (w *walker) addGuess(line string) {
	if strings.TrimSpace(line) != "" && len(w.line.Guesses) < maxGuesses && w.spend(len(line)) {
		w.line.Guesses = append(w.line.Guesses, line)
	}
}
