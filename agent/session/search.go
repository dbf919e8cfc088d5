package session

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"agentrc/agent/event"
	"agentrc/internal/secretfile"
	"agentrc/internal/text"
	"agentrc/tools"
)

const (
	searchTool = "search_sessions"

	maxWords                 = 20
	maxMatches, maxRecent    = 8, 20
	maxExcerpts              = 3
	excerptWidth, titleWidth = 240, 160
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
			own, belongs := current(), BelongsTo(workspace)
			others, err := s.All(func(m Summary) bool {
				return belongs(m) && m.ID != own && m.Version <= FormatVersion
			})
			switch {
			case err != nil:
				return tools.Result{}, err
			case len(others) == 0:
				return tools.Text("This workspace has no other saved session."), nil
			case len(query) == 0:
				return fit(others, maxRecent, env.OutputLimit, heading), nil
			default:
				return newSearch(s, query, env.Launcher.Secrets.Mask).run(ctx, others, env.OutputLimit)
			}
		}}, nil
	})
}

func heading(s Summary) string {
	title := text.Fit(text.OneLine(s.Label()), titleWidth)
	return fmt.Sprintf("%s  %s  %s\n", s.ID, s.Updated.Format("2006-01-02 15:04"), title)
}

// fit describes as many sessions as there is room for, and counts the rest.
func fit(sessions []Summary, most, limit int, describe func(Summary) string) tools.Result {
	var list string
	room, shown := limit-len("[1000000 more]"), 0
	for _, summary := range sessions[:min(most, len(sessions))] {
		next := describe(summary)
		if shown > 0 && len(list)+len(next) > room {
			break
		}
		list += text.Fit(next, room)
		shown++
	}
	if shown < len(sessions) {
		list += fmt.Sprintf("[%d more]", len(sessions)-shown)
	}
	return tools.Text(strings.TrimSpace(list))
}

// weight says how much it counts that a passage holds a word.
type weight uint8

const (
	// Files and commands hold most words somewhere, so what was said counts for more.
	inWork   weight = 2
	inSpeech weight = 3
)

// search is one query under way.
type search struct {
	store Store
	mask  func(string) string
	// terms holds the words and then, if there are several, the whole phrase. rarity has a factor for each.
	terms  Query
	rarity []float64
	words  Query
}

func newSearch(store Store, words Query, mask func(string) string) *search {
	s := &search{store: store, mask: mask, terms: words, words: words}
	if len(words) > 1 {
		s.terms = append(slices.Clip(words), strings.Join(words, " "))
	}
	return s
}

// weights holds, for each term, the weight of the best passage that has it.
type weights [maxWords + 1]weight

// searchable is Passages without earlier searches, and without the notes on standing facts that every session has.
// It leaves out what came of a secret file, since the consent to show that was for one session.
func (s *search) searchable(ev event.Event) []Passage {
	if note, ok := ev.Data.(event.Note); ok && note.Topic != "" {
		return nil
	}
	if end, ok := ev.Data.(event.CallEnd); ok && secretfile.NamedIn(end.Subject) {
		return nil
	}
	passages := slices.DeleteFunc(Passages(ev), func(passage Passage) bool {
		head, _, _ := strings.Cut(passage.Text, "\n")
		return passage.Tool == searchTool || strings.HasPrefix(head, "<attached path=") && secretfile.NamedIn(head)
	})
	// Masking comes first, since a query could spell out a secret bit by bit, and an excerpt could cut one.
	for i := range passages {
		passages[i].Text = s.mask(passages[i].Text)
	}
	return passages
}

// weigh raises best for each term that the event holds.
func (s *search) weigh(ev event.Event, best *weights) {
	for _, passage := range s.searchable(ev) {
		counts := inWork
		if passage.said && ev.Agent == "" {
			counts = inSpeech
		}
		lower := strings.ToLower(passage.Text)
		for i, term := range s.terms {
			if best[i] < counts && strings.Contains(lower, term) {
				best[i] = counts
			}
		}
	}
}

func (s *search) score(best weights) (score float64) {
	for i, rarity := range s.rarity {
		score += rarity * float64(best[i])
	}
	return score
}

// run puts first the sessions with the most and the rarest words, and among equals the last used.
func (s *search) run(ctx context.Context, sessions []Summary, limit int) (tools.Result, error) {
	best := make([]weights, len(sessions))
	inParallel(len(sessions), func(i int) {
		for ev := range s.candidates(ctx, sessions[i].ID) {
			s.weigh(ev, &best[i])
		}
	})
	for term := range s.terms {
		having := 0
		for i := range best {
			having += int(min(1, best[i][term]))
		}
		s.rarity = append(s.rarity, math.Log1p(float64(len(sessions))/float64(max(1, having))))
		if term == len(s.words) {
			s.rarity[term] *= float64(len(s.words)) // the phrase counts as all its words again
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
	describe := func(m Summary) string { return heading(m) + s.excerpts(ctx, m.ID) + "\n" }
	return fit(sessions, maxMatches, limit, describe), ctx.Err()
}

// candidates yields the events of a session that may hold a word. It passes over what cannot be read.
func (s *search) candidates(ctx context.Context, id string) iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		file, err := s.store.openLog(id)
		if err != nil {
			return
		}
		defer file.Close()
		mayMatch := s.words.lineFilter()
		for lines := scanLines(file); ctx.Err() == nil && lines.Scan(); {
			if !mayMatch(lines.Bytes()) {
				continue
			}
			ev, err := decodeLine(lines.Bytes())
			if err == nil && !yield(ev) {
				return
			}
		}
	}
}

// excerpts quotes a session's best events, in their order.
func (s *search) excerpts(ctx context.Context, id string) (quotes string) {
	type hit struct {
		score float64
		quote string
	}
	var hits []hit
	for ev := range s.candidates(ctx, id) {
		var best weights
		s.weigh(ev, &best)
		score, worst := s.score(best), hit{}
		if len(hits) == maxExcerpts {
			worst = slices.MinFunc(hits, func(a, b hit) int { return cmp.Compare(a.score, b.score) })
		}
		if score > worst.score {
			hits = slices.DeleteFunc(hits, func(h hit) bool { return h == worst })
			hits = append(hits, hit{score, s.quote(ev)})
		}
	}
	for _, hit := range hits {
		quotes += hit.quote
	}
	return quotes
}

// quote gives the best passage of an event.
func (s *search) quote(ev event.Event) (quote string) {
	most := 0
	for _, passage := range s.searchable(ev) {
		words, excerpt := s.terms.Match(passage.Text, excerptWidth)
		if words > most {
			most, quote = words, fmt.Sprintf("  #%d %s: %s\n", ev.Seq, passage.Speaker, text.OneLine(excerpt))
		}
	}
	return quote
}
