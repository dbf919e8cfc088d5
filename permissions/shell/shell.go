// Package shell says what a bash command line would do: which commands it
// runs, which paths it names and what is dangerous about it. It runs nothing,
// reads no file and knows no rules.
package shell

import (
	"errors"
	"fmt"
)

// Limits on the work that one line may cause.
const (
	maxLength   = 128 << 10 // also the longest argument that Linux passes to bash -c
	maxDepth    = 32        // of wrappers and of scripts within scripts
	maxBrackets = 10_000    // the parser takes kilobytes of stack for each that is open
	maxWork     = 2 << 20   // bytes parsed and produced by expansion
)

var errTooComplex = errors.New("the command nests or expands too far to be checked; split it into simpler commands")

// Line is what is known of a command line before it runs.
type Line struct {
	Text string
	// Commands are all that it may run, in chains, substitutions, scripts and wrappers.
	Commands []*Command
	// Obstacle names what makes the line more than a chain of simple commands
	// of literal words, such as "a redirect". It is empty for a line that is no more.
	Obstacle string
	// Simple are the commands of a line with no Obstacle, but for the filters that end
	// a pipeline, read only their input and name no file, such as `| tail`.
	Simple []*Command
	// Stems are the texts to which the line only adds such filters, shortest first.
	Stems []string
	// Unclear says why Commands may be incomplete. It is empty if they are not.
	Unclear string
	// ReadOnly reports that the line is only well-known commands that change
	// nothing, of literal words, chained or on lines of their own.
	ReadOnly bool
	Concerns []Concern
	Paths    []Path
	// Guesses are lines that the commands which make it Unclear may well stand for.
	Guesses []string
	// DropsHistory is a git command in it that deletes from .git what may exist nowhere else.
	DropsHistory *Command
}

// Command is one program with its arguments.
type Command struct {
	// Words starts with the program as typed.
	Words []*Word
	// Wrapped is the command that a wrapper such as env, sudo or timeout starts.
	Wrapped *Command

	name     string // with no folder, in lower case
	sub      *Word  // the subcommand, for a program known to have them
	program  *program
	options  []option
	operands []*Word
	dirs     []string // where it may start
	stdin    input
	inBulk   bool // find or xargs supplies its arguments
	link
}

// Name returns the program's, with no folder and in lower case.
func (c *Command) Name() string { return c.name }

// Subcommand is empty unless the program is known to have them.
func (c *Command) Subcommand() string {
	if c.sub == nil {
		return ""
	}
	return c.sub.Text
}

// Concern is something about a line that a wildcard must not approve.
type Concern struct {
	// Text is a clause such as "a forced push overwrites the remote's history".
	Text string
	// Destructive is false for an option that runs a program or writes a file.
	Destructive bool
	// Word is the word that causes the concern, or nil if the line's shape does.
	Word *Word
	// Reach is how far a destructive command's harm goes.
	Reach
}

// Parse analyses a line that would start in dir. It fails only on a line too
// large to analyse; one that bash might not accept is Unclear.
func Parse(text, dir, home string) (*Line, error) {
	if len(text) > maxLength {
		return nil, fmt.Errorf("the command is longer than %d KiB; write the text to a file first", maxLength>>10)
	}
	w := walker{line: &Line{Text: text}, home: home, dirs: []string{dir}, visited: []string{dir}}
	w.guesses = map[string]string{"PWD": ".", "OLDPWD": "."}
	w.script(text)
	if w.tooComplex {
		return nil, errTooComplex
	}
	if len(w.simple) == 0 {
		w.obstacle("no command")
	}
	w.line.ReadOnly = !w.notSimple && w.line.onlyReads()
	if w.line.Obstacle == "" {
		w.line.setFiltersAside(w.simple)
	}
	return w.line, nil
}
