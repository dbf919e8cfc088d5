package session

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"agentrc/tools"
)

const (
	searchTool = "search_sessions"

	maxWords                 = 20
	maxMatches, maxRecent    = 8, 20
	maxExcerpts              = 3
	excerptWidth, titleWidth = 240, 160
	searchBuffer             = 128 << 10
)

type searchArgs struct {
	Query string `json:"query,omitempty" jsonschema:"distinctive words or a phrase; without it, the recent sessions"`
}

// SearchTool makes the search_sessions tool for one workspace. current names the session to leave out.
func (s Store) SearchTool(workspace string, current func() string) tools.Tool {
	return tools.New(tools.Spec{
		Name:        searchTool,
		Kind:        tools.KindSearch,
		Description: "Search this workspace's other saved sessions, or list the recent ones.",
	}, func(env *tools.Env, args searchArgs) (tools.Action, error) {
		query := NewQuery(args.Query)
		if len(query) > maxWords {
			return tools.Action{}, fmt.Errorf("the query has %d words; give at most %d", len(query), maxWords)
		}
		return tools.Action{Subject: args.Query, Run: func(ctx context.Context, _ tools.ExecContext) (tools.Result, error) {
			own := current()
			others, err := s.All(func(m Summary) bool { return m.Workspace == workspace && m.ID != own && m.Version <= FormatVersion })
			switch {
			case err != nil:
				return tools.Result{}, err
			case len(others) == 0:
				return tools.Text("This workspace has no other saved session."), nil
			case len(query) == 0:
				return fit(others, maxRecent, env.OutputLimit, heading), nil
			default:
				return newSearch(s, query).run(ctx, others, env.OutputLimit)
			}
		}}, nil
	})
}

func heading(s Summary) string {
	return fmt.Sprintf("%s  %s  %s\n", s.ID, s.Updated.Format("2006-01-02 15:04"), cut(oneLine(s.Label()), titleWidth))
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// fit words as many sessions as there is room for, and counts the rest.
func fit(sessions []Summary, most, limit int, word func(Summary) string) tools.Result {
	var text string
	room, shown := limit-len("[1000000 more]"), 0
	for _, summary := range sessions[:min(most, len(sessions))] {
		next := word(summary)
		if shown > 0 && len(text)+len(next) > room {
			break
		}
		text, shown = text+cut(next, room), shown+1
	}
	if shown < len(sessions) {
		text += fmt.Sprintf("[%d more]", len(sessions)-shown)
	}
	return tools.Text(strings.TrimSpace(text))
}

type search struct {
	store Store
	// query holds the words and then, if there are several, the whole phrase. terms and rarity match it.
	query  Query
	words  int
	terms  []term
	rarity []float64
}

func newSearch(store Store, words Query) *search {
	s := &search{store: store, query: words, words: len(words)}
	if len(words) > 1 {
		s.query = append(slices.Clip(words), strings.Join(words, " "))
	}
	s.terms = newTerms(s.query)
	return s
}

// found holds, for each term, the weight of the best text that has it.
type found [maxWords + 1]weight

func (s *search) look(line []byte, best *found) {
	for text, counts := range skim(line) {
		for i, term := range s.terms {
			phraseTooSoon := i == s.words && slices.Contains(best[:i], 0)
			if best[i] < counts && !phraseTooSoon && term.in(text) {
				best[i] = counts
			}
		}
	}
}

func (s *search) score(best found) (score float64) {
	for i, rarity := range s.rarity {
		score += rarity * float64(best[i])
	}
	return score
}

// run puts first the sessions with the most and the rarest words, and among equals the last used.
func (s *search) run(ctx context.Context, sessions []Summary, limit int) (tools.Result, error) {
	best := make([]found, len(sessions))
	share(len(sessions), func(mine iter.Seq[int]) {
		buffer := make([]byte, searchBuffer)
		for i := range mine {
			for line := range s.lines(ctx, sessions[i].ID, buffer) {
				s.look(line, &best[i])
			}
		}
	})
	for term := range s.terms {
		having := 0
		for i := range best {
			having += int(min(1, best[i][term]))
		}
		s.rarity = append(s.rarity, math.Log1p(float64(len(sessions))/float64(max(1, having))))
		if term == s.words {
			s.rarity[term] *= float64(s.words) // the phrase counts as all its words again
		}
	}
	scores := map[string]float64{}
	for i, summary := range sessions {
		scores[summary.ID] = s.score(best[i])
	}
	sessions = slices.DeleteFunc(sessions, func(m Summary) bool { return scores[m.ID] == 0 })
	slices.SortStableFunc(sessions, func(a, b Summary) int { return cmp.Compare(scores[b.ID], scores[a.ID]) })
	if len(sessions) == 0 {
		return tools.Text("No other session of this workspace matches."), ctx.Err()
	}
	result := fit(sessions, maxMatches, limit, func(m Summary) string { return heading(m) + s.excerpts(ctx, m.ID) + "\n" })
	return result, ctx.Err()
}

// lines yields as much of a log as can be read. A line is valid until the next.
func (s *search) lines(ctx context.Context, id string, buffer []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		file, err := s.store.openLog(id)
		if err != nil {
			return
		}
		defer file.Close()
		scanner := bufio.NewScanner(file)
		scanner.Buffer(buffer, math.MaxInt)
		for ctx.Err() == nil && scanner.Scan() {
			if !yield(scanner.Bytes()) {
				return
			}
		}
	}
}

// excerpts quotes a session's best lines, in their order.
func (s *search) excerpts(ctx context.Context, id string) (text string) {
	type hit struct {
		score float64
		quote string
	}
	var hits []hit
	for line := range s.lines(ctx, id, nil) {
		var best found
		s.look(line, &best)
		score, worst := s.score(best), hit{}
		if len(hits) == maxExcerpts {
			worst = slices.MinFunc(hits, func(a, b hit) int { return cmp.Compare(a.score, b.score) })
		}
		if score <= worst.score {
			continue
		}
		if quote := s.quote(line); quote != "" {
			hits = append(slices.DeleteFunc(hits, func(h hit) bool { return h == worst }), hit{score, quote})
		}
	}
	for _, hit := range hits {
		text += hit.quote
	}
	return text
}

// quote gives the best passage of a line, or nothing if the line is damaged.
func (s *search) quote(line []byte) (quote string) {
	ev, err := decodeLine(line)
	if err != nil {
		return ""
	}
	most := 0
	for _, passage := range Passages(ev) {
		if words, excerpt := s.query.Match(passage.Text, excerptWidth); words > most && passage.Tool != searchTool {
			most, quote = words, fmt.Sprintf("  #%d %s: %s\n", ev.Seq, passage.Speaker, oneLine(excerpt))
		}
	}
	return quote
}
