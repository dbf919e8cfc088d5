package search

import (
	"bufio"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"agentrc/internal/text"
	"agentrc/tools/files"
)

const (
	maxLine    = 128 << 20
	bufferSize = 64 << 10
	// Of a long line, excerptSize bytes are shown, starting excerptLead before the match.
	excerptSize = 300
	excerptLead = 100
)

// scan adds the matches in one file to the report, under name.
func (g *grep) scan(ctx context.Context, path, name string) error {
	file, err := files.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if g.buffer == nil {
		g.buffer = make([]byte, bufferSize)
	}
	format, _, err := files.SniffFile(file, g.buffer)
	if err != nil || format.Binary {
		return err
	}
	lines := bufio.NewScanner(format.Reader(file))
	lines.Buffer(g.buffer, maxLine)
	if g.FilesOnly || g.Count {
		g.tally(ctx, lines, name)
	} else {
		g.quote(ctx, lines, name)
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s could not be read to its end (%w); search it with a command", name, err)
	}
	return ctx.Err()
}

// tally reports a file's name, with the number of its matching lines if they are to be counted.
func (g *grep) tally(ctx context.Context, lines *bufio.Scanner, name string) {
	count := 0
	for ctx.Err() == nil && lines.Scan() {
		if !g.pattern.matches(lines.Bytes()) {
			continue
		}
		if !g.Count {
			g.found.add(name)
			return
		}
		count++
	}
	if count > 0 {
		g.found.add(fmt.Sprintf("%s:%d", name, count))
	}
}

// quote reports the matching lines as name:line:text, and those around them as name-line-text.
func (g *grep) quote(ctx context.Context, lines *bufio.Scanner, name string) {
	var before []string
	lastMatch, lastShown := 0, 0
	for number := 1; !g.found.cut && ctx.Err() == nil && lines.Scan(); number++ {
		line := lines.Bytes()
		switch {
		case g.pattern.matches(line):
			before = lastWithin(before, g.found.room/2)
			adjoins := lastShown > 0 && number-len(before) == lastShown+1
			if g.Context > 0 && g.found.entries > 0 && !adjoins {
				before = append([]string{"--"}, before...)
			}
			match := fmt.Sprintf("%s:%d:%s", name, number, excerpt(line, g.pattern.FindIndex(line)[0]))
			g.found.add(strings.Join(append(before, match), "\n"))
			before, lastMatch, lastShown = nil, number, number
		case lastMatch > 0 && number <= lastMatch+g.Context:
			g.found.extend(contextLine(name, number, line))
			lastShown = number
		case g.Context > 0:
			before = append(before, contextLine(name, number, line))
			before = before[max(0, len(before)-g.Context):]
		}
	}
}

func contextLine(name string, number int, line []byte) string {
	return fmt.Sprintf("%s-%d-%s", name, number, excerpt(line, 0))
}

// lastWithin keeps the last lines that fit in room, so that context cannot crowd out its match.
func lastWithin(lines []string, room int) []string {
	for i, line := range slices.Backward(lines) {
		room -= len(line) + 1
		if room < 0 {
			return lines[i+1:]
		}
	}
	return lines
}

// excerpt shows a line or, of a long one, the part around column.
func excerpt(line []byte, column int) string {
	before := ""
	if len(line) > excerptSize && column >= excerptSize-excerptLead {
		before, line = "…", line[column-excerptLead:]
		for i := 1; i < utf8.UTFMax && !utf8.RuneStart(line[0]); i++ {
			line = line[1:]
		}
	}
	if len(line) > excerptSize {
		return before + text.Clip(line[:min(len(line), excerptSize+utf8.UTFMax)], excerptSize) + "…"
	}
	return before + text.Valid(line)
}
