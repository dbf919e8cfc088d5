package repl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/render"
	"agentrc/permissions"
)

// statusRow is the row above the prompt.
type statusRow struct {
	event.Status
	effort, branch string
	// name is the session's, for the window's title.
	name  string
	tasks int
	// custom, if not nil, is what the user's status_line gave.
	custom *string
}

// A statusPart of a higher rank stays longer as the window narrows.
type statusPart struct {
	text string
	rank int
}

func (s statusRow) rows(style render.Style) []string {
	switch {
	case s.custom != nil && *s.custom != "":
		return []string{style.Status(*s.custom)}
	case s.custom != nil || s.Mode == "":
		return nil
	}
	room := style.Width - len(s.Mode)
	parts := s.parts()
	for len(parts) > 1 && render.Cells(joinParts(parts)) > room {
		least := slices.MinFunc(parts, func(a, b statusPart) int { return cmp.Compare(a.rank, b.rank) })
		parts = slices.DeleteFunc(parts, func(part statusPart) bool { return part == least })
	}
	return []string{modeLabel(style, s.Mode) + style.Dim(render.Line(joinParts(parts), room))}
}

func (s statusRow) parts() []statusPart {
	parts := []statusPart{{" (Shift-Tab)", 0}}
	add := func(rank int, shown bool, text string) {
		if shown {
			parts = append(parts, statusPart{separator + render.Line(text, 40), rank})
		}
	}
	model := cmp.Or(s.Model, s.Provider) // a local server names its model only when asked
	if s.effort != config.DefaultEffort {
		model += " " + s.effort
	}
	add(6, s.tasks > 0, fmt.Sprintf("%d in background", s.tasks))
	add(3, true, model)
	add(2, s.Approval != "normal", "soft approval "+s.Approval)
	add(1, s.branch != "", s.branch)
	add(5, s.Context > 0, fmt.Sprintf("%.0f%%", 100*s.Context))
	add(4, s.Usage.Cost > 0, dollars(s.Usage.Cost))
	return parts
}

func joinParts(parts []statusPart) string {
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(part.text)
	}
	return text.String()
}

func modeLabel(style render.Style, mode permissions.Mode) string {
	label := style.Bold(string(mode))
	switch mode {
	case permissions.ModeAuto:
		return style.Red(label)
	case permissions.ModeEdit:
		return style.Magenta(label)
	case permissions.ModeAsk:
		return style.Green(label)
	default:
		return style.Cyan(label)
	}
}

func dollars(cost float64) string {
	if cost < 0.005 {
		return "<$0.01"
	}
	return fmt.Sprintf("$%.2f", cost)
}
