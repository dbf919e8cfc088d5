package mask

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentrc/internal/secretfile"
)

const (
	keyHint, diffHint, dotenvHint = "PRIVATE KEY", "diff --git ", ".env"
	// minKeyLine is the shortest text that is taken for the start of a key.
	minKeyLine = 12
)

// lineHints: text with none of these starts nothing that a lineMasker looks for.
var lineHints = []string{keyHint, diffHint, dotenvHint}

// keyStart finds the head of a private key. Its group is what follows of the key in the same line, as in JSON.
var keyStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\\+[rn]| )*` +
		`([A-Za-z0-9+/=]{12,}(?:(?:\\+[rn/]| )+[A-Za-z0-9+/=]+)*)?`)
})

// lineMasker masks what only the lines before it show to be secret.
type lineMasker struct {
	// inKey is set after the head of a private key, and inBody once a line of it has been seen.
	inKey, inBody bool
	// inSettings is set within the diff of a file such as .env.
	inSettings bool
}

func (l *lineMasker) idle() bool { return !l.inKey && !l.inSettings }

func (l *lineMasker) mask(text string) string {
	if l.idle() && !containsAny(text, lineHints) {
		return text
	}
	var masked strings.Builder
	masked.Grow(len(text))
	for text != "" {
		end := strings.IndexAny(text, "\r\n")
		if end < 0 {
			masked.WriteString(l.maskLine(text))
			break
		}
		masked.WriteString(l.maskLine(text[:end]))
		masked.WriteByte(text[end])
		text = text[end+1:]
	}
	return masked.String()
}

func (l *lineMasker) maskLine(line string) string {
	if l.inKey {
		line = l.maskKeyBody(line)
	}
	if strings.Contains(line, keyHint) {
		line = l.maskKeyStart(line)
	}
	switch {
	case strings.HasPrefix(line, diffHint):
		l.inSettings = secretfile.HoldsSettings(path.Base(strings.TrimSuffix(line, `"`)))
	case l.inSettings && (line == "" || strings.ContainsAny(line[:1], "+- @")):
		return maskSettings(line)
	case strings.HasPrefix(line, "commit "), strings.HasPrefix(line, "diff "):
		l.inSettings = false
	case strings.Contains(line, dotenvHint):
		return maskFound(line)
	}
	return line
}

// maskFound masks a line that a search found in a .env file, such as HEAD:.env:3:KEY=value.
func maskFound(line string) string {
	fields := strings.SplitN(line, ":", 3)
	at := 0
	for _, field := range fields[:len(fields)-1] {
		at += len(field) + 1
		if strings.ContainsAny(field, " \t") {
			break
		}
		if name := path.Base(field); strings.HasPrefix(name, dotenvHint) && secretfile.HoldsSettings(name) {
			return line[:at] + maskSettings(line[at:])
		}
	}
	return line
}

func (l *lineMasker) maskKeyStart(line string) string {
	var masked strings.Builder
	done := 0
	for _, at := range keyStart().FindAllStringSubmatchIndex(line, -1) {
		l.inKey, l.inBody = !strings.Contains(line[at[1]:], "-----END"), false
		if at[2] >= 0 && isKeyText(line[at[2]:at[3]]) {
			masked.WriteString(line[done:at[2]] + embeddedMark)
			done = at[3]
		}
	}
	return masked.String() + line[done:]
}

func isKeyText(text string) bool { return len(text) >= minKeyLine && hasDigit(text) || len(text) >= 60 }

// keyFields may stand between the head of a key and its body.
var keyFields = []string{"Proc-Type:", "DEK-Info:", "Version:", "Comment:"}

// maskKeyBody masks a line of a key, which may be numbered, quoted or part of a diff.
// Any other line ends the key, so code that only mentions a key's head is left alone.
func (l *lineMasker) maskKeyBody(line string) string {
	if strings.Contains(line, "-----END") {
		l.inKey = false
		return line
	}
	content := strings.TrimRight(line, " \t\"'`,;+\\")
	content = strings.TrimSuffix(strings.TrimSuffix(content, `\n`), `\r`)
	before := strings.TrimRight(content, base64Chars)
	if before == "" && strings.HasPrefix(content, "+") {
		before = "+"
	}
	body, margin := content[len(before):], strings.Trim(before, " \t\"'`+#")
	// A search puts the file's name before the line.
	bare := madeOf(margin, digits+" \t|") || strings.HasSuffix(margin, ":") || strings.HasSuffix(margin, "-")
	switch {
	case containsAny(line, keyFields), bare && madeOf(body, digits) && len(body) < minKeyLine:
		return line
	case bare && (isKeyText(body) || l.inBody && len(body)%4 == 0):
		l.inBody = true
		return before + embeddedMark + line[len(content):]
	}
	l.inKey = false
	return line
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
