package reference

import (
	"fmt"
	"regexp"
	"strings"
)

// Stubs returns the API as a definition file for lua-language-server.
func Stubs() string {
	s := &stubs{declared: map[string]bool{}}
	s.line("---@meta _")
	s.line("-- The API of agent, for lua-language-server. `agent init` writes this file anew.")
	for _, section := range Sections() {
		for _, shape := range section.Shapes {
			s.shape(shape)
		}
		for _, global := range section.Globals {
			s.global(global, section)
		}
	}
	// The manual's pages are not beside the stubs.
	return regexp.MustCompile(`\[([^\]\n]+)\]\([^)\n]+\)`).ReplaceAllString(s.String(), "$1")
}

type stubs struct {
	strings.Builder
	// declared holds the tables that exist so far.
	declared map[string]bool
}

func (s *stubs) line(format string, args ...any) { fmt.Fprintf(s, format+"\n", args...) }

func (s *stubs) shape(shape *Shape) {
	s.line("\n---@class (exact) agent.%s", shape.Name)
	if shape.Items != "" {
		s.line("---@field [integer] %s", shape.Items)
	}
	for _, field := range shape.Fields {
		name, kind := field.Name, field.Type
		if field.Optional() {
			name, kind = name+"?", strings.TrimSuffix(kind, "?")
		}
		s.line("---%s\n---@field %s %s", field.Doc, name, kind)
	}
}

func (s *stubs) global(g Global, section Section) {
	for i, letter := range g.Name {
		if table := g.Name[:i]; letter == '.' && !s.declared[table] {
			s.declared[table] = true
			s.line("\n---@class (exact) agentlib.%s\n%[1]s = {}", table)
		}
	}
	s.line("\n---%s", g.Doc)
	switch {
	case hasMembers(g, section) && g.Type != "":
		s.line("---@class (exact) agentlib.%s: %s\n%[1]s = {}",
			g.Name, g.Type)
	case hasMembers(g, section):
		s.line("---@class (exact) agentlib.%s: function\n---@overload fun(%s): %s\n%[1]s = {}",
			g.Name, strings.Join(g.Params, ", "), g.Returns)
	case g.Type != "":
		s.line("---@type %s\n%s = nil", g.Type, g.Name)
	default:
		s.function(g, section)
	}
	s.declared[g.Name] = true
}

func hasMembers(g Global, section Section) bool {
	for _, other := range section.Globals {
		if strings.HasPrefix(other.Name, g.Name+".") {
			return true
		}
	}
	return false
}

func (s *stubs) function(g Global, section Section) {
	params := g.Params
	switch {
	case g.Named:
		s.line("---@overload fun(%s): fun(%s)", params[0], params[1])
	case strings.Contains(strings.Join(params, ","), ": T"):
		s.line("---@generic T")
	case g.Name == "on":
		// One form for each event gives its hook's parameters their types.
		var names []string
		for _, event := range section.Events {
			names = append(names, `"`+event.Name+`"`)
			s.line("---@overload fun(event: %q, hook: (fun(%s): any), %s)", event.Name, event.Params, params[2])
		}
		params = append([]string{"event: " + strings.Join(names, "|")}, params[1:]...)
	}
	for _, param := range params {
		s.line("---@param %s", strings.Replace(param, ":", "", 1))
	}
	if g.Returns != "" {
		s.line("---@return %s", g.Returns)
	}
	s.line("function %s(%s) end", g.Name, strings.ReplaceAll(g.paramNames(), "?", ""))
}
