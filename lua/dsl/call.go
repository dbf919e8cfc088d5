package dsl

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/suggest"
	"agentrc/lua/vm"
)

// call is one use of a verb. Its methods read arguments, and raise a Lua error
// that names the place, the argument and the type wanted.
type call struct {
	L     *lua.LState
	label string
	// where is the file:line at which the call, or the part of it in hand, starts.
	where string
	// depth is how many of the call's braces are open before that line.
	depth int
	lines map[string][]string
}

func (c *call) fail(format string, args ...any) {
	c.L.Error(lua.LString(fmt.Sprintf("%s: %s: %s", c.where, c.label, fmt.Sprintf(format, args...))), 0)
}

func (c *call) check(err error) {
	if err != nil {
		c.fail("%v", err)
	}
}

// at moves on to the first line of the call that matches, if there is one. The
// search ends where the braces close, so a value from elsewhere stays put.
func (c *call) at(matches func(line string) bool) *call {
	colon := strings.LastIndexByte(c.where, ':')
	start, err := strconv.Atoi(c.where[colon+1:])
	if colon < 0 || err != nil || start < 1 {
		return c
	}
	file := c.where[:colon]
	depth := c.depth
	for i := start - 1; i < len(c.lines[file]); i++ {
		line := c.lines[file][i]
		if !strings.HasPrefix(strings.TrimSpace(line), "--") && matches(line) {
			moved := *c
			moved.where, moved.depth = file+":"+strconv.Itoa(i+1), depth
			return &moved
		}
		if depth += strings.Count(line, "{") - strings.Count(line, "}"); depth <= 0 {
			break
		}
	}
	return c
}

func (c *call) atKey(key string) *call {
	return c.at(func(line string) bool { return assigns(line, key) })
}

func assigns(line, name string) bool {
	before, after, found := strings.Cut(line, name)
	return found && strings.HasPrefix(strings.TrimSpace(after), "=") && (before == "" || strings.ContainsAny(before[len(before)-1:], " \t{,;"))
}

func (c *call) atString(text string) *call {
	return c.at(func(line string) bool {
		return strings.Contains(line, `"`+text+`"`) || strings.Contains(line, `'`+text+`'`)
	})
}

func (c *call) wrongType(what, wanted string, value lua.LValue) {
	got := "a " + value.Type().String()
	if value == lua.LNil {
		got = "nil"
	}
	c.fail("%s must be %s, not %s", what, wanted, got)
}

func as[T lua.LValue](c *call, what, wanted string, value lua.LValue) T {
	typed, ok := value.(T)
	if !ok {
		c.wrongType(what, wanted, value)
	}
	return typed
}

func (c *call) text(what string, value lua.LValue) string {
	return string(as[lua.LString](c, what, "a string", value))
}

func (c *call) table(what string, value lua.LValue) *lua.LTable {
	return as[*lua.LTable](c, what, "a table", value)
}

func (c *call) function(what string, value lua.LValue) *lua.LFunction {
	return as[*lua.LFunction](c, what, "a function", value)
}

// split separates a table's list items from its named keys, which it sorts.
func (c *call) split(table *lua.LTable) (items []lua.LValue, keys []string) {
	count := 0
	table.ForEach(func(key, _ lua.LValue) {
		if name, named := key.(lua.LString); named {
			keys = append(keys, string(name))
		} else {
			count++
		}
	})
	slices.Sort(keys)
	// Counting, unlike #, finds the hole that an unset variable leaves.
	for i := range count {
		items = append(items, table.RawGetInt(i+1))
	}
	return items, keys
}

// fields is a table whose keys have been checked.
type fields struct {
	*call
	values *lua.LTable
	items  []lua.LValue
}

// mixed accepts a table of list items and known keys.
func (c *call) mixed(table *lua.LTable, known ...string) fields {
	items, keys := c.split(table)
	for _, key := range keys {
		if !slices.Contains(known, key) {
			c.atKey(key).check(suggest.Unknown("key", key, known))
		}
	}
	return fields{c, table, items}
}

// fields accepts a table of known keys only.
func (c *call) fields(table *lua.LTable, known ...string) fields {
	f := c.mixed(table, known...)
	if len(f.items) > 0 {
		c.fail("each value needs a key, as in { %s = ... }", known[0])
	}
	return f
}

func (f fields) get(key string) lua.LValue { return f.values.RawGetString(key) }

func (f fields) has(key string) bool { return f.get(key) != lua.LNil }

// field returns the zero T if the key is absent.
func field[T lua.LValue](f fields, key, wanted string) T {
	if !f.has(key) {
		var zero T
		return zero
	}
	return as[T](f.atKey(key), key, wanted, f.get(key))
}

func (f fields) string(key string) string { return string(field[lua.LString](f, key, "a string")) }

func (f fields) flag(key string) bool { return bool(field[lua.LBool](f, key, "true or false")) }

func (f fields) subtable(key string) *lua.LTable {
	if table := field[*lua.LTable](f, key, "a table"); table != nil {
		return table
	}
	return f.L.NewTable()
}

// maxAmount keeps any count or time within what its Go type holds.
const maxAmount = 1e9

func (f fields) amount(key string) float64 {
	amount := float64(field[lua.LNumber](f, key, "a number"))
	if math.IsNaN(amount) || amount < 0 || amount > maxAmount {
		f.atKey(key).fail("%s must be from 0 to %.0f, not %v", key, maxAmount, amount)
	}
	return amount
}

func (f fields) seconds(key string) time.Duration {
	return time.Duration(f.amount(key) * float64(time.Second))
}

func (f fields) strings(key string) []string {
	items, keys := f.split(f.subtable(key))
	if len(keys) > 0 {
		f.atKey(key).fail("%s must be a list, but has the key %q", key, keys[0])
	}
	var texts []string
	for i, item := range items {
		texts = append(texts, f.atKey(key).scalar(fmt.Sprintf("%s[%d]", key, i+1), item))
	}
	return texts
}

func (f fields) stringMap(key string) map[string]string {
	table := f.subtable(key)
	items, names := f.split(table)
	if len(items) > 0 {
		f.atKey(key).fail(`%s must have named values, as in { NAME = "value" }`, key)
	}
	values := map[string]string{}
	for _, name := range names {
		values[name] = f.atKey(key).scalar(key+"."+name, table.RawGetString(name))
	}
	return values
}

// scalar takes a number for a string, as Lua does.
func (c *call) scalar(what string, value lua.LValue) string {
	text, ok := vm.ToString(value)
	if !ok {
		c.wrongType(what, "a string", value)
	}
	return text
}
