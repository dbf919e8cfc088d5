// Package mention finds the files that a message names as @path, and completes such names.
package mention

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"agentrc/internal/paths"
	"agentrc/internal/text"
)

const (
	// maxName bounds the bytes after an @ that are tried as a name.
	maxName = 1024
	// maxSearches bounds the names in one message that are looked for among all files.
	maxSearches = 20
)

// Mention is a file that a message names.
type Mention struct {
	// Text is as it was written.
	Text string
	// Path is absolute, or empty if there is no such file.
	Path string
	// From and To are its first and last line, or zero for all of it.
	From, To int
}

// Find returns the mentions of a message. The full path of an image is one without an @ too.
// A miss is left out if it looks like code, such as a decorator.
func (f *Files) Find(ctx context.Context, message string) (found []Mention) {
	searches, inCode := 0, false
	for line := range strings.Lines(message) {
		for at := 0; at < len(line); at++ {
			if line[at] == '`' {
				inCode = !inCode
			}
			if !startsName(line, at) {
				continue
			}
			m, name := f.read(line[at:])
			rest := line[at+len(m.Text):]
			isDecorator := strings.HasPrefix(rest, "(") || line != message && strings.TrimSpace(line) == m.Text
			switch {
			case line[at] != '@' && !isImage(name):
				continue
			case m.Path != "":
			case inCode, isDecorator && !strings.ContainsAny(name, "./"), !strings.ContainsFunc(name, unicode.IsLetter):
				continue
			case searches < maxSearches:
				searches++
				m.Path = f.only(ctx, name)
			}
			found = append(found, m)
			at += len(m.Text) - 1
		}
	}
	return found
}

// startsName reports whether an @ or an absolute path begins a word here. Scripts
// such as Chinese put no space before one, but an address has Latin letters there.
func startsName(line string, at int) bool {
	if line[at] != '@' && line[at] != '/' && !strings.HasPrefix(line[at:], "'/") {
		return false
	}
	before, _ := utf8.DecodeLastRuneInString(line[:at])
	if at == 0 || unicode.IsSpace(before) {
		return true
	}
	return line[at] == '@' && (strings.ContainsRune(`([{"',;:`, before) || needsNoSpace(before))
}

func needsNoSpace(r rune) bool {
	return r >= utf8.RuneSelf && !unicode.In(r, unicode.Latin, unicode.Inherited)
}

func isImage(name string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(filepath.Ext(name)))
}

var lineRange = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?::|#L)(\d{1,9})(?:-L?(\d{1,9}))?`)
})

// read takes the mention that line starts with, and returns the name in it too.
func (f *Files) read(line string) (m Mention, name string) {
	written := strings.TrimPrefix(line, "@")
	name, rest, quoted := cutQuoted(written)
	if !quoted {
		end := f.endOf(written[:wordLength(written)])
		name, rest = unescape(written[:end]), written[end:]
	}
	if lines := lineRange().FindStringSubmatch(rest); lines != nil {
		from, _ := strconv.Atoi(lines[1]) // nine digits fit
		to, _ := strconv.Atoi(cmp.Or(lines[2], lines[1]))
		m.From, m.To, rest = max(min(from, to), 1), max(from, to, 1), rest[len(lines[0]):]
	}
	m.Text, m.Path = line[:len(line)-len(rest)], f.existing(name)
	return m, name
}

func cutQuoted(written string) (name, rest string, quoted bool) {
	if written == "" || written[0] != '"' && written[0] != '\'' {
		return "", "", false
	}
	return strings.Cut(written[1:], written[:1])
}

// wordLength ends a word at white space of ASCII only, since a screenshot's name may hold another.
func wordLength(written string) int {
	for i := 0; i < min(len(written), maxName); i++ {
		if strings.HasPrefix(written[i:], `\ `) {
			i++
		} else if written[i] <= ' ' {
			return i
		}
	}
	return min(len(written), maxName)
}

// endOf returns where the name in a word ends: after the longest that exists, or else where it seems to.
func (f *Files) endOf(word string) int {
	seeming := len(word)
	for end := len(word); end > 0; end-- {
		if !mayEnd(word[:end], word[end:]) {
			continue
		}
		if f.existing(unescape(word[:end])) != "" {
			return end
		}
		next, _ := utf8.DecodeRuneInString(word[end:])
		if unicode.IsPunct(next) || text.IsAlphanumeric(rune(word[end-1])) {
			seeming = end
		}
	}
	return seeming
}

// mayEnd reports whether rest could be the sentence going on.
func mayEnd(name, rest string) bool {
	next, _ := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "":
		return true
	case strings.HasSuffix(name, "."), !utf8.RuneStart(rest[0]):
		return false
	case next == '.':
		return len(rest) == 1 || !text.IsAlphanumeric(rune(rest[1]))
	}
	return strings.ContainsRune(",;:!?()]}\"'#`", next) || needsNoSpace(next)
}

// existing returns the absolute path of a name, if there is such a file.
func (f *Files) existing(name string) string {
	path := paths.Abs(f.dirs.Dir, f.dirs.Home, name)
	if _, err := os.Stat(path); err != nil || name == "" {
		return ""
	}
	return path
}

var (
	escaped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\([ [:punct:]])`) })
	escaper = strings.NewReplacer(`\`, `\\`, " ", `\ `, "'", `\'`, `"`, `\"`)
)

func unescape(written string) string { return escaped().ReplaceAllString(written, "$1") }

// Of writes a path as a mention.
func Of(path string) string { return "@" + escaper.Replace(path) }

// Dropped rewrites as mentions what a terminal pastes for dropped files. For any other text it returns "".
func Dropped(pasted string) string {
	if whole := strings.TrimSpace(pasted); isFile(whole) {
		return Of(whole) + " "
	}
	var mentions strings.Builder
	for _, word := range text.Words(strings.ReplaceAll(pasted, `\ `, "\x00")) {
		path := unescape(strings.ReplaceAll(word, "\x00", " "))
		if address, err := url.Parse(word); err == nil && address.Scheme == "file" {
			path = address.Path
		}
		if !isFile(path) {
			return ""
		}
		mentions.WriteString(Of(path) + " ")
	}
	return mentions.String()
}

func isFile(path string) bool {
	if !filepath.IsAbs(path) {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
