package host

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/text"
	"agentrc/lua/vm"
)

// maxDecoded is in values. A list of that many empty tables takes 700 MB.
const maxDecoded = 5 * text.MaxValues

// What decoded values take on the heap, roughly, in bytes.
const (
	valueSize  = 32
	tableSize  = 96
	hashSize   = 600
	memberSize = 150
)

// FromJSON decodes data. A null becomes nil, so that its key is absent, except
// in an array, where json.null keeps its place.
func FromJSON(L *lua.LState, data []byte) (lua.LValue, error) {
	data = text.UTF8(data)
	if err := text.CheckJSON(data, maxDecoded); err != nil {
		return lua.LNil, err
	}
	if !json.Valid(data) {
		return lua.LNil, fmt.Errorf("invalid JSON at %w", text.Unmarshal(data, new(json.RawMessage)))
	}
	d := decoder{meter: vm.Meter{L: L}, rest: data}
	value := d.value()
	if d.err != nil {
		return lua.LNil, d.err
	}
	return value, nil
}

// decoder walks JSON that is known to be valid. Unlike json.Unmarshal it can be
// stopped at a limit, and builds no tree of its own beside Lua's.
type decoder struct {
	meter vm.Meter
	rest  []byte
	err   error
}

// next passes over space and separators, and returns the byte after them.
func (d *decoder) next() byte {
	for strings.IndexByte(" \t\r\n,:", d.rest[0]) >= 0 {
		d.rest = d.rest[1:]
	}
	return d.rest[0]
}

func (d *decoder) take(length int) []byte {
	taken := d.rest[:length]
	d.rest = d.rest[length:]
	return taken
}

func (d *decoder) value() lua.LValue {
	d.meter.Add(valueSize)
	switch d.next() {
	case '{':
		return d.object()
	case '[':
		return d.array()
	case '"':
		return lua.LString(d.text())
	case 't':
		d.take(len("true"))
		return lua.LTrue
	case 'f':
		d.take(len("false"))
		return lua.LFalse
	case 'n':
		d.take(len("null"))
		return lua.LNil
	default:
		return d.number()
	}
}

func (d *decoder) number() lua.LValue {
	length := 0
	for length < len(d.rest) && strings.IndexByte("0123456789+-.eE", d.rest[length]) >= 0 {
		length++
	}
	digits := d.take(length)
	n, err := strconv.ParseFloat(string(digits), 64)
	if err != nil && d.err == nil {
		d.err = fmt.Errorf("the number %.53s is too large", digits)
	}
	return lua.LNumber(n)
}

func (d *decoder) text() string {
	end := 1
	for ; d.rest[end] != '"'; end++ {
		if d.rest[end] == '\\' {
			end++
		}
	}
	quoted := d.take(end + 1)
	if bytes.IndexByte(quoted, '\\') < 0 && utf8.Valid(quoted) {
		d.meter.Add(len(quoted))
		return string(quoted[1:end])
	}
	d.meter.Add(2 * len(quoted))
	var unquoted string
	if err := json.Unmarshal(quoted, &unquoted); err != nil {
		d.err = errors.Join(d.err, err)
	}
	return unquoted
}

func (d *decoder) array() lua.LValue {
	d.take(1)
	d.meter.Add(tableSize)
	var items []lua.LValue
	for d.next() != ']' {
		item := d.value()
		if item == lua.LNil {
			item = null(d.meter.L)
		}
		if items = append(items, item); len(items) >= lua.MaxArrayIndex {
			d.meter.Add(memberSize) // from here on, a table keeps its items as it does named ones
		}
	}
	d.take(1)
	list := newArray(d.meter.L, len(items))
	for i, item := range items {
		d.meter.Add(1)
		list.RawSetInt(i+1, item)
	}
	return list
}

func (d *decoder) object() lua.LValue {
	type member struct {
		key   string
		value lua.LValue
	}
	d.take(1)
	d.meter.Add(tableSize)
	var members []member
	for d.next() != '}' {
		if members == nil {
			d.meter.Add(hashSize)
		}
		d.meter.Add(memberSize)
		key := d.text()
		members = append(members, member{key, d.value()})
	}
	d.take(1)
	// Sorted, so that pairs gives the same order however the text was written. The last of equal keys wins.
	slices.SortStableFunc(members, func(a, b member) int {
		d.meter.Add(1)
		return strings.Compare(a.key, b.key)
	})
	object := d.meter.L.CreateTable(0, len(members))
	for _, m := range members {
		d.meter.Add(1)
		object.RawSetString(m.key, m.value)
	}
	return object
}
