package search

import (
	"bytes"
	"context"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"syscall"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"agentrc/tools/files"
)

// minLiteral is the length from which a pattern's plain text is likely to rule out most files.
const minLiteral = 4

// commonBytes are those that source code is mostly made of, roughly the most frequent first.
const commonBytes = " \tetrnaiosl0,c.udp()f_mx/g\"=hb1vy:{}w2-k"

// required returns the longest text that every match holds.
func (p *pattern) required() string { return requiredBy(p.tree) }

func requiredBy(re *syntax.Regexp) (longest string) {
	switch re.Op {
	case syntax.OpLiteral:
		// The replacement character also matches any invalid byte.
		if re.Flags&syntax.FoldCase == 0 && !strings.ContainsRune(string(re.Rune), utf8.RuneError) {
			return string(re.Rune)
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		for _, part := range re.Sub {
			if text := requiredBy(part); len(text) > len(longest) {
				longest = text
			}
		}
	}
	return longest
}

// literal is text to look for. The search starts from its rarest byte, since each false start costs time.
type literal struct{ before, fromRarest []byte }

func newLiteral(text string) literal {
	rarity := func(at int) uint { return uint(strings.IndexByte(commonBytes, text[at])) } // highest if not listed
	rarest := 0
	for at := range len(text) {
		if rarity(at) > rarity(rarest) {
			rarest = at
		}
	}
	return literal{[]byte(text[:rarest]), []byte(text[rarest:])}
}

func (l literal) isIn(text []byte) bool {
	for from := 0; ; from++ {
		found := bytes.IndexByte(text[from:], l.fromRarest[0])
		if found < 0 {
			return false
		}
		from += found
		if bytes.HasPrefix(text[from:], l.fromRarest) && bytes.HasSuffix(text[:from], l.before) {
			return true
		}
	}
}

// chunks hold more than the longest pattern.
var chunks = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// siftIn returns a sieve's sift for names that are relative to dir.
func (l literal) siftIn(dir string) func(context.Context, []string) []string {
	return func(ctx context.Context, batch []string) []string {
		chunk := chunks.Get().(*[bufferSize]byte)
		defer chunks.Put(chunk)
		return slices.DeleteFunc(batch, func(name string) bool { return l.rulesOut(ctx, dir+"/"+name, chunk[:]) })
	}
}

// rulesOut reports whether a scan of the file would surely find nothing, and meet no error.
func (l literal) rulesOut(ctx context.Context, path string, chunk []byte) bool {
	// An os.File would double the system calls for a small file.
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer syscall.Close(fd)
	for kept, total := 0, 0; total < maxLine && ctx.Err() == nil; {
		n, err := syscall.Read(fd, chunk[kept:])
		if err != nil || n == 0 {
			return err == nil
		}
		text := chunk[:kept+n]
		if total == 0 {
			if format := files.Sniff(text); format.Binary || format.Text != encoding.Nop {
				return format.Binary
			}
		}
		if l.isIn(text) {
			return false
		}
		total += n
		// The text may lie across two reads.
		kept = copy(chunk, text[max(0, len(text)-len(l.before)-len(l.fromRarest)):])
	}
	return false
}
