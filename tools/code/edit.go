package code

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"agentrc/internal/safewrite"
	"agentrc/internal/text"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/files"
	"agentrc/tools/search"
)

const (
	// maxRewritten bounds the matched and the new text of one call, all of which is in memory.
	maxRewritten = 32 << 20
	// maxLossy is how many of the matches that are left alone a note names.
	maxLossy = 20
)

type editArgs struct {
	patternArgs
	Replacement string `json:"replacement" jsonschema:"the new code; it may use the pattern's $NAME and $$$NAME"`
	DryRun      *bool  `json:"dry_run,omitempty" jsonschema:"default: true"`
}

type editor struct{ lock *sync.Mutex }

func (e *editor) prepare(env *tools.Env, args editArgs) (tools.Action, error) {
	err := cmp.Or(
		checkPattern(args.Pattern),
		checkText("replacement", args.Replacement),
		checkVariables(args.Pattern, args.Replacement),
	)
	if err != nil {
		return tools.Action{}, err
	}
	dry := args.DryRun == nil || *args.DryRun
	action, err := args.action(env, args.Pattern, func(ctx context.Context, t *tree) (tools.Result, error) {
		r, err := t.rewrite(ctx, args.Pattern, args.Replacement)
		if err != nil {
			return tools.Result{}, err
		}
		if r.changes == nil {
			return tools.Text(search.Footnote(r.notes)), nil
		}
		call := &files.Several{Env: env, Lock: e.lock, Plan: func() ([]safewrite.Change, error) { return r.changes, nil }}
		if !dry {
			return tools.Result{Next: r.action(call, search.Subject(args.Pattern, t.top))}, nil
		}
		diff, err := call.Preview()
		heading := fmt.Sprintf("Dry run: would rewrite %s. Nothing was written; set dry_run to false to write it. %s",
			r.size(), search.Footnote(r.notes))
		return tools.Text(strings.TrimSpace(heading) + "\n" + diff), err
	})
	action.Exclusive = !dry
	return action, err
}

// checkVariables refuses what ast-grep would silently replace by nothing, or write out as it stands.
func checkVariables(pattern, replacement string) error {
	captured := variables().FindAllString(pattern, -1)
	for _, used := range variables().FindAllString(replacement, -1) {
		if name := strings.TrimLeft(used, "$"); name == "" || name[0] == '_' || !slices.Contains(captured, used) {
			return fmt.Errorf("the replacement has %s, which the pattern does not capture; "+
				"write $NAME or $$$NAME alike in both, or use edit_file for a literal one", used)
		}
	}
	return nil
}

// rewriting is what a call would change.
type rewriting struct {
	changes []safewrite.Change
	// paths has each file both as it is named and as where it is, since a rule may name either.
	paths   []string
	matches int
	notes   []string
}

func (t *tree) rewrite(ctx context.Context, pattern, replacement string) (*rewriting, error) {
	held := 0
	found, err := t.search(ctx, pattern, []string{"--rewrite=" + replacement}, func(m *match) error {
		held += len(m.Text) + len(m.Replacement)
		if held > maxRewritten {
			return errTooMany
		}
		m.guard(pattern)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if found.cut {
		return nil, fmt.Errorf("nothing was written: there are over %d matches, or over %d MB of them; "+
			"work on one folder at a time", maxMatches, maxRewritten>>20)
	}
	r := &rewriting{notes: found.notes(t)}
	var lossy []string
	found.matches = slices.DeleteFunc(found.matches, func(m match) bool {
		if m.lossy {
			lossy = append(lossy, fmt.Sprint(t.show(m.source), ":", m.Range.Start.Line+1))
		}
		return m.lossy
	})
	if lossy != nil {
		r.notes = append(r.notes, fmt.Sprintf("Not rewritten, since it would lose a body, modifier or comment "+
			"that the pattern neither spells out nor captures: %s.", text.List(lossy, maxLossy)))
	}
	outer := outermost(found.matches)
	for rest := outer; len(rest) > 0; {
		s, count := rest[0].source, 0
		for count < len(rest) && rest[count].source == s {
			count++
		}
		change, err := edited(t.path(s), rest[:count])
		if err != nil {
			return nil, fmt.Errorf("nothing was written: %s: %w", t.show(s), err)
		}
		if !slices.Equal(change.Before.Content, change.After.Content) {
			r.changes = append(r.changes, change)
			r.paths = append(r.paths, t.typed(s), change.Path)
			r.matches += count
		}
		rest = rest[count:]
	}
	if inner := len(found.matches) - len(outer); inner > 0 {
		r.notes = append(r.notes, fmt.Sprintf("Not rewritten, since they lie inside other matches: %d.", inner))
	}
	if r.changes == nil && outer != nil {
		r.notes = slices.Insert(r.notes, 0, "Every match already reads as its replacement.")
	}
	return r, nil
}

// outermost drops each match that overlaps an earlier one.
func outermost(matches []match) (kept []match) {
	for _, m := range matches {
		last := len(kept) - 1
		overlaps := last >= 0 && kept[last].source == m.source &&
			kept[last].Range.ByteOffset.End > m.Range.ByteOffset.Start
		if !overlaps {
			kept = append(kept, m)
		}
	}
	return kept
}

func edited(path string, matches []match) (safewrite.Change, error) {
	document, err := files.LoadDocument(path)
	if err != nil {
		return safewrite.Change{}, err
	}
	// ast-grep's offsets count the byte order mark.
	mark := len(document.Format.BOM)
	var edits []files.Edit
	for _, m := range matches {
		start := m.Range.ByteOffset.Start - mark
		if start < 0 || start > len(document.Text) || !strings.HasPrefix(document.Text[start:], m.Text) {
			return safewrite.Change{}, errors.New("it changed while it was searched; make the call again")
		}
		replaced := m.ReplacementOffsets
		edits = append(edits, files.Edit{Start: replaced.Start - mark, End: replaced.End - mark, New: m.Replacement})
	}
	return document.Edited(edits)
}

func (r *rewriting) size() string {
	return counted(r.matches, "match", "matches") + " in " + counted(len(r.changes), "file", "files")
}

func counted(count int, one, many string) string {
	if count == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", count, many)
}

// action is the write, which the gate judges now that its paths are known.
func (r *rewriting) action(call *files.Several, subject string) *tools.Action {
	paths := slices.Compact(r.paths)
	return &tools.Action{
		Effects: permissions.Effects{Reads: paths, Writes: paths},
		Subject: subject,
		Preview: call.Preview, Edits: call.Edits,
		Run: func(ctx context.Context, execCtx tools.ExecContext) (tools.Result, error) {
			result, err := call.Run(ctx, execCtx)
			result.Text = strings.TrimSpace(fmt.Sprintf("Rewrote %s.\n%s\n%s", r.size(), result.Text, search.Footnote(r.notes)))
			return result, err
		},
	}
}
