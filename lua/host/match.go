package host

import (
	"path/filepath"
	"regexp"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/pathglob"
	"agentrc/internal/paths"
)

// matchExpression is string.match for Go's regular expressions. A group that took no part is empty,
// so that the first result is true for any match.
func matchExpression(L *lua.LState) int {
	c := call{L, "re.match"}
	text := c.text("the text", c.Get(1))
	expression, err := regexp.Compile(c.nonEmpty("the expression", c.Get(2)))
	c.check(err)
	bounds := expression.FindStringSubmatchIndex(text)
	if bounds == nil {
		c.Push(lua.LNil)
		return 1
	}
	if expression.NumSubexp() > 0 {
		bounds = bounds[2:]
	}
	for i := 0; i < len(bounds); i += 2 {
		c.Push(lua.LString(text[max(0, bounds[i]):max(0, bounds[i+1])]))
	}
	return len(bounds) / 2
}

// matchPath takes the path and the glob from the working folder, so a relative glob matches call.paths.
func (h host) matchPath(c call) lua.LValue {
	path := h.abs(c, c.nonEmpty("the path", c.Get(1)))
	home, _ := h.Getenv("HOME")
	glob := filepath.Clean(c.nonEmpty("the glob", c.Get(2)))
	pattern, err := pathglob.Compile(paths.Abs(pathglob.Quote(h.Dir(c.LState)), pathglob.Quote(home), glob))
	c.check(err)
	return lua.LBool(pattern.Match(path))
}
