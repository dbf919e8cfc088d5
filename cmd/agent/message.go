package main

import (
	"errors"
	"os"
	"strings"
	"unicode"
)

// takeMessage sorts the arguments that are no flags into a first message, or a subcommand with its own.
func (in *invocation) takeMessage() error {
	in.words = in.flags.Args()
	switch {
	case len(in.words) == 0 || !isMessage(in.words[0]):
		return nil
	case len(in.words) > 1 || in.flags.Changed("print"):
		return errors.New(`give one message, in quotes: agent "fix the tests"`)
	case in.acp:
		return errors.New("--acp does not go with a message; it only serves an editor")
	}
	in.prompt, in.words = in.words[0], nil
	return nil
}

// isMessage reports whether an argument can be neither a subcommand, however mistyped, nor a path:
// it is several words, a /command, or in a script that needs no spaces.
func isMessage(arg string) bool {
	if _, err := os.Lstat(arg); err == nil {
		return false
	}
	isWordy := func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Lo, r) }
	arg = strings.TrimSpace(arg)
	return strings.ContainsFunc(arg, isWordy) || strings.LastIndexByte(arg, '/') == 0
}
