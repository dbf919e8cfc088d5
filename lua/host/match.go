package host

import (
	"path/filepath"
	"regexp"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/pathglob"
	"agentrc/internal/paths"
	"agentrc/lua/vm"
)

// matchExpression is string.match for Go's regular expressions. A group that took no part is empty,
// so that the first result is true for any match.
func matchExpression(L *lua.LState) int {
	c := call{L, "re.match"}
	text := c.text("the text", c.Get(1))
	expression, err := regexp.Compile(c.nonEmpty("the expression", c.Get(2)))
	c.check(err)
	bounds := findGroups(L, expression, text)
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

// findGroups feeds a long search through a reader, which is the only way to stop one.
func findGroups(L *lua.LState, expression *regexp.Regexp, text string) []int {
	const quickWork = 1 << 22
	if len(text)*len(expression.String()) < quickWork {
		return expression.FindStringSubmatchIndex(text)
	}
	return expression.FindReaderSubmatchIndex(stoppableReader{L, strings.NewReader(text)})
}

type stoppableReader struct {
	L    *lua.LState
	text *strings.Reader
}

func (r stoppableReader) ReadRune() (char rune, size int, err error) {
	vm.CheckContext(r.L)
	return r.text.ReadRune()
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
