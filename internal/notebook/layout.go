package notebook

import (
	"strings"

	"github.com/tailscale/hujson"

	"agentrc/internal/text"
)

// layout is how a file's JSON is spaced. Jupyter indents by one space, and Colab by two.
type layout struct{ newline, indent, colon string }

func layoutOf(root *hujson.Object) layout {
	first := root.Members[0]
	space := string(first.Name.BeforeExtra)
	indent := strings.TrimLeft(space, "\r\n")
	return layout{newline: space[:len(space)-len(indent)], indent: indent, colon: ":" + string(first.Value.BeforeExtra)}
}

// join lays out the items of a list or an object that lies at a depth.
func (l layout) join(items []string, depth int) string {
	if len(items) == 0 {
		return ""
	}
	outer := l.newline + strings.Repeat(l.indent, depth)
	inner := outer + l.indent
	return inner + strings.Join(items, ","+inner) + outer
}

// like lays out a list as the one that it replaces, if that shows how.
func (l layout) like(old *hujson.Value, items []string, depth int) string {
	list, isList := old.Value.(*hujson.Array)
	if !isList || len(list.Elements) == 0 || len(items) == 0 {
		return "[" + l.join(items, depth) + "]"
	}
	first, last := list.Elements[0], list.Elements[len(list.Elements)-1]
	between := "," + string(last.BeforeExtra)
	return "[" + string(first.BeforeExtra) + strings.Join(items, between) + string(list.AfterExtra) + "]"
}

// quote leaves <, > and & as they are, as Jupyter does.
func quote(content string) string {
	return string(text.ReadableJSON(content))
}
