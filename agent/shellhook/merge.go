package shellhook

import (
	"fmt"
	"slices"
	"strings"
)

// Describe gives each hook as one line that says all of when and what it runs.
func (f *File) Describe() (lines []string) {
	for _, h := range f.handlers {
		lines = append(lines, h.describe())
	}
	return lines
}

// Names gives each hook's event and place.
func (f *File) Names() (names []string) {
	for _, h := range f.handlers {
		names = append(names, fmt.Sprintf("%s (%s)", h.event, h.source))
	}
	return names
}

// Drop removes the hooks that another file has too, and reports whether there were any.
func (f *File) Drop(other *File) bool {
	known, before := other.Describe(), len(f.handlers)
	f.handlers = slices.DeleteFunc(f.handlers, func(h handler) bool { return slices.Contains(known, h.describe()) })
	return len(f.handlers) < before
}

func (h handler) describe() string {
	when := string(h.event)
	if h.matcher.pattern != nil {
		when += fmt.Sprintf(" %q", h.matcher.pattern)
	} else if len(h.matcher.names) > 0 {
		when += " " + strings.Join(h.matcher.names, "|")
	}
	if h.filter != nil {
		when += fmt.Sprintf(" if %q", h.filter.tool+"("+h.filter.pattern+")")
	}
	if h.async {
		when += " async"
	}
	if h.args != nil {
		return fmt.Sprintf("%s, with no shell: %q", when, append([]string{h.command}, h.args...))
	}
	return when + ": " + strings.ReplaceAll(h.command, "\n", "\n\t")
}
