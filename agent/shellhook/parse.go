// Package shellhook runs the shell hooks of a hooks.json, which is in Claude
// Code's format, so that scripts written for it work unchanged.
package shellhook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tailscale/hujson"

	"agentrc/internal/suggest"
)

const (
	maxFileSize = 1 << 20
	maxTimeout  = 24 * time.Hour

	hookExample  = `{"type": "command", "command": "./check.sh"}`
	groupExample = `{"matcher": "Bash", "hooks": [` + hookExample + `]}`
	fileExample  = `{"hooks": {"PreToolUse": [` + groupExample + `]}}`
)

// File is one hooks.json.
type File struct {
	handlers []handler
	notes    []string
	// Permissions is the name:line of that key, which is not read here. It is empty if there is none.
	Permissions string
	// Lost says which hooks of a settings file cannot run here, and Disabled that the file turns all hooks off.
	Lost     []error
	Disabled bool
}

// Notes says what in the file has no effect, each with its name:line.
func (f *File) Notes() []string { return f.notes }

// handler is one command, and when it runs.
type handler struct {
	event   event
	source  string
	matcher matcher
	// filter is nil without an "if".
	filter  *filter
	command string
	// args, unless nil, go to the program that command names, with no shell.
	args    []string
	timeout time.Duration
	async   bool
	// onFailure is "block", "continue" or empty.
	onFailure string
}

type parser struct {
	*document
	File
	// lenient goes on past a hook that cannot run here.
	lenient bool
}

// Parse reads one file, which may be a whole Claude Code settings file. What
// this agent lacks is an error if a guard would be lost, and otherwise a note.
func Parse(name string, content []byte) (*File, error) { return parse(name, content, false) }

// ParseSettings reads the hooks of a file that was written for Claude Code. One that cannot run here is Lost.
func ParseSettings(name string, content []byte) (*File, error) { return parse(name, content, true) }

func parse(name string, content []byte, lenient bool) (*File, error) {
	if len(content) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than %d MB; move long commands into scripts", name, maxFileSize>>20)
	}
	doc, err := readDocument(name, content)
	if err != nil {
		return nil, err
	}
	members, err := doc.members(doc.Root, "the file must hold one object, such as "+fileExample)
	if err != nil {
		return nil, err
	}
	p := parser{document: doc, lenient: lenient}
	for _, m := range members {
		if err := p.tolerate(p.setting(m)); err != nil {
			return nil, err
		}
	}
	return &p.File, nil
}

func (p *parser) tolerate(err error) error {
	if err == nil || !p.lenient {
		return err
	}
	p.Lost = append(p.Lost, err)
	return nil
}

func (p *parser) note(at, format string, args ...any) {
	p.notes = append(p.notes, at+": "+fmt.Sprintf(format, args...))
}

// unsupported deals with a hook that cannot run here.
func (p *parser) unsupported(at string, guards bool, what, remedy string) error {
	if guards && p.lenient {
		return fmt.Errorf("%s: %s", at, what)
	}
	if guards {
		return fmt.Errorf("%s: %s, and going on would drop a guard; %s", at, what, remedy)
	}
	p.note(at, "%s, so this is skipped", what)
	return nil
}

func (p *parser) setting(m member) error {
	_, misspelt := suggest.Nearest(m.key, []string{"hooks"})
	_, isList := m.value.Value.(*hujson.Array)
	switch {
	case m.key == "hooks" && isList:
		return fmt.Errorf("%s: hooks is a list, as in yolop's hooks.json, which is another format. "+
			"Write it in Claude Code's: %s", m.at, fileExample)
	case m.key == "hooks":
		return p.events(m)
	case m.key == "permissions":
		p.Permissions = m.at
		return nil
	case m.key == "disableAllHooks" && p.lenient:
		return decode(m, &p.Disabled, "true or false")
	case slices.Contains(allEvents(), m.key):
		return fmt.Errorf(`%s: %s belongs inside "hooks", as in %s`, m.at, m.key, fileExample)
	case misspelt && len(m.key) <= len("hooks")+1:
		return fmt.Errorf("%s: %w", m.at, suggest.Unknown("key", m.key, []string{"hooks"}))
	default:
		return nil
	}
}

