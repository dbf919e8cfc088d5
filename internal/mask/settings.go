package mask

import (
	"iter"
	"regexp"
	"strings"
	"sync"
)

// setting is a name and its value, which lies from start to end in the text.
type setting struct {
	name, value string
	start, end  int
}

// settingPattern fits .env, INI, TOML, YAML and JSON alike. The value is in one of the last three groups.
var settingPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([A-Za-z_][\w.-]*)["']?[ \t]*[=:][ \t]*` +
		`(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|((?:Bearer |Basic |ssh-\w+ )?[^\s"'{\[][^\s"]*))`)
})

func settingsIn(text string) iter.Seq[setting] {
	return func(yield func(setting) bool) {
		for _, at := range settingPattern().FindAllStringSubmatchIndex(text, -1) {
			found := setting{name: text[at[2]:at[3]], start: max(at[4], at[6], at[8]), end: max(at[5], at[7], at[9])}
			if strings.HasPrefix(text[at[3]:], "://") { // a bare URL
				found.name, found.start = "URL", at[2]
			}
			found.value = text[found.start:found.end]
			// A command is no secret, and must stay in sight of whoever approves it.
			if strings.Contains(found.value, "$(") {
				continue
			}
			if !yield(found) {
				return
			}
		}
	}
}

// maskSettings masks each value in a line that may be secret.
func maskSettings(line string) string {
	var masked strings.Builder
	done := 0
	for s := range settingsIn(line) {
		if MayBeSecret(s.name, s.value) && !strings.Contains(s.value, markOpen) {
			masked.WriteString(line[done:s.start] + embeddedMark)
			done = s.end
		}
	}
	return masked.String() + line[done:]
}
