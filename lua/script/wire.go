package script

import (
	"bufio"
	"encoding/binary"
	"io"
	"strings"
	"sync"
)

// job is what the child is to do.
type job struct {
	Code  string
	Tools []string
	// Barred names the tools that exist, but not for a script.
	Barred []string
	Limits limits
}

type kind uint8

const (
	// To the child: the job as JSON in body, and then the calls' results.
	kindJob kind = iota
	kindResult
	kindFailure
	// To the parent: calls, output as it is printed, and the end with its error, if any.
	kindCall
	kindOutput
	kindEnd
)

type message struct {
	kind kind
	// id pairs a result with its call.
	id uint32
	// name is the tool of a call, whose body is the arguments.
	name, body string
}

// header goes before a message's two texts. They are sent as they are, since
// quoting a large result would take several times its size of the child's memory.
type header struct {
	Kind           kind
	ID, Name, Body uint32
}

// link is one end of the pipes between parent and child. Any goroutine may send, and one may receive.
type link struct {
	in  *bufio.Reader
	mu  sync.Mutex
	out *bufio.Writer
}

func newLink(in io.Reader, out io.Writer) *link {
	return &link{in: bufio.NewReader(in), out: bufio.NewWriter(out)}
}

// send reports no error: if the other end is gone, receive will tell.
func (l *link) send(m message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = binary.Write(l.out, binary.LittleEndian, header{m.kind, m.id, uint32(len(m.name)), uint32(len(m.body))})
	_, _ = l.out.WriteString(m.name)
	_, _ = l.out.WriteString(m.body)
	_ = l.out.Flush()
}

func (l *link) receive() (message, error) {
	var h header
	if err := binary.Read(l.in, binary.LittleEndian, &h); err != nil {
		return message{}, err
	}
	var texts strings.Builder
	size := int(h.Name) + int(h.Body)
	texts.Grow(size)
	if _, err := io.CopyN(&texts, l.in, int64(size)); err != nil {
		return message{}, err
	}
	return message{h.Kind, h.ID, texts.String()[:h.Name], texts.String()[h.Name:]}, nil
}
