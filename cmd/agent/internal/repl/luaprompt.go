package repl

import (
	"fmt"
	"slices"
	"strings"

	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/render"
)

const maxStatuses = 20

// luaStatus is a text that agent.ui.status has set.
type luaStatus struct{ name, text string }

// isPlain reports whether there is no draft to change, and no live rows.
func (t *Terminal) isPlain() bool {
	open := t.current()
	return !t.redraws || open != nil && open.IsPlain()
}

// Draft implements frontend.Prompt.
func (t *Terminal) Draft() (string, error) {
	if t.isPlain() {
		return "", frontend.ErrNoPrompt
	}
	if early := t.earlyDraft.Load(); early != nil {
		return *early, nil
	}
	if open := t.prompt.Load(); open != nil {
		return open.Draft(), nil
	}
	return "", nil
}

// ReplaceDraft implements frontend.Prompt.
func (t *Terminal) ReplaceDraft(text string) error {
	if t.isPlain() {
		return frontend.ErrNoPrompt
	}
	t.earlyDraft.Store(&text)
	t.passDraft()
	return nil
}

// passDraft gives the editor what Lua has written, if the prompt is open.
func (t *Terminal) passDraft() {
	if open := t.prompt.Load(); open != nil {
		if text := t.earlyDraft.Swap(nil); text != nil {
			open.ReplaceDraft(*text)
		}
	}
}

// SetStatus implements frontend.Prompt.
func (t *Terminal) SetStatus(name, text string) (err error) {
	if t.isPlain() {
		return frontend.ErrNoPrompt
	}
	t.updateSoon(func(v *view, _ render.Style) string {
		at := slices.IndexFunc(v.statuses, func(status luaStatus) bool { return status.name == name })
		switch {
		case at >= 0 && text == "":
			v.statuses = slices.Delete(v.statuses, at, at+1)
		case at >= 0:
			v.statuses[at].text = text
		case text == "":
		case len(v.statuses) == maxStatuses:
			err = fmt.Errorf("there are %d statuses already", maxStatuses)
		default:
			v.statuses = append(v.statuses, luaStatus{name, text})
		}
		return ""
	})
	return err
}

// ClearStatuses implements frontend.Prompt.
func (t *Terminal) ClearStatuses() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.view.statuses = nil // the job that has ended the session draws next
}

// statusRows puts the statuses on one row, in the order of their first setting.
func statusRows(style render.Style, statuses []luaStatus) []string {
	if len(statuses) == 0 {
		return nil
	}
	texts := make([]string, len(statuses))
	for i, status := range statuses {
		texts[i] = style.Status(status.text)
	}
	return []string{style.Colored(strings.Join(texts, style.Dim(separator)), style.Width)}
}
