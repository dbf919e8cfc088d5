package skills

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"agentrc/internal/text"
)

const (
	mainFile = "SKILL.md"
	// maxDescription is the limit of the Agent Skills format, in bytes here.
	maxDescription = 1024
)

// Scope says whose a skill is. The later ones win a clash of names.
type Scope int

// The scopes.
const (
	Bundled Scope = iota
	User
	Project
)

func (s Scope) String() string { return [...]string{"bundled", "user", "project"}[s] }

// Skill is a folder with a SKILL.md.
type Skill struct {
	// Name is the folder's, and Description is one line.
	Name, Description string
	// Path is that of the SKILL.md, with links unresolved. It is empty for a bundled skill.
	Path  string
	Scope Scope
	// Plugin is the one that it is part of, if any.
	Plugin Plugin
	// UserInvocable makes it a slash command, and ModelInvocable offers it to the model.
	UserInvocable, ModelInvocable bool
	// ArgumentHint says what to type after the name.
	ArgumentHint string
}

// document is the content of a SKILL.md.
type document struct {
	// Skill has only what the content tells.
	Skill
	// arguments names the positional arguments.
	arguments []string
	body      string
	// content is the whole file, and values its front matter.
	content string
	values  map[string]string
}

func parse(content string) (document, error) {
	values, body, err := FrontMatter(content)
	if err != nil {
		return document{}, err
	}
	doc := document{body: cmp.Or(body, values["description"]), content: content, values: values}
	if doc.body == "" {
		return document{}, errors.New("it has no instructions")
	}
	// Cloned, or a list of skills would hold on to all their files.
	doc.Description = strings.Clone(clip(cmp.Or(values["description"], summary(body)), maxDescription))
	doc.ArgumentHint = strings.Clone(clip(values["argument-hint"], maxDescription))
	separates := func(r rune) bool { return strings.ContainsRune(`[], "'`, r) }
	for _, name := range strings.FieldsFunc(values["arguments"], separates) {
		if strings.HasSuffix(name, ":") { // a list of maps, from some other format
			doc.arguments = nil
			break
		} else if name != "-" {
			doc.arguments = append(doc.arguments, name)
		}
	}
	userInvocable, err := flag(values, "user-invocable", true)
	userOnly, other := flag(values, "disable-model-invocation", false)
	doc.UserInvocable, doc.ModelInvocable = userInvocable, !userOnly
	return doc, cmp.Or(err, other)
}

func flag(values map[string]string, key string, unset bool) (bool, error) {
	word, _, _ := strings.Cut(strings.ToLower(values[key]), " #")
	switch word {
	case "":
		return unset, nil
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%s must be true or false, not %.40q", key, values[key])
}

// summary stands in for a missing description: the first line of prose, else the first heading.
func summary(body string) (heading string) {
	for line := range strings.Lines(body) {
		line = text.OneLine(line)
		switch {
		case strings.HasPrefix(line, "#"):
			heading = cmp.Or(heading, strings.TrimLeft(line, "# "))
		case strings.HasPrefix(line, "```"):
			return heading
		case strings.ContainsFunc(line, unicode.IsLetter) && line[0] != '<':
			return line
		}
	}
	return heading
}

// clip cuts text to room bytes, after a word if one ends near there.
func clip(text string, room int) string {
	const ellipsis = "…"
	if len(text) <= room {
		return text
	}
	end := max(0, room-len(ellipsis))
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	if space := strings.LastIndexByte(text[:end+1], ' '); space > end*3/4 {
		end = space
	}
	return text[:end] + ellipsis
}
