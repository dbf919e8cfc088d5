package files

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// sniffSize is how much of a file's start tells text from binary.
const sniffSize = 8000

const (
	bomUTF8    = "\xef\xbb\xbf"
	bomUTF16LE = "\xff\xfe"
	bomUTF16BE = "\xfe\xff"
)

// Format is how a file stores its text.
type Format struct {
	// BOM is the byte order mark that the file starts with, if any.
	BOM string
	// Binary is set if the file holds a NUL character near its start.
	Binary bool
	// Text is UTF-16 or, for every other file, encoding.Nop: decoding those
	// would destroy the bytes that are not UTF-8.
	Text encoding.Encoding
}

// Sniff tells a file's format from its start.
func Sniff(head []byte) Format {
	head = head[:min(len(head), sniffSize)]
	format := Format{Text: encoding.Nop}
	switch {
	case bytes.HasPrefix(head, []byte(bomUTF8)):
		format.BOM = bomUTF8
	case bytes.HasPrefix(head, []byte(bomUTF16LE)):
		format = Format{BOM: bomUTF16LE, Text: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)}
		head, _ = format.Text.NewDecoder().Bytes(head)
	case bytes.HasPrefix(head, []byte(bomUTF16BE)):
		format = Format{BOM: bomUTF16BE, Text: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}
		head, _ = format.Text.NewDecoder().Bytes(head)
	}
	format.Binary = bytes.IndexByte(head, 0) >= 0
	return format
}

// SniffFile tells the format of an open file, and returns the start that it
// read, which is kept in buffer if that is large enough.
func SniffFile(file io.ReaderAt, buffer []byte) (Format, []byte, error) {
	head := slices.Grow(buffer[:0], sniffSize)[:sniffSize]
	n, err := file.ReadAt(head, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return Sniff(head[:n]), head[:n], err
}

// Reader streams the text of a file in this format.
func (f Format) Reader(file io.ReaderAt) io.Reader {
	body := io.NewSectionReader(file, int64(len(f.BOM)), math.MaxInt64)
	if f.Text == encoding.Nop {
		return body
	}
	return transform.NewReader(body, f.Text.NewDecoder())
}

// decode fails unless encode would give back the same bytes.
func (f Format) decode(raw []byte) (string, error) {
	if f.Text == encoding.Nop {
		return string(raw[len(f.BOM):]), nil
	}
	text, err := f.Text.NewDecoder().Bytes(raw[len(f.BOM):])
	if err != nil || !bytes.Equal(f.encode(string(text)), raw) {
		return "", errors.New("it is not valid UTF-16, so a change would damage it; repair it with iconv first")
	}
	return string(text), nil
}

func (f Format) encode(text string) []byte {
	raw := append(make([]byte, 0, len(f.BOM)+len(text)), f.BOM...)
	if f.Text == encoding.Nop {
		return append(raw, text...)
	}
	// This cannot fail: UTF-16 has every character.
	raw, _, _ = transform.Append(f.Text.NewEncoder(), raw, []byte(text))
	return raw
}

func (f Format) isUTF16() bool { return f.Text != encoding.Nop }

// text is decode for content that need not be written back.
func (f Format) text(raw []byte) []byte {
	if !f.isUTF16() {
		return raw[len(f.BOM):]
	}
	text, _ := f.Text.NewDecoder().Bytes(raw[len(f.BOM):])
	return text
}

// withoutExtraBOM leaves the whole text of a file at most one byte order mark, and none if encode adds one.
func (f Format) withoutExtraBOM(text string) string {
	bare := strings.TrimLeft(text, bomUTF8)
	if f.BOM == "" && bare != text {
		return bomUTF8 + bare
	}
	return bare
}

// utf8Check is a writer that notes whether it is given anything but UTF-8.
type utf8Check struct {
	invalid bool
	// pending is the start of a character whose end is yet to come.
	pending []byte
}

func (c *utf8Check) Write(p []byte) (int, error) {
	c.pending = append(c.pending, p...)
	text := c.pending
	end := len(text)
	for i := max(0, end-utf8.UTFMax+1); i < end; i++ {
		if !utf8.FullRune(text[i:]) {
			end = i
		}
	}
	c.invalid = c.invalid || !utf8.Valid(text[:end])
	c.pending = append(c.pending[:0], text[end:]...)
	return len(p), nil
}

func (c *utf8Check) failed(ended bool) bool { return c.invalid || ended && len(c.pending) > 0 }