func (p *parser) events(hooks member) error {
	members, err := p.members(hooks.value, "hooks must be an object, as in "+fileExample)
	if err != nil {
		return err
	}
	for _, m := range members {
		if isRemark(m.key) {
			continue
		}
		if err := p.tolerate(p.event(m)); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) event(m member) error {
	e := event(m.key)
	if !slices.Contains(allEvents(), m.key) {
		for _, known := range allEvents() {
			if ours := event(known).agentEvent(); ours != "" && string(ours) == m.key {
				return fmt.Errorf("%s: %s is the name in Lua; here it is %q", m.at, m.key, known)
			}
		}
		return fmt.Errorf("%s: %w", m.at, suggest.Unknown("event", m.key, allEvents()))
	}
	groups, err := m.elements("[" + groupExample + "]")
	if err != nil {
		return err
	}
	if e.agentEvent() == "" && len(groups) > 0 {
		return p.unsupported(m.at, e.guards(), "this agent has no "+m.key+" event",
			"remove it, or move its check to PreToolUse, UserPromptSubmit or Stop")
	}
	for _, group := range groups {
		if err := p.tolerate(p.group(e, group)); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) group(e event, value hujson.Value) error {
	const want = "each entry of an event must look like " + groupExample
	fields, err := p.fields(value, want, "matcher", "hooks")
	if err != nil {
		return err
	}
	hooks, found := fields["hooks"]
	if !found {
		return fmt.Errorf("%s: %s", p.At(value), want)
	}
	matcher, err := p.matcher(e, fields["matcher"])
	if err != nil {
		return err
	}
	values, err := hooks.elements("[" + hookExample + "]")
	if err != nil {
		return err
	}
	for _, value := range values {
		h := handler{event: e, source: p.At(value), matcher: matcher}
		if err := p.tolerate(p.handler(h, value)); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) handler(h handler, value hujson.Value) error {
	fields, err := p.fields(value, "a hook must look like "+hookExample,
		"type", "command", "args", "timeout", "if", "async", "asyncRewake", "shell", "onFailure",
		"statusMessage", "once", "prompt", "model", "url", "headers", "allowedEnvVars", "server", "tool", "input")
	if err != nil {
		return err
	}
	kind, shell, rule, rewakes := "command", "bash", "", false
	var seconds *float64
	if err := cmp.Or(
		choose(fields["type"], &kind, "command", "prompt", "agent", "http", "mcp_tool"),
		choose(fields["shell"], &shell, "bash", "powershell"),
		choose(fields["onFailure"], &h.onFailure, "block", "continue"),
		decode(fields["command"], &h.command, "a string"),
		decode(fields["args"], &h.args, "a list of strings"),
		decode(fields["timeout"], &seconds, "a number of seconds"),
		decode(fields["if"], &rule, `one rule, such as "Bash(git *)"`),
		decode(fields["async"], &h.async, "true or false"),
		decode(fields["asyncRewake"], &rewakes, "true or false"),
	); err != nil {
		return err
	}
	// A shell hook cannot wake the model later, so one that asks to is run synchronously.
	h.async = h.async && !rewakes
	if shell == "powershell" && h.args == nil {
		kind = shell
	}
	switch {
	case kind != "command":
		return p.unsupported(h.source, h.event.guards() && !h.async, "this agent has no "+kind+" hooks",
			"write it as a bash command or in Lua, or remove it")
	case strings.TrimSpace(h.command) == "":
		return fmt.Errorf("%s: the hook has no command; write %s", h.source, hookExample)
	case seconds != nil && *seconds <= 0:
		return fmt.Errorf("%s: timeout must be more than 0 seconds", fields["timeout"].at)
	case rule != "" && !h.event.isAboutTool():
		p.note(fields["if"].at, `"if" filters tool calls, so this %s hook never runs`, h.event)
		return nil
	}
	h.timeout = h.event.defaultTimeout()
	if seconds != nil {
		h.timeout = max(time.Millisecond, time.Duration(min(*seconds, maxTimeout.Seconds())*float64(time.Second)))
	}
	h.filter, err = parseFilter(rule)
	if err != nil {
		return fmt.Errorf("%s: %w", fields["if"].at, err)
	}
	if h.args == nil {
		if _, err := parseShell(h.command); err != nil {
			return fmt.Errorf("%s: the command is not valid bash: %w", fields["command"].at, err)
		}
	}
	p.handlers = append(p.handlers, h)
	return nil
}

// fields reads an object by key. Claude Code ignores a key that it does not know, so
// files hold many; only a misspelling of a known key is an error.
func (p *parser) fields(value hujson.Value, want string, known ...string) (map[string]member, error) {
	members, err := p.members(value, want)
	fields := map[string]member{}
	for _, m := range members {
		if _, repeated := fields[m.key]; repeated {
			return nil, fmt.Errorf("%s: %s is given twice", m.at, m.key)
		}
		if slices.Contains(known, m.key) {
			fields[m.key] = m
			continue
		}
		if isRemark(m.key) {
			continue
		}
		if _, misspelt := suggest.Nearest(m.key, known); misspelt {
			return nil, fmt.Errorf("%s: %w", m.at, suggest.Unknown("key", m.key, known))
		}
		p.note(m.at, "the key %q has no effect here", m.key)
	}
	return fields, err
}

// isRemark knows the keys that people use for want of comments in JSON.
func isRemark(key string) bool {
	remarks := []string{"comment", "description", "id", "name"}
	return strings.IndexFunc(key, unicode.IsLetter) != 0 || slices.Contains(remarks, key)
}

func choose(m member, target *string, choices ...string) error {
	preset := *target
	if err := decode(m, target, "a string"); err != nil || *target == preset || slices.Contains(choices, *target) {
		return err
	}
	return fmt.Errorf("%s: %w", m.at, suggest.Unknown(m.key, *target, choices))
}
