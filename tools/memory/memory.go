// Package memory keeps what the model is asked to remember, in one Markdown
// file that people may edit and that several sessions may change at once.
package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"agentrc/internal/suggest"
	"agentrc/permissions"
	"agentrc/tools"
)

const (
	maxTitle = 100 // characters
	maxBody  = 16 << 10
)

// memory is one session's access to the file.
type memory struct {
	path   string
	limits func() Limits
	// known holds, by folded title, the body that the model last saw. Only that may be replaced.
	known sync.Map
}

// Limits are the user's settings.
type Limits struct {
	// Recalled is the most memories that one recall gives in full.
	Recalled int
	// SoftCap, unless it is 0, is the count past which a new memory comes with advice to tidy up.
	SoftCap int
}

// Tools returns remember, recall and forget, for the file at path. Each call asks for the limits anew.
func Tools(path string, limits func() Limits) []tools.Tool {
	m := &memory{path: path, limits: limits}
	return []tools.Tool{
		tools.New(tools.Spec{
			Name: "remember",
			Description: "Save a lasting fact or preference for later sessions, in all projects. " +
				"The same title updates it. Never save secrets.",
		}, m.prepareRemember),
		tools.New(tools.Spec{
			Name:        "recall",
			Kind:        tools.KindSearch,
			Description: "Find saved memories by title or words. An empty query lists the titles.",
		}, m.prepareRecall),
		tools.New(tools.Spec{
			Name:        "forget",
			Description: "Delete a saved memory.",
		}, m.prepareForget),
	}
}

type rememberArgs struct {
	Title string `json:"title" jsonschema:"a few words"`
	Body  string `json:"body"`
}

func (m *memory) prepareRemember(_ *tools.Env, args rememberArgs) (tools.Action, error) {
	title, body := oneLine(args.Title), tidy(args.Body)
	switch {
	case title == "" || body == "":
		return tools.Action{}, errors.New("a memory needs a title and a body")
	case strings.Contains(title+body, "\x00"):
		return tools.Action{}, errors.New("a memory cannot hold a NUL character")
	case len(body) > maxBody:
		return tools.Action{}, fmt.Errorf("a body may have %d KiB; save the gist, or where to find the rest", maxBody>>10)
	}
	change := func(content string) (string, outcome, error) { return m.remember(content, title, body) }
	return m.changing(title, change), nil
}

// outcome is what the model learns from a change: a report, and the body now under the title.
type outcome struct{ report, body string }

func (m *memory) changing(title string, change func(content string) (string, outcome, error)) tools.Action {
	run := func(context.Context, tools.ExecContext) (tools.Result, error) {
		var done outcome
		err := rewrite(m.path, func(content string) (changed string, err error) {
			changed, done, err = change(content)
			return changed, err
		})
		if err != nil {
			return tools.Result{}, err
		}
		m.known.Store(strings.ToLower(title), done.body)
		return tools.Text(done.report), nil
	}
	return tools.Action{Subject: title, Effects: permissions.Effects{Memory: true}, Exclusive: true, Run: run}
}

func (m *memory) remember(content, title, body string) (string, outcome, error) {
	lines := func(text string) string { return text }
	if strings.HasSuffix(firstLine(content), "\r\n") {
		lines = strings.NewReplacer("\n", "\r\n").Replace
	}
	stamp := lines(stampStart + time.Now().UTC().Format(time.RFC3339) + " -->\n")
	added := escape(body)
	done := outcome{fmt.Sprintf("Remembered %q.", title), unescape(added)}

	notes := parse(content)
	same := titled(notes, title)
	if len(same) == 0 {
		if utf8.RuneCountInString(title) > maxTitle {
			return "", done, fmt.Errorf("a title may have %d characters; put the rest in the body", maxTitle)
		}
		if softCap := m.limits().SoftCap; softCap > 0 && len(notes) >= softCap {
			done.report += fmt.Sprintf(" There are now %d memories, over the soft cap of %d. "+
				"Offer the user to merge or forget some.", len(notes)+1, softCap)
		}
		if content == "" {
			content = fmt.Sprintf("%s%d. Each ## heading starts a memory. Edit freely. -->\n", versionStart, version)
		}
		return withGap(content, lines) + lines("## "+title+"\n") + stamp + lines(added+"\n"), done, nil
	}

	old := same[len(same)-1]
	head, kept, rest := content[:old.below], "", content[old.end:]
	if head != "" && !strings.HasSuffix(head, "\n") {
		head += lines("\n")
	}
	done.report = fmt.Sprintf("Updated %q.", old.title)
	// A person, or another session, may have written what is there.
	if seen, _ := m.known.Load(strings.ToLower(title)); seen != old.body && !strings.Contains(body, old.body) {
		kept = content[old.below:old.end]
		if isStamp(firstLine(kept)) {
			kept = kept[len(firstLine(kept)):]
		}
		kept, done.body = withGap(kept, lines), old.body+"\n\n"+done.body
		done.report = fmt.Sprintf("Added to %q, which held text that you had not seen. "+
			"To replace it all, call remember again. It now reads:\n%s", old.title, done.body)
	}
	if rest != "" {
		added += "\n"
	}
	return head + stamp + kept + lines(added+"\n") + rest, done, nil
}

// withGap ends text with a blank line.
func withGap(text string, lines func(string) string) string {
	for !strings.HasSuffix(text, "\n\n") && !strings.HasSuffix(text, "\n\r\n") {
		text += lines("\n")
	}
	return text
}

func titled(notes []note, title string) []note {
	return slices.DeleteFunc(slices.Clone(notes), func(n note) bool { return !strings.EqualFold(n.title, title) })
}

type forgetArgs struct {
	Title string `json:"title"`
}

func (m *memory) prepareForget(_ *tools.Env, args forgetArgs) (tools.Action, error) {
	title := oneLine(args.Title)
	return m.changing(title, func(content string) (string, outcome, error) {
		notes := parse(content)
		same := titled(notes, title)
		switch len(same) {
		case 0:
			return "", outcome{}, suggest.Unknown("memory", title, titlesOf(notes))
		case 1:
			// The text goes into the session's log, from where a mistake can be put right.
			report := fmt.Sprintf("Forgot %q, which read:\n%s", same[0].title, same[0].body)
			return content[:same[0].start] + content[same[0].end:], outcome{report: report}, nil
		default:
			return "", outcome{}, fmt.Errorf("%d memories are titled %q, so none was deleted; "+
				"edit %s to tell them apart", len(same), title, m.path)
		}
	}), nil
}

func titlesOf(notes []note) []string {
	titles := make([]string, len(notes))
	for i, n := range notes {
		titles[i] = n.title
	}
	return titles
}
