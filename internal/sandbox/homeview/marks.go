package homeview

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"agentrc/internal/mask"
)

const mark = "hidden-by-the-sandbox"

type replacement struct {
	pattern *regexp.Regexp
	with    string
}

// word is found in the name of a setting that may hold a credential.
const word = `(?:token|pass(?:w|phrase|\b)|pwd|secret|_auth|authident|authoriz|cookie|credentials\b|header|key\b)`

// secretSetting matches a line of INI, TOML, YAML or properties. Its group is all before the value.
var secretSetting = sync.OnceValue(func() *regexp.Regexp {
	const name = `["']?[^\s=#<\[]*` + word + `[\w.-]*["']?`
	const value = `(?:"""(?s:.*?)"""|(?:.*\\\r?\n)*.*)`
	return regexp.MustCompile(`(?im)^([ \t#;]*` + name + `(?:[ \t]*[=:][ \t]*|[ \t]+"))` + value)
})

// replacements find the credentials that lie within a line: in a URL, in XML or in a script.
var replacements = sync.OnceValue(func() []replacement {
	const element = `<(?:[\w.-]*` + word + `[\w.-]*|value)(?:\s[^>]*)?>`
	return []replacement{
		{regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*-----`), mark},
		{regexp.MustCompile(`(?i)(https?://)[^/\s"']+@`), "${1}" + mark + "@"},
		{regexp.MustCompile(`(://[^/\s:@]*:)[^/\s]+@`), "${1}" + mark + "@"},
		{regexp.MustCompile(`(?i)([?&][\w-]*` + word + `[\w-]*=|/t/)[^&/\s"']+`), "${1}" + mark},
		{regexp.MustCompile(`(?is)(` + element + `)(?:<!\[CDATA\[.*?\]\]>|[^<]*[^<\s][^<]*)`), "${1}" + mark},
		{regexp.MustCompile(`(?i)(\b[\w-]*` + word + `[\w-]*(?:=| = \\?["']))[^\s"'\\;&]+`), "${1}" + mark},
	}
})

// Mark returns a file of settings with a mark for each value that may be a credential.
func Mark(path, text string) string {
	if filepath.Base(path) == ".npmrc" {
		text = onlyAssignments(text)
	}
	text = secretSetting().ReplaceAllStringFunc(text, markValue)
	for _, r := range replacements() {
		text = r.pattern.ReplaceAllString(text, r.with)
	}
	return markLikeVariables(text)
}

// repositoryReplacements find the credentials that clones, CI jobs and helpers leave in a repository's settings.
var repositoryReplacements = sync.OnceValue(func() []replacement {
	return []replacement{
		{regexp.MustCompile(`(://[^/\s:@]*:)[^/\s]+@`), "${1}" + mark + "@"},
		{regexp.MustCompile(`(://)[\w.-]{20,}(:[^/\s]*)?@`), "${1}" + mark + "${2}@"},
		{regexp.MustCompile(`(?im)^([ \t]*(?:extraheader|[\w-]*(?:token|password|pass))[ \t]*= *)\S.*`), "${1}" + mark},
		{regexp.MustCompile(`(password=)[^\s"'\\;&$]+`), "${1}" + mark},
	}
})

// MarkRepository is Mark for a repository's own settings. It marks less, since a branch may have any name.
func MarkRepository(text string) string {
	for _, r := range repositoryReplacements() {
		text = r.pattern.ReplaceAllString(text, r.with)
	}
	return text
}

// markLikeVariables marks what the patterns missed, where it would be marked as a variable of this or a plain name.
func markLikeVariables(text string) string {
	var marked strings.Builder
	for line := range strings.Lines(text) {
		name, rest, _ := strings.Cut(line, "=")
		value := strings.Trim(rest, " \t\r\n\"'")
		secret := mask.MayBeSecret(strings.TrimSpace(name), value) || mask.MayBeSecret("value", value)
		if secret && !strings.Contains(value, mark) {
			line = name + "=" + strings.Replace(rest, value, mark, 1)
		}
		marked.WriteString(line)
	}
	return marked.String()
}

// markValue keeps the quotes that a format may need, and a switch such as useToken = false.
func markValue(line string) string {
	name := secretSetting().FindStringSubmatch(line)[1]
	value := strings.TrimSpace(line[len(name):])
	switch {
	case value == "" || value == "true" || value == "false":
		return line
	case strings.HasSuffix(name, `"`):
		return name + mark + `"`
	case strings.ContainsAny(value[:1], `"'`):
		return name + `"` + mark + `"`
	}
	return name + mark
}

func onlyAssignments(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if strings.Contains(line, "=") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
