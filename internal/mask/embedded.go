package mask

import (
	"regexp"
	"strings"
	"sync"
)

const embeddedMark = markOpen + "credential" + markClose

// embeddedPattern finds a credential by where it stands. Its group is the credential.
type embeddedPattern struct {
	// hint is the literal text with which the pattern starts. Without it, the pattern is not even compiled.
	hint    string
	pattern func() *regexp.Regexp
}

func after(hint, rest string) embeddedPattern {
	return embeddedPattern{hint, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(hint + rest) })}
}

const (
	headerGap = `\\?["']?\]? ?[:=,] ?\[?\\?["']?`
	schemes   = headerGap + `(?i:bearer|basic|token) ([\w.+/=~-]{12,})`
	// A key has no dots, unlike the expression that gives it in source code.
	keyHeader = `(?i:-key)\\?["']?: \\?["']?([\w+/=-]{20,})(?:[\s"'\\]|$)`
)

var embedded = []embeddedPattern{
	after("://", `[\w.%+-]*:([\w.%+=~!*^&-]{12,})@`),
	after("://", `([\w-]{20,})@`),
	after("_auth", `Token ?= ?"?([\w.+/=-]{12,})`),
	after("_auth", ` ?= ?"?([A-Za-z0-9+/=]{12,})(?:"|\r|\n|$)`),
	after("uthorization", schemes),
	after("UTHORIZATION", schemes),
	after("x-api", keyHeader),
	after("X-A", `(?i:pi)`+keyHeader),
}

var embeddedHints = []string{"://", "_auth", "uthorization", "UTHORIZATION", "x-api", "X-A"}

func maskEmbedded(text string) string {
	for _, e := range embedded {
		if !strings.Contains(text, e.hint) {
			continue
		}
		text = e.pattern().ReplaceAllStringFunc(text, func(found string) string {
			at := e.pattern().FindStringSubmatchIndex(found)
			// With no digit or padding, it is most likely a sample.
			if credential := found[at[2]:at[3]]; !hasDigit(credential) && !strings.HasSuffix(credential, "=") {
				return found
			}
			return found[:at[2]] + embeddedMark + found[at[3]:]
		})
	}
	return text
}
