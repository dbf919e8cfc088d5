// Package keyname names the keys that a user may bind.
package keyname

import (
	"fmt"
	"regexp"
	"strings"
)

// Parse returns the one spelling of a key's name, such as ctrl-p for Ctrl+P, or why it cannot be bound.
func Parse(given string) (string, error) {
	name := strings.ReplaceAll(strings.ToLower(given), "+", "-")
	if use := keptFor(name); use != "" {
		return "", fmt.Errorf("%s cannot be bound, since it %s", Label(name), use)
	}
	if known, _ := regexp.MatchString(`^(ctrl-[a-z]|alt-[a-z0-9]|f[1-9]|f1[0-2])$`, name); !known {
		const choices = "ctrl- and a letter, alt- and a letter or digit, or f1 to f12"
		return "", fmt.Errorf("unknown key %q; write %s", given, choices)
	}
	return name, nil
}

// keptFor says what a key does that the user must always have.
func keptFor(name string) string {
	switch name {
	case "ctrl-c", "esc", "escape":
		return "stops what is running"
	case "ctrl-d":
		return "leaves"
	case "ctrl-z":
		return "suspends the agent"
	case "ctrl-o":
		return "shows each call as it really was"
	case "shift-tab":
		return "changes the mode"
	case "ctrl-m", "ctrl-j":
		return "is Enter to a terminal"
	case "ctrl-i":
		return "is Tab to a terminal"
	case "ctrl-h":
		return "is Backspace to a terminal"
	case "enter", "tab", "backspace", "up", "down", "left", "right":
		return "is needed for writing a message"
	}
	return ""
}

// Label writes a name as help does: Ctrl-P.
func Label(name string) string {
	words := strings.Split(name, "-")
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "-")
}

// Of names the key for which a terminal sends a sequence. It is empty if the key has no name.
func Of(sequence string) string {
	switch {
	case len(sequence) == 1 && sequence[0] >= 1 && sequence[0] <= 26:
		return "ctrl-" + string(rune('a'+sequence[0]-1))
	case len(sequence) == 2 && sequence[0] == '\x1b':
		return "alt-" + sequence[1:]
	}
	for i, forms := range functionKeys {
		for form := range strings.FieldsSeq(forms) {
			if sequence == "\x1b"+form {
				return fmt.Sprint("f", i+1)
			}
		}
	}
	return ""
}

// functionKeys holds what follows the Esc, from F1 on: in xterm, then in rxvt and by kitty's protocol.
var functionKeys = [...]string{
	"OP [11~ [P", "OQ [12~ [Q", "OR [13~", "OS [14~ [S", "[15~", "[17~", "[18~", "[19~", "[20~", "[21~", "[23~", "[24~",
}
