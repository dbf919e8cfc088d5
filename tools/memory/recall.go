package memory

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"agentrc/tools"
)

const (
	// A list of maxIndexed titles may take indexRoom bytes, and a longer one more in proportion.
	maxIndexed = 15
	indexRoom  = 500
	// listRoom is kept free for the titles of the matches that are not shown.
	listRoom = 600
)

// Index gives one line for the system prompt with the newest titles, up to most, or "" if there are none.
func Index(path string, most int) (string, error) {
	notes, err := load(path)
	if len(notes) == 0 {
		return "", err
	}
	most = min(most, len(notes))
	return "Memories (recall reads them): " + listTitles(notes, most, max(indexRoom, most*indexRoom/maxIndexed)), nil
}

// listTitles names the first notes, as many as the limits allow, and counts the rest.
func listTitles(notes []note, most, room int) string {
	var titles []string
	for _, n := range notes[:min(most, len(notes))] {
		title := fmt.Sprintf("%.*q", maxTitle, n.title)
		room -= len(title) + len(", ")
		if room < 0 {
			break
		}
		titles = append(titles, title)
	}
	if len(titles) == 0 {
		return fmt.Sprintf("%d in all", len(notes))
	}
	if more := len(notes) - len(titles); more > 0 {
		titles = append(titles, fmt.Sprintf("%d more", more))
	}
	return strings.Join(titles, ", ")
}

type recallArgs struct {
	Query string `json:"query,omitempty"`
}

func (m *memory) prepareRecall(env *tools.Env, args recallArgs) (tools.Action, error) {
	query := oneLine(args.Query)
	return tools.Action{Subject: query, Run: func(context.Context, tools.ExecContext) (tools.Result, error) {
		notes, err := load(m.path)
		if err != nil {
			return tools.Result{}, err
		}
		return tools.Text(m.recall(notes, query, env.OutputLimit)), nil
	}}, nil
}

func (m *memory) recall(notes []note, query string, room int) string {
	matches := rank(notes, query)
	switch {
	case len(notes) == 0:
		return "There are no memories yet."
	case query == "":
		return "Memories, newest first: " + listTitles(notes, len(notes), room-listRoom)
	case len(matches) == 0:
		return "No memory matches. The newest are: " + listTitles(notes, len(notes), min(room/2, 4*indexRoom))
	}
	var sections []string
	for _, n := range matches[:min(m.limits().Recalled, len(matches))] {
		section := "## " + n.title
		if !n.updated.IsZero() {
			section += " (saved " + n.updated.Local().Format(time.DateOnly) + ")"
		}
		section += "\n" + n.body
		room -= len(section) + len("\n\n")
		if room >= listRoom {
			m.known.Store(strings.ToLower(n.title), n.body)
		} else if sections != nil {
			break
		}
		sections = append(sections, section)
	}
	if rest := matches[len(sections):]; len(rest) > 0 {
		sections = append(sections, "Also matching: "+listTitles(rest, maxIndexed, indexRoom))
	}
	return strings.Join(sections, "\n\n")
}

// rank keeps the notes that match, best first. A word counts 3 in the title and 1
// in the body, and an exact match of the title ranks first.
func rank(notes []note, query string) []note {
	words := wordsOf(strings.ToLower(query))
	scores := map[int]int{}
	var matches []note
	for _, n := range notes {
		score := 3*countIn(n.title, words) + countIn(n.body, words)
		if strings.EqualFold(n.title, query) {
			score = 4*len(words) + 1
		}
		if score > 0 {
			matches, scores[n.start] = append(matches, n), score
		}
	}
	slices.SortStableFunc(matches, func(a, b note) int { return scores[b.start] - scores[a.start] })
	return matches
}

// countIn lets a word match within a longer one, unless it is so short that it would match anywhere.
func countIn(text string, words []string) (count int) {
	text = strings.ToLower(text)
	for _, word := range words {
		if strings.Contains(text, word) && (len(word) > 2 || slices.Contains(wordsOf(text), word)) {
			count++
		}
	}
	return count
}

func wordsOf(text string) []string {
	separates := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }
	return strings.FieldsFunc(text, separates)
}
