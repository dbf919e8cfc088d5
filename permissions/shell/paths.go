package shell

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

// Access is what a command may do to a path.
type Access int

// The kinds of access.
const (
	Use        Access = iota // the program is not known to only read it
	Read                     // it is only read
	Append                   // text is added to its end
	Write                    // it is created, replaced or changed
	Remove                   // it is deleted, if it is not a folder with files
	RemoveTree               // it is deleted or moved away with all that it holds
)

// Changes reports whether the path is known to be changed.
func (a Access) Changes() bool { return a >= Append }

// Path is an argument or redirect that may name a file.
type Path struct {
	// Word's Text and Glob are relative to Dir, unless absolute. They are not
	// cleaned, since what .. means depends on links.
	Word   *Word
	Dir    string
	Access Access
	// Spares is set if the change leaves what a file holds, as that of touch or chmod does.
	Spares bool
}

// Destroys reports whether the path is known to lose what it holds.
func (p Path) Destroys() bool { return p.Access >= Write && !p.Spares }

// path records a word as a path, from every folder that the command may run in.
func (w *walker) path(word *Word, access Access) {
	if strings.HasPrefix(word.Text, "/dev/tcp/") || strings.HasPrefix(word.Text, "/dev/udp/") {
		w.destructive(word, "/dev/tcp and /dev/udp open a raw network connection", socketReach(word))
		return
	}
	if word.unknown || word.Text == "" || word.Text == "-" {
		return
	}
	for _, dir := range w.dirs {
		if w.spend(len(dir)) {
			w.line.Paths = append(w.line.Paths, Path{Word: word, Dir: dir, Access: access})
		}
	}
}

// argument records a word whose meaning is not known, with the paths that may
// be inside it, as in if=x, @x, HEAD:x and file:///x.
func (w *walker) argument(word *Word, access Access) {
	scheme, address, isURL := strings.Cut(word.Text, "://")
	if isURL && strings.HasSuffix(strings.ToLower(scheme), "file") {
		decoded, err := url.PathUnescape(strings.TrimPrefix(address, "localhost"))
		if err != nil {
			decoded = address
		}
		w.path(word.part(decoded), access)
	}
	if isURL && word.Glob == "" && !strings.Contains(word.Text, "..") {
		return
	}
	w.path(word, access)
	pieces := strings.FieldsFunc(word.Text, func(char rune) bool { return strings.ContainsRune("=@:,<", char) })
	if isURL || len(pieces) == 0 || pieces[0] != word.Text && strings.ContainsAny(pieces[0], " \t\n") {
		return
	}
	for _, piece := range pieces {
		// bash expands the ~ in of=~/x, and many programs the one in --file=~/x.
		if piece == "~" || strings.HasPrefix(piece, "~/") {
			w.path(word.part(w.home+piece[1:]), access)
		} else if piece != word.Text {
			w.path(word.part(piece), access)
		}
	}
}

// baseAccess is what the command may do to a path of which no more is known.
func (c *Command) baseAccess() Access {
	if c.program.role == reads || c.program.role == filters {
		return Read
	}
	return Use
}

func (w *walker) optionPaths(c *Command, options []option) {
	p := c.program
	extracts := p.role == archives && c.has("-x --extract")
	creates := p.role == archives && c.has("-c -r -u --create")
	for i, o := range options {
		switch {
		case o.value != nil && o.value.Glob != "":
			w.argument(o.value, c.baseAccess())
		case o.in(p.text) || o.in(p.shell) || p.role == interprets && o.in(p.runs):
			continue
		}
		switch {
		case o.value != nil && (o.in(p.writes) || extracts && o.in("-C --directory") || creates && o.in("-f --file")):
			w.argument(o.value, Write)
		case o.value != nil:
			w.argument(o.value, c.baseAccess())
		case p.role != prints && len(o.word.Text) > 2 && (i+1 == len(options) || options[i+1].word != o.word):
			// An option that is not in the table may hold its value, as -I/usr/include does.
			w.argument(o.word.part(o.word.Text[2:]), c.baseAccess())
			if start := strings.IndexAny(o.word.Text, "/.~"); start > 2 {
				w.argument(o.word.part(o.word.Text[start:]), c.baseAccess())
			}
		}
	}
}

func (w *walker) operandPaths(c *Command) {
	operands, access := c.operands, c.baseAccess()
	p := c.program
	switch p.role {
	case prints:
		operands = slices.DeleteFunc(slices.Clone(operands), func(word *Word) bool { return word.Glob == "" })
		access = Read
	case filters:
		if len(operands) > 0 && operands[0].Glob == "" && !c.has(p.noPattern) {
			operands = operands[1:]
		}
	case writes:
		access = Write
		if c.is("tee") && c.has("-a --append") {
			access = Append
		}
	case removes:
		access = Remove
		if c.has(recursive) {
			access = RemoveTree
		}
	case copies, moves:
		operands = w.destination(c)
		if p.role == moves {
			access = RemoveTree
		}
	case wraps, evaluates:
		operands = operands[:min(p.skip, len(operands))]
	case isShell:
		if c.has("-c") && len(operands) > 0 {
			operands = operands[1:]
		}
	}
	if c.has(c.program.inPlace) {
		access = Write
	}
	known := len(w.line.Paths)
	for _, word := range operands {
		if access == Use {
			w.argument(word, access)
		} else {
			w.path(word, access)
		}
	}
	for i := known; i < len(w.line.Paths); i++ {
		w.line.Paths[i].Spares = c.is("touch mkdir chmod chown chgrp")
	}
}

// destination records where cp, mv and their like write, and returns the sources.
func (w *walker) destination(c *Command) []*Word {
	sources, targets := c.operands, c.values("-t --target-directory")
	if last := len(sources) - 1; len(targets) == 0 && last > 0 {
		sources, targets = sources[:last], sources[last:]
	}
	for _, target := range targets {
		w.path(target, Write)
		for _, source := range sources {
			// The target may be a folder.
			if name := path.Base(source.Text); name != ".." && w.spend(len(target.Text)) {
				w.path(target.part(target.Text+"/"+name), Write)
			}
		}
	}
	return sources
}
