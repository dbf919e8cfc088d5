package skills

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// maxInserted is more than the largest context window holds.
const maxInserted = 16 << 20

// placeholder takes in the whole of $10, $1.50 and $ARGUMENTS_FILE, so that they are left alone.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\?\$(ARGUMENTS\[\d+\]|\{\w+\}|\d\w*([.,]\d+)?|\w+)|\{baseDir\}`)
})

func (l *Library) openNamed(name string) (document, error) {
	skill, err := l.find(name)
	if err != nil {
		return document{}, err
	}
	return l.open(skill)
}

// instructions gives a skill's text to the model. With no arguments, the placeholders
// for them stay as they are written, and so do the inline commands with no outputs.
func (l *Library) instructions(doc document, call *arguments, outputs []string) string {
	intro, body := fmt.Sprintf("Follow the skill %q.", doc.Name), doc.body
	// The bundled skills only describe placeholders, so nothing in them is replaced.
	if doc.Scope != Bundled {
		intro += fmt.Sprintf(" Its files are in %s, and read_skill reads them.", filepath.Dir(doc.Path))
		if outputs == nil && (strings.Contains(body, "!`") || strings.Contains(body, "```!")) {
			intro += " Commands marked with ! have not been run."
		}
		body = l.filler(doc, call).fillAround(outputs)
	}
	if call != nil && !call.usedAll && len(call.used) < len(call.words) {
		body += "\n\nARGUMENTS: " + call.typed
	}
	return intro + "\n\n" + body
}

// arguments are what the user typed after a skill's name.
type arguments struct {
	typed string
	words []string
	// used holds the words that the text has taken one by one.
	used    map[int]bool
	usedAll bool
	// inserted counts the bytes that have taken the place of placeholders.
	inserted int
}

func (call *arguments) insert(argument string) string {
	call.inserted += len(argument)
	if call.inserted > maxInserted {
		return ""
	}
	return argument
}

// filler fills in the placeholders of a skill, in one pass, so that an argument is only ever text.
type filler struct {
	document
	call      *arguments
	workspace string
	// fromZero is set if the skill has a $0. One that has none counts from $1, as
	// a shell does, and in its blocks of code $1 belongs to SQL, awk or a script.
	fromZero, inCode bool
}

func (l *Library) filler(doc document, call *arguments) *filler {
	fromZero := slices.ContainsFunc(placeholder().FindAllString(doc.body, -1), func(written string) bool {
		return written == "$0" || written == "$ARGUMENTS[0]"
	})
	return &filler{document: doc, call: call, workspace: l.dirs.Workspace, fromZero: fromZero}
}

func (f *filler) fill(part string) string {
	var out strings.Builder
	for line := range strings.Lines(part) {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			f.inCode = !f.inCode
		}
		out.WriteString(placeholder().ReplaceAllStringFunc(line, f.replace))
	}
	return out.String()
}

func (f *filler) replace(written string) string {
	if bare, escaped := strings.CutPrefix(written, `\`); escaped {
		// A backslash is removed only before a placeholder. Any other may belong to a script.
		if strings.HasPrefix(bare, "$ARGUMENTS") || !f.inCode && bare[1] >= '0' && bare[1] <= '9' {
			return bare
		}
		return written
	}
	switch written {
	case "${SKILL_DIR}", "${CLAUDE_SKILL_DIR}", "$CLAUDE_SKILL_DIR", "{baseDir}":
		return filepath.Dir(f.Path)
	case "${CLAUDE_PLUGIN_ROOT}", "$CLAUDE_PLUGIN_ROOT":
		return cmp.Or(f.Plugin.Dir, written)
	case "${CLAUDE_PLUGIN_DATA}", "$CLAUDE_PLUGIN_DATA":
		return cmp.Or(f.Plugin.Data, written)
	case "${CLAUDE_PROJECT_DIR}", "$CLAUDE_PROJECT_DIR":
		return f.workspace
	}
	if f.call == nil {
		return written
	}
	if written == "$ARGUMENTS" || written == "${ARGUMENTS}" {
		f.call.usedAll = true
		return f.call.insert(f.call.typed)
	}
	if index := f.position(written[1:]); index >= 0 && index < len(f.call.words) {
		f.call.used[index] = true
		return f.call.insert(f.call.words[index])
	}
	return written
}

// position says which word a name stands for, or is negative.
func (f *filler) position(name string) int {
	digits, indexed := strings.CutPrefix(name, "ARGUMENTS[")
	number, err := strconv.Atoi(strings.TrimSuffix(digits, "]"))
	switch {
	case err != nil:
		return slices.Index(f.arguments, name)
	case indexed || len(name) == 1 && f.fromZero:
		return number
	case len(name) == 1 && !f.inCode:
		return number - 1
	}
	return -1
}
