package editor

import "strings"

// history is the sent messages, and the place in them that the draft shows.
type history struct {
	entries []string
	at      int           // len(entries) for the new message
	left    map[int]field // drafts as they were left, the new message among them
}

func newHistory(entries []string) history {
	return history{entries: entries, at: len(entries), left: map[int]field{}}
}

func (h *history) add(message string) {
	if len(h.entries) == 0 || h.entries[len(h.entries)-1] != message {
		h.entries = append(h.entries, message)
	}
}

func (h *history) rewind() { *h = newHistory(h.entries) }

// find returns the newest entry before an index that holds the query, or -1.
// Entries equal to skip are passed over.
func (h *history) find(query string, before int, skip string) int {
	query = strings.ToLower(query)
	for i := before - 1; i >= 0; i-- {
		if h.entries[i] != skip && strings.Contains(strings.ToLower(h.entries[i]), query) {
			return i
		}
	}
	return -1
}

// recall swaps the draft for an entry of the history, if there is one there.
func (c *composer) recall(index int) {
	h := &c.history
	if index < 0 || index > len(h.entries) {
		return
	}
	h.left[h.at] = c.draft
	draft, visited := h.left[index]
	if !visited {
		c.noteRecalled(h.entries[index])
		draft = fieldOf(c.folds.message(h.entries[index]))
	}
	draft.cursor = len(draft.text)
	c.draft, h.at = draft, index
}

// search is a Ctrl-R search. It is not liner's, which output would end.
type search struct {
	query field
	match int // -1 for none
	found field
}

// pressInSearch reports whether the key is used up. Keys that do not belong to
// the search accept its match, and then act on that.
func (c *composer) pressInSearch(k key, busy bool) bool {
	s, h := c.search, &c.history
	switch k.code {
	case keyText, keyPaste, keyBackspace, keyKillToStart, keyKillWordLeft:
		c.fields.editLine(&s.query, k)
		s.match = -1
		if len(s.query.text) > 0 {
			c.showMatch(len(h.entries), "")
		}
	case keySearch:
		if s.match < 0 {
			c.showMatch(len(h.entries), "")
		} else {
			c.showMatch(s.match, h.entries[s.match])
		}
	case keyEscape, keyEditor, keyEOF:
		c.search = nil
	case keyInterrupt:
		c.search = nil
		return !busy
	default:
		c.search = nil
		if s.match >= 0 {
			c.recall(s.match)
			c.draft = fieldOf(string(s.found.text))
		}
		return s.match < 0 || k.code == keyTab
	}
	return true
}

func (c *composer) showMatch(before int, skip string) {
	s := c.search
	query := c.folds.expand(s.query.text)
	match := c.history.find(query, before, skip)
	if match < 0 {
		return
	}
	text := c.folds.message(c.history.entries[match])
	s.match, s.found = match, fieldOf(text)
	// A long entry is scrolled to the match.
	if head, _, ok := strings.Cut(strings.ToLower(text), strings.ToLower(query)); ok {
		s.found.cursor = len([]rune(head))
	}
}

func (p painter) searchView(s *search, draftPrompt string, draft *field, height int) view {
	prompt, shown := "search: ", &s.found
	if s.match < 0 {
		shown = draft
		if len(s.query.text) > 0 {
			prompt = "no match: "
		}
	}
	v := p.fieldView(prompt, &s.query, max(height/2, 1))
	if room := height - len(v.rows); room > 0 {
		above := p.fieldView(draftPrompt, shown, room).rows
		v.rows = append(above, v.rows...)
		v.cursor.row += len(above)
	}
	return v
}
