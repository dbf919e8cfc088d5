package code

import (
	"bytes"
	"context"
	"maps"
	"path"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"agentrc/permissions"
)

// stamp identifies one state of a file. Unlike the time of its content, that of its last change cannot be set back.
type stamp struct {
	size, changed int64
	inode         uint64
}

// stampOf gives the zero stamp, which matches nothing, for a file so fresh that it could change again within the same tick.
func stampOf(path string) stamp {
	var info unix.Stat_t
	if unix.Lstat(path, &info) != nil {
		return stamp{}
	}
	tick := 20 * time.Millisecond
	if info.Ctim.Nsec == 0 {
		tick = 2 * time.Second
	}
	if time.Since(time.Unix(info.Ctim.Unix())) < tick {
		return stamp{}
	}
	return stamp{info.Size, info.Ctim.Nano(), info.Ino}
}

// index keeps outlines between calls, by path. Every call walks and stamps the files anew, and
// parses those that changed, so what is stale, hidden or ignored by now is never used.
type index struct {
	mu       sync.Mutex
	outlines map[string]*outline
}

// outlinesOf gives the outline of each of a tree's sources.
func (x *index) outlinesOf(ctx context.Context, t *tree) ([]*outline, error) {
	paths, outlines, fresh := make([]string, len(t.sources)), make([]*outline, len(t.sources)), make([]bool, len(t.sources))
	x.mu.Lock()
	for i, s := range t.sources {
		paths[i] = t.path(s)
		outlines[i] = x.outlines[paths[i]]
	}
	x.mu.Unlock()
	err := inParallel(ctx, len(t.sources), func(i int, reader *wordReader) {
		now := stampOf(paths[i])
		if fresh[i] = outlines[i] == nil || outlines[i].stamp != now || now == (stamp{}); fresh[i] {
			outlines[i] = t.read(t.sources[i], now, reader)
		}
	})
	if err == nil {
		err = t.parse(ctx, outlines, fresh)
	}
	if err != nil {
		return nil, err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.outlines == nil {
		x.outlines = map[string]*outline{}
	}
	if len(x.outlines) > maxFiles {
		maps.DeleteFunc(x.outlines, func(path string, _ *outline) bool { return !permissions.Within(t.dir, path) })
	}
	for i, s := range t.sources {
		if s.flaw = outlines[i].flaw; fresh[i] {
			x.outlines[paths[i]] = outlines[i]
		}
	}
	return outlines, nil
}

// read starts an outline with what needs no parser.
func (t *tree) read(s *source, now stamp, reader *wordReader) *outline {
	if t.inspect(s, &reader.content); s.flaw != "" {
		return &outline{stamp: now, flaw: s.flaw}
	}
	content := reader.content.Bytes()
	start := content[:min(len(content), 1<<10)]
	o := &outline{stamp: now, words: reader.read(), generated: bytes.Contains(start, []byte("DO NOT EDIT")) || bytes.Contains(start, []byte("@generated"))}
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
	take := func(record []byte) error {
		name, items, ok := decodeOutline(record)
		i, known := waiting[path.Clean(name)]
		if !ok || !known {
			return unexpected(record)
		}
		outlines[i].fill(t.sources[i].language, items)
		return nil
	}
	args := []string{"outline", "--items=structure", "--view=expanded"}
	if err := t.stream(ctx, args, "", byRules[false], take); err != nil {
		return err
	}
	return t.stream(ctx, append(args, "--no-default-outline-rules", "--outline-rules=/dev/stdin"), outlineRules, byRules[true], take)
}
