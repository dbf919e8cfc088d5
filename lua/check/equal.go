package check

import (
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/diff"
	"agentrc/lua/vm"
)

const (
	maxDifferences = 10
	// maxShown is how many bytes of a table, or of a string, a message gives.
	maxShown = 2000
)

// differences compares deeply, ignoring metatables, and says where the values differ.
func differences(got, want lua.LValue) []string {
	c := comparison{seen: map[[2]*lua.LTable]bool{}}
	c.compare(got, want)
	return c.found
}

type comparison struct {
	// seen ends cycles.
	seen  map[[2]*lua.LTable]bool
	path  []lua.LValue
	found []string
}

func (c *comparison) compare(got, want lua.LValue) {
	gotTable, _ := got.(*lua.LTable)
	wantTable, _ := want.(*lua.LTable)
	pair := [2]*lua.LTable{gotTable, wantTable}
	switch {
	case got == want || c.seen[pair] || len(c.found) > maxDifferences:
	case gotTable != nil && wantTable != nil:
		c.seen[pair] = true
		c.compareFields(gotTable, wantTable)
	case len(c.found) == maxDifferences:
		c.found = append(c.found, "and more")
	default:
		c.found = append(c.found, c.place()+contrast(got, want))
	}
}

func (c *comparison) compareFields(got, want *lua.LTable) {
	field := func(key lua.LValue) {
		c.path = append(c.path, key)
		c.compare(got.RawGet(key), want.RawGet(key))
		c.path = c.path[:len(c.path)-1]
	}
	for key, _ := want.Next(lua.LNil); key != lua.LNil; key, _ = want.Next(key) {
		field(key)
	}
	for key, _ := got.Next(lua.LNil); key != lua.LNil; key, _ = got.Next(key) {
		if want.RawGet(key) == lua.LNil {
			field(key)
		}
	}
}

func (c *comparison) place() string {
	if len(c.path) == 0 {
		return ""
	}
	var place strings.Builder
	for _, key := range c.path {
		if isName(key) {
			place.WriteByte('.')
		}
		place.WriteString(showKey(key))
	}
	return "at " + strings.TrimPrefix(place.String(), ".") + ": "
}

func contrast(got, want lua.LValue) string {
	hasLines := func(value lua.LValue) bool {
		return value.Type() == lua.LTString && strings.Contains(strings.TrimSpace(value.String()), "\n")
	}
	if hasLines(got) && hasLines(want) {
		return "the texts differ\n" + strings.TrimSuffix(diff.Unified("want", "got", want.String(), got.String()), "\n")
	}
	return "got " + show(got) + ", want " + show(want)
}

func isName(key lua.LValue) bool {
	onlyLetters := strings.Trim(strings.ToLower(key.String()), "abcdefghijklmnopqrstuvwxyz_") == ""
	return key.Type() == lua.LTString && key.String() != "" && onlyLetters
}

func showKey(key lua.LValue) string {
	if isName(key) {
		return key.String()
	}
	return "[" + show(key) + "]"
}

// show writes a value much as Lua source has it.
func show(value lua.LValue) string {
	var text strings.Builder
	write(&text, value, 0)
	return text.String()
}

func write(text *strings.Builder, value lua.LValue, depth int) {
	const maxDepth = 4
	switch value := value.(type) {
	case lua.LString:
		text.WriteString(strconv.Quote(string(value[:min(len(value), maxShown)])))
		if len(value) > maxShown {
			text.WriteString("...")
		}
	case lua.LNumber:
		number, _ := vm.ToString(value)
		text.WriteString(number)
	case *lua.LTable:
		text.WriteByte('{')
		position := lua.LNumber(1)
		for key, item := value.Next(lua.LNil); key != lua.LNil; key, item = value.Next(key) {
			if position > 1 {
				text.WriteString(", ")
			}
			if depth == maxDepth || text.Len() > maxShown {
				text.WriteString("...")
				break
			}
			if isName(key) {
				text.WriteString(key.String() + " = ")
			} else if key != position {
				text.WriteByte('[')
				write(text, key, maxDepth)
				text.WriteString("] = ")
			}
			write(text, item, depth+1)
			position++
		}
		text.WriteByte('}')
	case *lua.LNilType, lua.LBool:
		text.WriteString(value.String())
	default:
		text.WriteString("a " + value.Type().String())
	}
}
