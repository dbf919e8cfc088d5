package tools

import (
	"fmt"
	"slices"
	"strings"

	"agentrc/internal/suggest"
)

const (
	// ServerPrefix starts the name of each tool that comes from an MCP server.
	ServerPrefix = "mcp_"
	// maxWrittenName bounds the work on a name into which a model has run its arguments.
	maxWrittenName = 200
)

// namespaces are what chat templates put before the name of a tool.
var namespaces = []string{"functions", "function", "default_api", "tools", "tool", "container", "repo_browser"}

// Resolve finds the tool that a model means by a name: one of its own, another
// agent's, or either with a prefix or a suffix stuck on. alias is the name less those.
// A registered name always wins, and no guess is made to or from a server's tool.
func (r *Registry) Resolve(written string) (name, alias string, found bool) {
	if r.Has(written) {
		return written, written, true
	}
	if len(written) > maxWrittenName {
		return "", "", false
	}
	words := strings.FieldsFunc(written, func(char rune) bool { return !isNameChar(char) })
	if i := slices.IndexFunc(words, r.pointsToServer); i >= 0 {
		return words[i], words[i], r.Has(words[i])
	}
	for i, word := range words {
		meant, ok := r.resolveWord(word)
		if !ok {
			word = withoutAffixes(word)
			meant, ok = r.resolveWord(word)
		}
		// In github.create, create is not ours.
		if ok && i > 0 && fold(meant) != fold(word) && !slices.Contains(namespaces, words[i-1]) {
			continue
		}
		if ok && name != "" && meant != name {
			return "", "", false
		}
		if ok {
			name, alias = meant, word
		}
	}
	return name, alias, name != ""
}

func isNameChar(char rune) bool {
	isLetter := 'a' <= char && char <= 'z' || 'A' <= char && char <= 'Z'
	return isLetter || '0' <= char && char <= '9' || char == '_' || char == '-'
}

// pointsToServer is true of mcp__git__read, and of git in git.read if there is such a server.
func (r *Registry) pointsToServer(word string) bool {
	word = strings.ToLower(word)
	return word == "mcp" || strings.HasPrefix(word, ServerPrefix) || slices.ContainsFunc(r.names, func(name string) bool {
		return strings.HasPrefix(strings.ToLower(name), ServerPrefix+word+"__")
	})
}

func (r *Registry) resolveWord(word string) (name string, found bool) {
	if r.Has(word) {
		return word, !strings.HasPrefix(word, ServerPrefix)
	}
	same := func(name string) bool { return fold(name) == fold(word) }
	var named, aliased []string
	for _, name := range r.names {
		switch {
		case strings.HasPrefix(name, ServerPrefix):
		case same(name):
			named = append(named, name)
		case slices.ContainsFunc(r.entries[name].tool.Spec().Aliases, same):
			aliased = append(aliased, name)
		}
	}
	if len(named) == 0 {
		named = aliased
	}
	if len(named) != 1 {
		return "", false
	}
	return named[0], true
}

// withoutAffixes takes off what chat templates are known to glue to a name.
func withoutAffixes(word string) string {
	for _, prefix := range namespaces {
		word = strings.TrimLeft(strings.TrimPrefix(word, prefix), "_-")
	}
	word = strings.TrimRight(word, "0123456789_-")
	for _, suffix := range []string{"json", "commentary", "analysis", "tool", "Tool"} {
		word = strings.TrimRight(strings.TrimSuffix(word, suffix), "_-")
	}
	return word
}

// unknown tells a model which tools there are.
func (r *Registry) unknown(name string) error {
	if _, near := suggest.Nearest(name, r.names); near {
		return suggest.Unknown("tool", name, r.names)
	}
	var listed []string
	for _, tool := range r.All() {
		if spec := tool.Spec(); spec.IsListed() {
			listed = append(listed, spec.Name)
		}
	}
	return fmt.Errorf("unknown tool %.200q; the tools are: %s", name, strings.Join(listed, ", "))
}
