package code

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"sort"
	"strings"
)

// maxMatches is where a search stops.
const maxMatches = 10_000

var errTooMany = errors.New("too many matches")

// span is some bytes of a file.
type span struct{ Start, End int }

// match is one line of the output of ast-grep run.
type match struct {
	File, Text, Replacement string
	Range                   struct {
		ByteOffset span
		Start, End struct{ Line int }
	}
	ReplacementOffsets span
	MetaVariables      captures

	source *source
	// lossy: rewriting it would drop code that the pattern passed over.
	lossy bool
}

// group is the files that are searched as one language.
type group struct {
	*language
	sources []*source
}

// findings is the outcome of a search.
type findings struct {
	// matches is in order of file and place, with each before those inside it.
	matches []match
	// cut is set if the search stopped before its end.
	cut bool
	// rejecting lists the languages that the pattern does not parse as.
	rejecting []string
}

// search finds a pattern. keep may trim a match, or return errTooMany to stop before it.
func (t *tree) search(ctx context.Context, pattern string, flags []string, keep func(*match) error) (findings, error) {
	var found findings
	inspect := func(i int, buffer *bytes.Buffer) { t.inspect(t.sources[i], buffer) }
	if err := inParallel(ctx, len(t.sources), inspect); err != nil {
		return found, err
	}
	groups, byName := t.groups(), map[string]*source{}
	for _, s := range t.sources {
		byName[s.name] = s
	}
	take := func(record []byte) error {
		var m match
		err := json.Unmarshal(record, &m)
		m.source = byName[path.Clean(m.File)]
		if err != nil || m.source == nil {
			return unexpected(record)
		}
		if len(found.matches) == maxMatches {
			return errTooMany
		}
		err = keep(&m)
		if err == nil {
			m.MetaVariables = captures{}
			found.matches = append(found.matches, m)
		}
		return err
	}
	for _, g := range groups {
		readings, err := t.program.compile(ctx, g.language, pattern)
		if readings == nil {
			found.rejecting = append(found.rejecting, g.name)
		}
		for i := 0; i < len(readings) && err == nil; i++ {
			err = t.stream(ctx, append(readings[i], flags...), "", g.sources, take)
		}
		found.cut = errors.Is(err, errTooMany)
		if found.cut {
			break
		} else if err != nil {
			return found, err
		}
	}
	// Nearly any text is HTML or Bash, so that a pattern parses as one of those proves little.
	if found.matches == nil && found.rejecting != nil && found.rejecting[0] == groups[0].name {
		return found, fmt.Errorf("the pattern does not parse as %s; "+
			"write one whole expression, statement or declaration, "+
			"with $NAME (in capitals) for a node and $$$NAME for a list, or set language",
			strings.Join(found.rejecting, " or "))
	}
	slices.SortFunc(found.matches, func(a, b match) int {
		first, second := a.Range.ByteOffset, b.Range.ByteOffset
		return cmp.Or(strings.Compare(a.File, b.File), first.Start-second.Start, second.End-first.End)
	})
	samePlace := func(a, b match) bool { return a.source == b.source && a.Range == b.Range }
	found.matches = slices.CompactFunc(found.matches, samePlace)
	return found, nil
}

// groups sorts the sound files by language, with the commonest first.
func (t *tree) groups() (groups []group) {
	byName := map[string][]*source{}
	for _, s := range t.sources {
		if s.flaw == "" {
			byName[s.language.name] = append(byName[s.language.name], s)
		}
	}
	for _, l := range languages() {
		sources := byName[l.name]
		if l.inHTML {
			sources = slices.Concat(sources, byName["html"])
		}
		if len(sources) > 0 {
			groups = append(groups, group{&l, sources})
		}
	}
	sort.SliceStable(groups, func(i, j int) bool { return len(byName[groups[i].name]) > len(byName[groups[j].name]) })
	return groups
}

func (f findings) notes(t *tree) (notes []string) {
	if f.matches == nil {
		notes = append(notes, "No matches. A pattern must have all of a match's parts: "+
			"its modifiers, result type, base class, kind of quotes, and $$$ for other lines of a block.")
	}
	if f.rejecting != nil {
		rejecting := strings.Join(f.rejecting, ", ")
		notes = append(notes, fmt.Sprintf("Not searched, since the pattern does not parse as it: %s.", rejecting))
	}
	return append(notes, t.notes(f.matches == nil)...)
}
