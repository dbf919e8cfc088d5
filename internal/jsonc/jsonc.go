// Package jsonc parses JSON that people write, with comments and trailing commas.
package jsonc

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"agentrc/internal/text"
)

// Document is a parsed file. Root keeps its comments and layout.
type Document struct {
	Root hujson.Value
	// Newline is how its lines end.
	Newline string

	name string
	// breaks holds the offset of each line's end.
	breaks []int
}

// SyntaxError says where a file stops being JSON.
type SyntaxError struct {
	Name         string
	Line, Column int
	Problem      string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("%s is not valid JSON: line %d, column %d: %s", e.Name, e.Line, e.Column, e.Problem)
}

// Parse reads UTF-8 that has no byte order mark. name is how messages call the file.
// One with no value holds an empty object.
func Parse(name string, content []byte, maxValues int) (*Document, error) {
	if err := text.CheckJSON(content, maxValues); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	d := &Document{Newline: "\n", name: name}
	if bytes.Contains(content, []byte("\r\n")) {
		d.Newline = "\r\n"
	}
	for offset, char := range content {
		if char == '\n' {
			d.breaks = append(d.breaks, offset)
		}
	}
	if len(bytes.TrimSpace(content)) == 0 {
		content = nil
	} else if !bytes.HasSuffix(content, []byte("\n")) {
		// The parser wants a line comment ended, even the file's last.
		content = slices.Concat(content, []byte(d.Newline))
	}
	var err, emptyErr error
	d.Root, err = hujson.Parse(content)
	if err == nil {
		return d, nil
	}
	// A file with only comments parses once it is given a value.
	withObject := slices.Concat(content, []byte("{"+d.Newline+"}"+d.Newline))
	d.Root, emptyErr = hujson.Parse(withObject)
	if emptyErr == nil {
		return d, nil
	}
	syntax := &SyntaxError{Name: name}
	if _, scanErr := fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &syntax.Line, &syntax.Column); scanErr != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	syntax.Line, syntax.Problem = min(syntax.Line, len(d.breaks)+1), strings.SplitN(err.Error(), ": ", 3)[2]
	return nil, syntax
}

// At gives a value's name:line.
func (d *Document) At(value hujson.Value) string {
	before, _ := slices.BinarySearch(d.breaks, value.StartOffset)
	return fmt.Sprintf("%s:%d", d.name, before+1)
}

// Key is a member's name.
func Key(member hujson.ObjectMember) string { return member.Name.Value.(hujson.Literal).String() }

// Plain gives a value as standard JSON.
func Plain(value hujson.Value) []byte {
	value = value.Clone()
	value.Minimize()
	return value.Pack()
}
