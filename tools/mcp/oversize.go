package mcp

import (
	"bytes"
	"io"

	"agentrc/internal/text"
)

// maxUnasked bounds a request or a notification from a server. The library would decode all of it.
const maxUnasked = 1 << 20

// maxHead is how much of a message is searched for its kind.
const maxHead = 256

// messageKind finds the first key that tells whether a message is an answer.
var messageKind = text.LazyRegexp(`"(?:(method|params)|result|error)"\s*:`)

// bounded reads messages, one a line, and cuts off a request or notification that is too long.
// What is left of that is not JSON, so the library passes over it.
type bounded struct {
	io.Reader
	// head is the start of the present line, and size how much of that line has come.
	head []byte
	size int
}

func (b *bounded) Read(buffer []byte) (kept int, err error) {
	for kept == 0 && err == nil {
		var n int
		n, err = b.Reader.Read(buffer)
		for piece := range bytes.Lines(buffer[:n]) {
			kept += copy(buffer[kept:], b.keep(piece))
		}
	}
	return kept, err
}

// keep takes a piece of one line, and returns what is passed on.
func (b *bounded) keep(piece []byte) []byte {
	body, ends := bytes.CutSuffix(piece, []byte("\n"))
	b.head = append(b.head, body[:min(len(body), maxHead-len(b.head))]...)
	b.size += len(body)
	if b.size > maxUnasked && isUnasked(b.head) {
		piece = piece[len(body):]
	}
	if ends {
		b.head, b.size = b.head[:0], 0
	}
	return piece
}

func isUnasked(head []byte) bool {
	kind := messageKind().FindSubmatch(head)
	return kind != nil && kind[1] != nil
}
