package code

import (
	"slices"
	"strings"

	"agentrc/internal/suggest"
)

// language is one that ast-grep parses.
type language struct {
	// name is as ast-grep's --lang takes it, and aliases are what else people call it.
	name, aliases string
	extensions    string
	// ownRules: its outline comes from outline.yml, and not from ast-grep's bundled rules.
	ownRules bool
	// inHTML: ast-grep also finds it in a page's script or style elements.
	inHTML bool
	// wrappers are the ways to read a pattern, in order. With none it is read alone.
	wrappers []wrapper
}

// wrapper sets a pattern in the code that makes it parse as one kind of node. The zero value leaves it alone.
type wrapper struct {
	// around has a % where the pattern goes.
	around, kind string
	// also: a pattern that fits is read by the next wrappers too, as os.File may be a value or a type.
	also bool
}

func languages() []language {
	// Alone, Go's pkg.F(x) parses as a conversion and C's f(x) as a declaration, and neither matches a call.
	c := []wrapper{{"void _() {\n%;\n}", "call_expression", false}, {}}
	golang := []wrapper{
		{"func _() {\n%\n}", "call_expression", false}, {"var _ = %\n", "selector_expression", true},
		{"var _ %\n", "pointer_type", true}, {"var _ %\n", "type_identifier", true}, {"var _ = _{%}", "keyed_element", false},
		{}, {"func _() { switch {\n%\n} }", "expression_case", false},
	}
	script := []wrapper{
		{"_ = {\n%\n}", "pair", true},
		{"try {} %", "catch_clause", false},
		{},
		{"class _ {\n%\n}", "method_definition", false},
	}
	python := []wrapper{{"_(%)", "keyword_argument", true}, {}, {"try: _\n%", "except_clause", false}}
	css := []wrapper{{"_ {\n%\n}", "declaration", false}, {}}
	csharp := []wrapper{
		{"class _ { async void _() {\n%;\n} }", "await_expression", false},
		{"class _ { void _() {\n%\n} }", "throw_statement", false},
		{"class _ {\n%\n}", "method_declaration", false}, {},
	}
	return []language{
		{name: "go", aliases: "golang", extensions: "go", ownRules: true, wrappers: golang},
		{name: "rust", extensions: "rs", wrappers: []wrapper{{}, {"fn _() { match _ {\n%\n} }", "match_arm", false}}},
		{name: "python", extensions: "py pyi", wrappers: python},
		{name: "typescript", extensions: "ts mts cts", wrappers: script},
		{name: "tsx", aliases: "typescript ts", extensions: "tsx", wrappers: script},
		{name: "javascript", extensions: "js jsx mjs cjs", inHTML: true, wrappers: script},
		{name: "csharp", aliases: "c#", extensions: "cs", wrappers: csharp},
		{name: "css", extensions: "css", ownRules: true, inHTML: true, wrappers: css},
		{name: "html", extensions: "html htm"},
		{name: "bash", aliases: "shell", extensions: "sh bash", ownRules: true},
		{name: "c", extensions: "c h", wrappers: c},
		{name: "cpp", aliases: "c++", extensions: "cc cpp cxx hh hpp", wrappers: c},
		{name: "java", extensions: "java"},
		{name: "kotlin", extensions: "kt kts"},
		{name: "lua", extensions: "lua", ownRules: true},
		{name: "php", extensions: "php"},
		{name: "ruby", extensions: "rb"},
		{name: "swift", extensions: "swift"},
	}
}

func languageNames() (names []string) {
	for _, l := range languages() {
		names = append(names, l.name)
	}
	return names
}

// extensionsOf maps each extension, with its dot, of the named language to it. No name means all.
func extensionsOf(name string) (map[string]*language, error) {
	found := map[string]*language{}
	for _, l := range languages() {
		if name == "" || slices.Contains(strings.Fields(l.name+" "+l.aliases+" "+l.extensions), strings.ToLower(name)) {
			for extension := range strings.FieldsSeq(l.extensions) {
				found["."+extension] = &l
			}
		}
	}
	if len(found) == 0 {
		return nil, suggest.Unknown("language", name, languageNames())
	}
	return found, nil
}
