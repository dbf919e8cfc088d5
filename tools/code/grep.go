package code

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"agentrc/internal/text"
	"agentrc/tools"
	"agentrc/tools/search"
)

const (
	listSize    = 50
	excerptSize = 200
)

type patternArgs struct {
	Pattern string `json:"pattern" jsonschema:"code, in which $NAME matches one node and $$$NAME any number, like log($A, $$$REST) or def $F($$$): $$$"`
	scope
}

type grepArgs struct {
	patternArgs
	Limit int `json:"limit,omitempty" jsonschema:"default: 50"`
}

func prepareGrep(env *tools.Env, args grepArgs) (tools.Action, error) {
	limit, err := limitOf(args.Limit, listSize)
	if err := cmp.Or(err, checkPattern(args.Pattern)); err != nil {
		return tools.Action{}, err
	}
	return args.action(env, args.Pattern, func(ctx context.Context, t *tree) (tools.Result, error) {
		found, err := t.search(ctx, args.Pattern, nil, func(m *match) error {
			m.Text = excerpt(m.Text)
			return nil
		})
		if err != nil {
			return tools.Result{}, err
		}
		var lines []string
		for _, m := range found.matches[:min(limit, len(found.matches))] {
			place := fmt.Sprint(m.Range.Start.Line + 1)
			if m.Range.End.Line > m.Range.Start.Line {
				place += fmt.Sprint("-", m.Range.End.Line+1)
			}
			lines = append(lines, fmt.Sprintf("%s:%s: %s\n", t.show(m.source), place, m.Text))
		}
		lines = lines[:fitting(env, lines, func(line string) int { return len(line) })]
		var notes []string
		if found.cut {
			notes = append(notes, fmt.Sprintf("Showing %d of over %d matches; narrow the search.", len(lines), maxMatches))
		} else if len(lines) < len(found.matches) {
			notes = append(notes, fmt.Sprintf("Showing the first %d of %d matches; narrow the search, or raise limit.",
				len(lines), len(found.matches)))
		}
		return tools.Text(strings.Join(lines, "") + search.Footnote(append(notes, found.notes(t)...))), nil
	})
}

// excerpt puts the start of some code on one line.
func excerpt(source string) string {
	const lookAhead = 8 * excerptSize
	line := text.OneLine(source[:min(len(source), lookAhead)])
	if len(line) > excerptSize || len(source) > lookAhead {
		return text.Clip([]byte(line), excerptSize) + "…"
	}
	return strings.Clone(line)
}
