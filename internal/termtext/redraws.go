package termtext

import (
	"bytes"
	"io"
)

// Collapser keeps only the last drawing of a line that carriage returns draw again
// and again, as a progress bar does. CRLF stays as it is. The caller must Flush it.
type Collapser struct {
	Out io.Writer
	// line is the latest drawing, and returned says that a carriage return has followed it.
	line     []byte
	returned bool
	ready    []byte
}

func (c *Collapser) Write(p []byte) (int, error) {
	for _, char := range p {
		switch {
		case char == '\r':
			c.returned = true
		case char == '\n':
			c.endLine()
		case c.returned:
			c.line = append(c.line[:0], char)
			c.returned = false
		default:
			c.line = append(c.line, char)
		}
	}
	if len(c.line) > maxLine {
		return len(p), c.Flush()
	}
	return len(p), c.pass()
}

func (c *Collapser) endLine() {
	c.ready = append(c.ready, c.line...)
	if c.returned {
		c.ready = append(c.ready, '\r')
	}
	c.ready = append(c.ready, '\n')
	c.line, c.returned = c.line[:0], false
}

// Flush writes a last line that has not ended.
func (c *Collapser) Flush() error {
	c.ready = append(c.ready, c.line...)
	c.line = c.line[:0]
	return c.pass()
}

func (c *Collapser) pass() error {
	_, err := c.Out.Write(c.ready)
	c.ready = c.ready[:0]
	return err
}

// Plain gives a whole text as a Stripper and a Collapser would.
func Plain(text string) string {
	var plain bytes.Buffer
	collapser := Collapser{Out: &plain}
	_, _ = collapser.Write(Strip([]byte(text))) // a Buffer never fails
	_ = collapser.Flush()
	return plain.String()
}
