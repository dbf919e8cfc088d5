package code

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"agentrc/internal/fingerprint"
)

// progressStep is how many files are parsed between two lines of progress.
const progressStep = 500

// settledFingerprint gives the zero value, which matches nothing, for a file
// so fresh that it could change again within the same tick.
func settledFingerprint(path string) fingerprint.Fingerprint {
	var info unix.Stat_t
	if unix.Lstat(path, &info) != nil || !fingerprint.Of(&info).Settled() {
		return fingerprint.Fingerprint{}
	}
	return fingerprint.Of(&info)
}

// index keeps outlines between calls, by path. Every call walks and stamps the files anew, and
// parses those that changed, so what is stale, hidden or ignored by now is never used.
type index struct {
	// lock is held through a call, so that two at once do not both parse everything.
	lock     chan struct{}
	outlines map[string]*outline
	last     outlineSet
}

func newIndex() *index { return &index{lock: make(chan struct{}, 1), outlines: map[string]*outline{}} }

// outlineSet is the outline of each of a tree's sources, and the base score of each symbol in those.
type outlineSet struct {
	outlines   []*outline
	baseScores [][]float32
}

func (x *index) update(ctx context.Context, t *tree) (outlineSet, error) {
	select {
	case x.lock <- struct{}{}:
		defer func() { <-x.lock }()
	case <-ctx.Done():
		return outlineSet{}, ctx.Err()
	}
	outlines, fresh := make([]*outline, len(t.sources)), make([]bool, len(t.sources))
	err := inParallel(ctx, len(t.sources), func(i int, reader *wordReader) {
		path := t.path(t.sources[i])
		now, kept := settledFingerprint(path), x.outlines[path]
		outlines[i] = kept
		fresh[i] = kept == nil || kept.fingerprint != now || !now.Exists()
		if fresh[i] {
			outlines[i] = t.read(t.sources[i], now, reader)
		}
	})
	if err == nil {
		err = t.parse(ctx, outlines, fresh)
	}
	if err != nil {
		return outlineSet{}, err
	}
	for i, s := range t.sources {
		s.flaw = outlines[i].flaw
	}
	if !slices.Equal(outlines, x.last.outlines) {
		if len(x.outlines) > maxFiles {
			clear(x.outlines)
		}
		for i, s := range t.sources {
			x.outlines[t.path(s)] = outlines[i]
		}
		x.last = outlineSet{outlines, baseScoresOf(outlines)}
	}
	return x.last, nil
}

// read starts an outline with what needs no parser.
func (t *tree) read(s *source, now fingerprint.Fingerprint, reader *wordReader) *outline {
	t.inspect(s, &reader.content)
	if s.flaw != "" {
		return &outline{fingerprint: now, flaw: s.flaw}
	}
	content := reader.content.Bytes()
	start := content[:min(len(content), 1<<10)]
	generated := bytes.Contains(start, []byte("DO NOT EDIT")) || bytes.Contains(start, []byte("@generated"))
	o := &outline{fingerprint: now, words: reader.read(), generated: generated}
	if s.language.name == "go" {
		o.unit = packageOf(content)
	}
	return o
}

func packageOf(content []byte) string {
	for line := range bytes.Lines(content) {
		if rest, found := bytes.CutPrefix(line, []byte("package ")); found {
			name, _, _ := strings.Cut(strings.TrimSpace(string(rest)), " ")
			return name
		}
	}
	return ""
}

// parse gives the fresh outlines their symbols.
func (t *tree) parse(ctx context.Context, outlines []*outline, fresh []bool) error {
	byRules, waiting := map[bool][]*source{}, map[string]int{}
	for i, s := range t.sources {
		if fresh[i] && s.flaw == "" {
			byRules[s.language.ownRules], waiting[s.name] = append(byRules[s.language.ownRules], s), i
		}
	}
	parsed := 0
	take := func(record []byte) error {
		name, items, ok := decodeOutline(record)
		i, known := waiting[path.Clean(name)]
		if !ok || !known {
			return unexpected(record)
		}
		outlines[i].fill(t.sources[i].language, items)
		parsed++
		if parsed%progressStep == 0 && t.live != nil {
			fmt.Fprintf(t.live, "parsed %d of %d files\n", parsed, len(waiting))
		}
		return nil
	}
	args := []string{"outline", "--items=structure", "--view=expanded", "--outline-rules=/dev/stdin"}
	if err := t.stream(ctx, args, outlineRules, byRules[false], take); err != nil {
		return err
	}
	return t.stream(ctx, append(args, "--no-default-outline-rules"), outlineRules, byRules[true], take)
}
