package tools

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"

	"agentrc/internal/text"
)

// maxSpill is how many bytes of one output are kept on disk.
const maxSpill = 50_000_000

// Output collects text of any length in flat memory. It is not safe for concurrent use.
type Output struct {
	limit int
	dir   string

	head, tail  []byte // up to limit bytes from the start; at least as many from the end
	size, lines int

	spill    *os.File
	spilled  int
	spillErr error
}

// NewOutput starts an output that the caller must Finish.
func (e *Env) NewOutput() *Output { return &Output{limit: e.OutputLimit, dir: e.OutputDir} }

// Cap returns text as the model should get it: whole if it is within
// OutputLimit, else its head and tail with a note of where the rest is kept.
func (e *Env) Cap(text string) string {
	if len(text) <= e.OutputLimit {
		return text
	}
	out := e.NewOutput()
	_, _ = out.Write([]byte(text))
	return out.Finish("")
}

// Mask applies mask to all the text of the result.
func (r *Result) Mask(mask func(string) string) {
	r.Text, r.Diff, r.Show = mask(r.Text), mask(r.Diff), mask(r.Show)
	for topic, pinned := range r.Pins {
		r.Pins[topic] = mask(pinned)
	}
	for i := range r.Todos {
		r.Todos[i].Content = mask(r.Todos[i].Content)
	}
}

// Write never fails: trouble with the file is told by Finish.
func (o *Output) Write(p []byte) (int, error) {
	o.size += len(p)
	o.lines += bytes.Count(p, []byte("\n"))
	fits := min(len(p), o.limit-len(o.head))
	o.head = append(o.head, p[:fits]...)
	if rest := p[fits:]; len(rest) > 0 {
		o.overflow()
		o.save(rest)
		if len(o.tail)/2 > o.limit {
			o.tail = append(o.tail[:0], o.tail[len(o.tail)-o.limit:]...)
		}
		o.tail = append(o.tail, rest[max(0, len(rest)-o.limit):]...)
	}
	return len(p), nil
}

// Finish returns valid text that ends with the line status, if there is one,
// and that is within OutputLimit, so Cap leaves it as it is.
func (o *Output) Finish(status string) string {
	whole := endWith(text.Valid(o.head), status)
	if o.size == len(o.head) && len(whole) <= o.limit {
		return whole
	}
	o.overflow()
	if o.spillErr == nil {
		o.spillErr = o.spill.Close()
	}
	room := max(0, o.limit-len(o.note(o.size, o.lines+1))-len(status)-len("\n\n\n"))
	head, tail := text.Head(o.head, room/2), text.Tail(o.tail, room/2)
	note := o.note(o.size-len(head)-len(tail), bytes.Count(head, []byte("\n"))+1)
	return endWith(endWith(text.Valid(head), note)+"\n"+text.Valid(tail), status)
}

// overflow starts the tail and the file, once.
func (o *Output) overflow() {
	if o.spill != nil || o.spillErr != nil {
		return
	}
	o.tail = bytes.Clone(o.head)
	o.spillErr = os.MkdirAll(o.dir, 0o700)
	if o.spillErr == nil {
		o.spill, o.spillErr = os.CreateTemp(o.dir, "output-*.txt")
	}
	o.save(o.head)
}

func (o *Output) save(p []byte) {
	if o.spillErr != nil || o.spilled == maxSpill {
		return
	}
	n, err := o.spill.Write(p[:min(len(p), maxSpill-o.spilled)])
	o.spilled += n
	if err != nil {
		o.spillErr = err
		_ = o.spill.Close()
		_ = os.Remove(o.spill.Name())
	}
}

func (o *Output) note(omitted, fromLine int) string {
	if o.spillErr != nil {
		return fmt.Sprintf("[%d bytes left out; they could not be saved: %v]", omitted, o.spillErr)
	}
	kept := "The whole output is"
	if o.spilled < o.size {
		kept = fmt.Sprintf("The first %d MB are", maxSpill/1_000_000)
	}
	const format = "[%d bytes left out. %s in %s for read_file; go on at offset %d]"
	return fmt.Sprintf(format, omitted, kept, o.spill.Name(), fromLine)
}

// cutNote matches what note writes, with the file's path if there is one.
var cutNote = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\[\d+ bytes left out(?:\. .*? in (/.*) for read_file; go on at offset \d+|; .*)\]$`)
})

// FindCut reports whether the middle of a result was left out. It returns the result with that said for a person,
// and the file that is said to hold it all. A program's output can say the same, so check the path before reading it.
func FindCut(result string) (shown, path string, isCut bool) {
	at := cutNote().FindStringSubmatchIndex(result)
	if at == nil {
		return result, "", false
	}
	if at[2] >= 0 {
		path = result[at[2]:at[3]]
	}
	return result[:at[0]] + "…" + result[at[1]:], path, true
}

// endWith puts line, if there is one, on a line of its own after text.
func endWith(text, line string) string {
	if line == "" || text == "" || strings.HasSuffix(text, "\n") {
		return text + line
	}
	return text + "\n" + line
}
