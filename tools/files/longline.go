package files

import (
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"agentrc/internal/text"
	"agentrc/tools"
)

// secretMargin is how far around a cut a secret is looked for.
const secretMargin = 4096

// next returns a line without its end, from a byte on. One that could never fit is
// clipped: to a page if it was asked for alone, else so as to leave room for its neighbours.
func (p *pager) next(number, from int, alone bool) (string, tools.Span, error) {
	lineStart := p.offset()
	fits := max(0, p.room-markRoom)
	skipped := max(0, from-secretMargin)
	window, size, err := p.window(skipped, from+fits+secretMargin)
	if err != nil {
		return "", tools.Span{}, err
	}
	if from > 0 && from >= size {
		return "", tools.Span{}, fmt.Errorf("column %d is past the end; line %d has %d bytes", from+1, number, size)
	}
	start := p.safeCut(window, from-skipped)
	rest, windowStart := window[start:], lineStart+skipped
	if skipped+len(window) == size && len(text.Valid(rest)) <= fits {
		return text.Valid(rest), p.spanFrom(windowStart + start), nil
	}
	if !alone {
		fits = min(fits, clippedLine)
	}
	length := min(fits, len(rest)-1)
	for length > 0 && len(text.Valid(rest[:length])) > fits {
		length = length * 3 / 4
	}
	end := max(start, p.safeCut(window, start+length))
	clipped := fmt.Sprintf("%s[… cut: the line has %d bytes; go on with offset %d, column %d]",
		text.Valid(window[start:end]), size, number, skipped+end+1)
	return clipped, tools.Span{From: windowStart + start, To: windowStart + end}, nil
}

// window reads a line, and returns its size and those of its bytes that lie from start to end.
func (p *pager) window(start, end int) (window []byte, size int, err error) {
	for more := true; more; {
		var part []byte
		part, more, err = p.text.ReadLine()
		if err != nil && (size == 0 || !errors.Is(err, io.EOF)) {
			return nil, 0, err
		}
		within := func(offset int) int { return min(max(offset-size, 0), len(part)) }
		window = append(window, part[within(start):within(end)]...)
		size += len(part)
	}
	return window, size, nil
}

// safeCut moves a cut back out of a character, and out of a secret, whose halves would not be masked.
func (p *pager) safeCut(text []byte, at int) int {
	if at <= 0 {
		return 0
	}
	start := max(0, at-secretMargin)
	around := string(text[start:min(len(text), at+secretMargin)])
	masked := p.mask(around)
	for masked != around && at > start && p.mask(around[:at-start])+p.mask(around[at-start:]) != masked {
		at--
	}
	for stop := max(0, at-utf8.UTFMax+1); at > stop && !utf8.RuneStart(text[at]); {
		at--
	}
	return at
}
