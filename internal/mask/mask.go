// Package mask keeps secrets out of what reaches the model and the logs.
package mask

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	markOpen, markClose = "[masked:", "]"
	redactedName        = "redact"
	// MinKeyLength keeps a placeholder key such as "none" from matching ordinary text.
	MinKeyLength = 8
	// minGuessedLength is longer, since a variable's name is only a hint.
	minGuessedLength = 12
)

type secret struct{ name, value string }

// Masker replaces secrets by marks such as [masked:GITHUB_TOKEN]. It is safe
// for concurrent use, and the zero value masks only embedded credentials.
type Masker struct {
	mu sync.RWMutex
	// secrets are sorted longest first, so that one within another leaves no rest.
	secrets  []secret
	patterns []*regexp.Regexp

	sources sources
}

// AddEnviron masks the secrets in variables, but for those that ordinary text could hold too.
func (m *Masker) AddEnviron(environ []string) {
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		for _, found := range secretsOf(name, value) {
			m.Add(name, found)
		}
	}
}

// secretsOf returns what is worth looking for in any text, out of one value.
func secretsOf(name, value string) []string {
	if isPlainVariable(name, value) {
		return nil
	}
	found := append(secretsWithin(value), logonPassword(name, value))
	found = slices.DeleteFunc(found, func(part string) bool { return !isDistinctive(part) })
	long := len(value) >= minGuessedLength
	if isWholeSecret(name, value) && (long || isDistinctive(value)) {
		found = append(found, value)
	}
	return found
}

// sampleWords are what people make up a password from, where it guards nothing.
var sampleWords = []string{
	"secret", "passw", "token", "key", "change", "your", "example", "test", "dev", "local", "admin", "postgres",
}

// isDistinctive reports whether a value is unlike the words and names in source code.
func isDistinctive(value string) bool {
	switch {
	case len(value) < MinKeyLength, strings.ContainsAny(value[:1], "$<{%"), strings.Contains(value, markOpen):
		return false
	case isStockPassword(value), strings.Trim(value, "xX*") == "":
		return false
	case hasDigit(value) && !madeOf(value, digits+".-"):
		return true
	case madeOf(value, lowerLetters+"_-. "), madeOf(value, upperLetters+"_"):
		lower := strings.ToLower(value)
		return len(value) >= 16 &&
			!slices.ContainsFunc(sampleWords, func(word string) bool { return strings.Contains(lower, word) })
	}
	return len(value) >= minGuessedLength
}

var stockPasswords = []string{"password", "pass", "secret", "test", "admin", "root", "postgres", "changeme"}

// isStockPassword knows the likes of password123, of which tests are full.
func isStockPassword(value string) bool {
	value = strings.TrimSuffix(strings.ToLower(value), "!")
	word := strings.TrimRight(value, digits)
	return slices.Contains(stockPasswords, word) && strings.HasPrefix(word+"1234567890", value)
}

var placeholders = []string{
	"not-needed", "not_needed", "not-required", "lm-studio", "sk-no-key-required", "no-key-required", "your-api-key",
}

// Add masks value. If it has several lines, each is masked by itself, since tools number and cut lines.
func (m *Masker) Add(name, value string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		known := slices.ContainsFunc(m.secrets, func(s secret) bool { return s.value == line })
		// The head and the end of a key are no secret, and other keys are found by them.
		frame := strings.HasPrefix(line, "-----") && strings.HasSuffix(line, "-----") && strings.Count(line, "-----") == 2
		if len(line) >= MinKeyLength && !isPlaceholder(line) && !known && !frame {
			m.secrets = append(m.secrets, secret{name, line})
		}
	}
	slices.SortStableFunc(m.secrets, func(a, b secret) int { return cmp.Compare(len(b.value), len(a.value)) })
}

func (m *Masker) count() int {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return len(m.secrets)
}

// isPlaceholder knows what people give as the key of a server that wants none.
// Masking a plain word would garble ordinary text.
func isPlaceholder(value string) bool {
	return len(value) < minGuessedLength && madeOf(value, lowerLetters) ||
		slices.Contains(placeholders, strings.ToLower(value))
}

// AddPattern masks whatever pattern matches.
func (m *Masker) AddPattern(pattern *regexp.Regexp) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.patterns = append(m.patterns, pattern)
}

// Mask returns text without its secrets. Masking twice changes nothing more.
func (m *Masker) Mask(text string) string { return m.maskAfter(&lineMasker{}, text) }

// maskAfter masks text that follows what lines has seen.
func (m *Masker) maskAfter(lines *lineMasker, text string) string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for _, s := range m.secrets {
		if strings.Contains(text, s.value) {
			mark := Mark(s.name)
			text = m.betweenMarks(text, func(part string) string { return strings.ReplaceAll(part, s.value, mark) })
		}
	}
	text = lines.mask(maskEmbedded(text))
	for _, pattern := range m.patterns {
		text = m.betweenMarks(text, func(part string) string {
			return pattern.ReplaceAllLiteralString(part, markOpen+redactedName+markClose)
		})
	}
	return text
}

// betweenMarks changes the text around the marks, and keeps those as they are.
func (m *Masker) betweenMarks(text string, change func(string) string) string {
	var changed strings.Builder
	for {
		at, mark := m.findMark(text)
		if at < 0 {
			return changed.String() + change(text)
		}
		changed.WriteString(change(text[:at]) + mark)
		text = text[at+len(mark):]
	}
}

// findMark finds the first mark that this masker could have made.
func (m *Masker) findMark(text string) (at int, mark string) {
	for from := 0; ; {
		found := strings.Index(text[from:], markOpen)
		if found < 0 {
			return -1, ""
		}
		at, from = from+found, from+found+len(markOpen)
		if strings.HasPrefix(text[at:], embeddedMark) {
			return at, embeddedMark
		}
		if len(m.patterns) > 0 && strings.HasPrefix(text[from:], redactedName+markClose) {
			return at, markOpen + redactedName + markClose
		}
		for _, s := range m.secrets {
			if strings.HasPrefix(text[from:], s.name+markClose) {
				return at, markOpen + s.name + markClose
			}
		}
	}
}

// MarkIn returns the first mark in text, or "" if there is none.
func (m *Masker) MarkIn(text string) string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	_, mark := m.findMark(text)
	if mark == "" && strings.Contains(text, markOpen) {
		return fileMark().FindString(text)
	}
	return mark
}
