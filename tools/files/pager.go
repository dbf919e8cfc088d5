package files

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"agentrc/tools"
)

const (
	// markRoom is kept free for a line's number and for the mark on a clipped line.
	markRoom = 140
	// clippedLine is how much is shown of a line that is too long for any page.
	clippedLine = 2000
)

// pager shows part of a text without ever holding more of it than fits on a page.
type pager struct {
	text *bufio.Reader
	room int
	mask func(string) string
	// taken counts the bytes that text has read, ahead too.
	taken byteCount
	// spans are the parts of the text that have been shown.
	spans []tools.Span
}

type byteCount int

func (c *byteCount) Write(p []byte) (int, error) {
	*c += byteCount(len(p))
	return len(p), nil
}

func newPager(text io.Reader) *pager {
	p := &pager{}
	p.text = bufio.NewReaderSize(io.TeeReader(text, &p.taken), bufferSize)
	return p
}

// offset is where in the text the next line begins.
func (p *pager) offset() int { return int(p.taken) - p.text.Buffered() }

// spanFrom gives the span from an offset to the next line.
func (p *pager) spanFrom(from int) tools.Span {
	_, err := p.text.Peek(1)
	return tools.Span{From: from, To: p.offset(), Last: errors.Is(err, io.EOF)}
}

func (p *pager) addSpan(span tools.Span) {
	if last := len(p.spans) - 1; last >= 0 && p.spans[last].To == span.From {
		span.From, p.spans = p.spans[last].From, p.spans[:last]
	}
	p.spans = append(p.spans, span)
}

func (p *pager) page(args readArgs, count bool) (string, error) {
	first, limit, from := max(args.Offset, 1), args.Limit, max(args.Column-1, 0)
	skipped, err := p.skip(first - 1)
	if err != nil {
		return "", err
	}
	var page strings.Builder
	shown, consumed := 0, 0
	for limit == 0 || shown < limit {
		line, span, err := p.next(first+shown, from, limit == 1 || from > 0)
		from = 0
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return "", err
		}
		consumed++
		line = numbered(first+shown, line)
		if shown > 0 && page.Len()+len(line) > p.room {
			break
		}
		page.WriteString(line)
		p.addSpan(span)
		shown++
	}

	last := first + shown - 1
	_, err = p.text.Peek(1)
	switch {
	case shown == 0 && skipped == 0:
		p.addSpan(tools.Span{Last: true})
		return "[empty file]", nil
	case shown == 0:
		return "", fmt.Errorf("offset %d is past the end; the last line is %d", first, skipped)
	case consumed == shown && errors.Is(err, io.EOF):
		return page.String(), nil
	case !count:
		return fmt.Sprintf("%s[Lines %d-%d of a very large file. Go on with offset %d.]",
			&page, first, last, last+1), nil
	}
	rest, err := p.skip(math.MaxInt)
	return fmt.Sprintf("%s[Lines %d-%d of %d. Go on with offset %d.]",
		&page, first, last, skipped+consumed+rest, last+1), err
}

func numbered(number int, line string) string { return fmt.Sprintf("%d\t%s\n", number, line) }

// skip passes over up to n lines and says how many there were.
func (p *pager) skip(n int) (int, error) {
	skipped, inLine := 0, false
	for skipped < n {
		if _, err := p.text.Peek(1); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return 0, err
		}
		chunk, _ := p.text.Peek(p.text.Buffered())
		ends := bytes.Count(chunk, []byte("\n"))
		for ; ends > 0 && skipped+ends >= n; ends-- {
			chunk = chunk[:bytes.LastIndexByte(chunk, '\n')]
			if skipped+ends == n {
				_, err := p.text.Discard(len(chunk) + 1)
				return n, err
			}
		}
		skipped, inLine = skipped+ends, chunk[len(chunk)-1] != '\n'
		_, _ = p.text.Discard(len(chunk))
	}
	if inLine {
		skipped++
	}
	return skipped, nil
}
