package mask

import (
	"regexp"
	"strings"
	"sync"
)

var marks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:\[masked:[^\[\]\n]*\])+`) })

// ShowAdded takes masked, which is text with its marks, and keeps only those that stand for something in old.
func ShowAdded(old, text, masked string) string {
	found, between := marks().FindAllString(masked, -1), marks().Split(masked, -1)
	rest, fits := strings.CutPrefix(text, between[0])
	var shown strings.Builder
	shown.WriteString(between[0])
	for i, mark := range found {
		var hidden string
		next := between[i+1]
		switch {
		case !fits:
			return text
		case i == len(found)-1:
			hidden, fits = strings.CutSuffix(rest, next)
		default:
			hidden, rest, fits = strings.Cut(rest, next)
		}
		if strings.Contains(old, hidden) {
			hidden = mark
		}
		shown.WriteString(hidden + next)
	}
	if !fits {
		return text
	}
	return shown.String()
}
