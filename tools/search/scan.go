package search

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"regexp"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"agentrc/tools/files"
)

const (
	// A line longer than windowSize is searched in windows that share overlap
	// bytes, so there a match that is longer than overlap can be missed.
	windowSize = 256 << 10
	overlap    = 16 << 10
	maxWorkers = 8
	// firstRead holds most source files whole, and little of a binary one.
	firstRead = 16 << 10
)

// scanAll searches, in Go, the files of a batch that have these indexes, and counts the unreadable ones.
func (g *grep) scanAll(ctx context.Context, batch []candidate, indexes []int, found *hits) int {
	dir, err := os.Open(g.dir)
	if err != nil {
		return len(indexes)
	}
	defer dir.Close()
	var next, unreadable atomic.Int64
	var workers sync.WaitGroup
	for worker := range min(len(indexes), runtime.GOMAXPROCS(0), maxWorkers) {
		if g.buffers[worker] == nil {
			g.buffers[worker] = make([]byte, windowSize)
		}
		workers.Go(func() {
			scan := scanner{pattern: g.pattern, found: found, dir: int(dir.Fd()), buffer: g.buffers[worker]}
			for i := int(next.Add(1)) - 1; i < len(indexes) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				if found.enoughBefore(indexes[i]) {
					return
				}
				if scan.search(ctx, indexes[i], batch[indexes[i]].name) != nil {
					unreadable.Add(1)
				}
			}
		})
	}
	workers.Wait()
	return int(unreadable.Load())
}

// scanner searches one file after another in the same buffers.
type scanner struct {
	pattern       *pattern
	found         *hits
	dir           int
	buffer, lower []byte
	edged         map[string]*regexp.Regexp

	file, line, matches int
	// Within a line that is longer than the buffer: how much has gone by, and whether it matched.
	column  int
	matched bool
}

// descriptor is an open file. An os.File would cost a third more system calls, which are most of a search.
type descriptor int

func (d descriptor) ReadAt(buffer []byte, offset int64) (total int, err error) {
	for total < len(buffer) {
		switch n, err := unix.Pread(int(d), buffer[total:], offset+int64(total)); {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return total, err
		case n == 0:
			return total, io.EOF
		default:
			total += n
		}
	}
	return total, nil
}

func (s *scanner) search(ctx context.Context, index int, name string) error {
	// O_NONBLOCK: a pipe may have taken the file's place.
	fd, err := unix.Openat(s.dir, name, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	filled, err := descriptor(fd).ReadAt(s.buffer[:firstRead], 0)
	format := files.Sniff(s.buffer[:filled])
	if format.Binary {
		return nil
	}
	var rest io.Reader = io.NewSectionReader(descriptor(fd), int64(filled), math.MaxInt64)
	if format.BOM != "" {
		rest = format.Reader(descriptor(fd))
		filled, err = 0, nil
	}
	s.file, s.line, s.matches, s.column, s.matched = index, 1, 0, 0, false
	for {
		if err == nil {
			var more int
			more, err = io.ReadFull(rest, s.buffer[filled:])
			filled += more
		}
		last := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !last {
			return err
		}
		left := s.consume(s.buffer[:filled], last)
		if last || s.matches >= s.found.wanted || ctx.Err() != nil {
			return nil
		}
		filled = copy(s.buffer, left)
	}
}

// consume searches a chunk, and returns the end of it that must be seen again.
func (s *scanner) consume(chunk []byte, last bool) []byte {
	if !last && bytes.IndexByte(chunk, '\n') < 0 {
		s.window(chunk, false)
		s.column += len(chunk) - overlap
		return chunk[len(chunk)-overlap:]
	}
	if s.column > 0 {
		var end []byte
		end, chunk, _ = bytes.Cut(chunk, []byte("\n"))
		s.window(bytes.TrimSuffix(end, []byte("\r")), true)
		s.line, s.column, s.matched = s.line+1, 0, false
	}
	whole := len(chunk)
	if !last {
		whole = bytes.LastIndexByte(chunk, '\n') + 1
	}
	s.lines(chunk[:whole], last)
	return chunk[whole:]
}

// lines jumps from clue to clue, and counts lines only if a number will be needed.
func (s *scanner) lines(chunk []byte, last bool) {
	clued, counted := s.pattern.cluesIn(s.fold(chunk)), 0
	for from := 0; from < len(chunk) && s.matches < s.found.wanted; {
		at := clued.next(from)
		if at < 0 {
			break
		}
		start := from + bytes.LastIndexByte(chunk[from:at], '\n') + 1
		line, _, _ := bytes.Cut(chunk[start:], []byte("\n"))
		from, line = start+len(line)+1, bytes.TrimSuffix(line, []byte("\r"))
		if s.pattern.Match(line) {
			s.line, counted = s.line+bytes.Count(chunk[counted:start], []byte("\n")), start
			s.hit(line, s.pattern.FindIndex(line)[0])
		}
	}
	if !last {
		s.line += bytes.Count(chunk[counted:], []byte("\n"))
	}
}

// window searches part of a long line. At a cut edge the pattern must have a
// character beside it, or ^, $ and \b would take the cut for the line's end.
func (s *scanner) window(text []byte, ends bool) {
	if s.matched || s.pattern.cluesIn(s.fold(text)).next(0) < 0 {
		return
	}
	expression := "(" + s.pattern.tree.String() + ")"
	if s.column > 0 {
		expression = "." + expression
	}
	if !ends {
		expression += "."
	}
	if s.edged == nil {
		s.edged = map[string]*regexp.Regexp{}
	}
	if s.edged[expression] == nil {
		edged, err := regexp.Compile(expression)
		if err != nil { // only for a pattern at the very limit of size
			return
		}
		s.edged[expression] = edged
	}
	// A match too near the end to be shown in full comes round again in the next window.
	if match := s.edged[expression].FindSubmatchIndex(text); match != nil && (ends || match[2] < len(text)-overlap/2) {
		s.matched = true
		s.hit(text, match[2])
	}
}

func (s *scanner) fold(text []byte) []byte {
	if !s.pattern.folded {
		return text
	}
	s.lower = lowerASCII(s.lower, text)
	return s.lower
}

func (s *scanner) hit(text []byte, at int) {
	start := max(0, excerptStart(s.column+at)-s.column)
	s.found.add(hit{s.file, s.line, excerpt(text[start:], s.column+at)})
	s.matches++
}
