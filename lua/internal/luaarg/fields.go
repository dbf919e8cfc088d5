package luaarg

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/suggest"
	"agentrc/lua/host"
)

// Fields is a table whose keys have been checked. Its methods give the zero value for an absent key.
type Fields struct {
	*Call
	Values *lua.LTable
	Items  []lua.LValue
}

// Mixed accepts a table of list items and known keys.
func (c *Call) Mixed(table *lua.LTable, known ...string) Fields {
	items, keys := c.Split(table)
	for _, key := range keys {
		if !slices.Contains(known, key) {
			c.AtKey(key).Check(suggest.Unknown("key", key, known))
		}
	}
	return Fields{c, table, items}
}

// Fields accepts a table of known keys only.
func (c *Call) Fields(table *lua.LTable, known ...string) Fields {
	f := c.Mixed(table, known...)
	if len(f.Items) > 0 {
		c.Fail("each value needs a key, as in { %s = ... }", known[0])
	}
	return f
}

// Get returns a value of any type.
func (f Fields) Get(key string) lua.LValue { return f.Values.RawGetString(key) }

// Has reports whether key is set.
func (f Fields) Has(key string) bool { return f.Get(key) != lua.LNil }

// field returns the zero T if the key is absent.
func field[T lua.LValue](f Fields, key, wanted string) T {
	if !f.Has(key) {
		var zero T
		return zero
	}
	return As[T](f.AtKey(key), key, wanted, f.Get(key))
}

func (f Fields) String(key string) string { return string(field[lua.LString](f, key, "a string")) }

// Flag reads a boolean.
func (f Fields) Flag(key string) bool { return bool(field[lua.LBool](f, key, "true or false")) }

// Subtable reads a table, which is empty if key is absent.
func (f Fields) Subtable(key string) *lua.LTable {
	if table := field[*lua.LTable](f, key, "a table"); table != nil {
		return table
	}
	return f.L.NewTable()
}

// maxAmount keeps any count or time within what its Go type holds.
const maxAmount = 1e9

// Amount reads a number that is not negative.
func (f Fields) Amount(key string) float64 {
	amount := float64(field[lua.LNumber](f, key, "a number"))
	if math.IsNaN(amount) || amount < 0 || amount > maxAmount {
		f.AtKey(key).Fail("%s must be from 0 to %.0f, not %v", key, maxAmount, amount)
	}
	return amount
}

// Seconds reads a duration.
func (f Fields) Seconds(key string) time.Duration {
	return time.Duration(f.Amount(key) * float64(time.Second))
}

// Strings reads a list of strings.
func (f Fields) Strings(key string) []string {
	items, keys := f.Split(f.Subtable(key))
	if len(keys) > 0 {
		f.AtKey(key).Fail("%s must be a list, but has the key %q", key, keys[0])
	}
	var texts []string
	for i, item := range items {
		texts = append(texts, f.AtKey(key).Scalar(fmt.Sprintf("%s[%d]", key, i+1), item))
	}
	return texts
}

// StringMap reads a table of named strings.
func (f Fields) StringMap(key string) map[string]string {
	table := f.Subtable(key)
	items, names := f.Split(table)
	if len(items) > 0 {
		f.AtKey(key).Fail(`%s must have named values, as in { NAME = "value" }`, key)
	}
	values := map[string]string{}
	for _, name := range names {
		values[name] = f.AtKey(key).Scalar(key+"."+name, table.RawGetString(name))
	}
	return values
}

// Object gives a table as JSON, or nil if there is none.
func (f Fields) Object(key string) json.RawMessage {
	if !f.Has(key) {
		return nil
	}
	raw, err := host.ToJSON(f.L, f.Subtable(key))
	f.AtKey(key).Check(err)
	if raw[0] != '{' {
		f.AtKey(key).Fail("%s must have named values", key)
	}
	return raw
}

// Options reads an optional table of options.
func (c *Call) Options(index int, known ...string) Fields {
	if c.L.Get(index) == lua.LNil {
		return c.Fields(c.L.NewTable(), known...)
	}
	return c.Fields(c.Table("the options", c.L.Get(index)), known...)
}

// Schema encodes the schema option, in which required = {} means an empty list.
func (f Fields) Schema() (json.RawMessage, error) {
	raw, err := host.ToJSON(f.L, f.Subtable("schema"))
	return bytes.ReplaceAll(raw, []byte(`"required":{}`), []byte(`"required":[]`)), err
}
