package host

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/text"
	"agentrc/lua/vm"
)

// maxEncoded stops tables that share their parts from multiplying without end.
const maxEncoded = 256 << 20

var errTooLong = fmt.Errorf("the JSON is longer than %d MB", maxEncoded>>20)

// ToJSON encodes a Lua value, with keys sorted. A table with the keys 1 to n is
// an array, and one with string keys an object. An empty table is an object,
// unless it came from FromJSON or json.array as an array.
// L is the thread whose limits hold. It may be nil for a value that Lua did not make.
func ToJSON(L *lua.LState, v lua.LValue) (json.RawMessage, error) {
	encoded, err := encode(L, v)
	if err != nil {
		return nil, err
	}
	return json.RawMessage(encoded), nil
}

func encode(L *lua.LState, v lua.LValue) (string, error) {
	e := encoder{out: vm.NewBuilder(L)}
	e.scalars = text.NewEncoder(&e.scratch)
	if err := e.value(v); err != nil {
		if len(e.path) > 0 && !errors.Is(err, text.ErrTooDeep) {
			return "", fmt.Errorf("at %s: %w", e.place(), err)
		}
		return "", err
	}
	return e.out.String(), nil
}

type encoder struct {
	out vm.Builder
	// scalars writes to scratch.
	scalars *json.Encoder
	scratch bytes.Buffer
	// open holds the tables being written, and path the key reached in each.
	open []*lua.LTable
	path []lua.LValue
}

func (e *encoder) place() string {
	var place strings.Builder
	for _, key := range e.path {
		if name, ok := key.(lua.LString); ok {
			fmt.Fprintf(&place, ".%.100s", name)
		} else {
			place.WriteString("[" + key.String() + "]")
		}
	}
	return strings.TrimPrefix(place.String(), ".")
}

func (e *encoder) value(v lua.LValue) error {
	if e.out.Len() > maxEncoded {
		return errTooLong
	}
	if data, ok := v.(*lua.LUserData); ok && data.Value == (nullValue{}) || v == lua.LNil {
		e.out.Add("null")
		return nil
	}
	switch v := v.(type) {
	case lua.LBool:
		e.out.Add(v.String())
		return nil
	case lua.LString:
		return e.text(v)
	case lua.LNumber:
		n := float64(v)
		if math.IsNaN(n) || math.IsInf(n, 0) {
			return errors.New("JSON has no infinity or NaN")
		}
		if n != math.Trunc(n) {
			e.out.Add(e.scalar(v))
		} else {
			e.out.Add(strconv.FormatFloat(n, 'f', -1, 64))
		}
		return nil
	case *lua.LTable:
		return e.table(v)
	}
	return fmt.Errorf("%s cannot become JSON", describe(v))
}

// scalar encodes a string or a finite number.
func (e *encoder) scalar(v lua.LValue) string {
	e.scratch.Reset()
	_ = e.scalars.Encode(v) // neither can fail
	return strings.TrimSuffix(e.scratch.String(), "\n")
}

// text escapes a string in parts, since that can make it six times as long.
func (e *encoder) text(rest lua.LString) error {
	const partSize = 16 << 10
	e.out.Add(`"`)
	for rest != "" {
		if e.out.Len()+len(rest) > maxEncoded {
			return errTooLong
		}
		end := min(len(rest), partSize)
		for end < min(len(rest), partSize+utf8.UTFMax-1) && !utf8.RuneStart(rest[end]) {
			end++
		}
		quoted := e.scalar(rest[:end])
		e.out.Add(quoted[1 : len(quoted)-1])
		rest = rest[end:]
	}
	e.out.Add(`"`)
	return nil
}

func (e *encoder) table(t *lua.LTable) error {
	if slices.Contains(e.open, t) {
		return errors.New("the table contains itself")
	}
	if len(e.open) == text.MaxNesting {
		return text.ErrTooDeep
	}
	keys, brackets, err := keysOf(t)
	if err != nil {
		return err
	}
	e.open = append(e.open, t)
	e.out.Add(brackets[:1])
	for i, key := range keys {
		if i > 0 {
			e.out.Add(",")
		}
		if name, ok := key.(lua.LString); ok {
			if err := e.text(name); err != nil {
				return err
			}
			e.out.Add(":")
		}
		e.path = append(e.path, key)
		if err := e.value(t.RawGet(key)); err != nil {
			return err
		}
		e.path = e.path[:len(e.path)-1]
	}
	e.out.Add(brackets[1:])
	e.open = e.open[:len(e.open)-1]
	return nil
}

// keysOf returns the keys of t in the order to write them, and its brackets.
func keysOf(t *lua.LTable) (keys []lua.LValue, brackets string, err error) {
	var name lua.LValue
	items := 0
	t.ForEach(func(key, _ lua.LValue) {
		keys = append(keys, key)
		if n, ok := key.(lua.LNumber); ok && n >= 1 && float64(n) == math.Trunc(float64(n)) {
			items++
		} else if key.Type() == lua.LTString {
			name = key
		} else {
			err = fmt.Errorf("the key %s is neither a string nor a position in a list", key.String())
		}
	})
	switch {
	case err != nil:
		return nil, "", err
	case items > 0 && name != nil:
		return nil, "", fmt.Errorf("the table has both list items and the key %.100q; JSON takes one kind or the other",
			name.String())
	case name != nil || items == 0 && !isArray(t):
		slices.SortFunc(keys, func(a, b lua.LValue) int { return strings.Compare(a.String(), b.String()) })
		return keys, "{}", nil
	}
	for i := range keys {
		keys[i] = lua.LNumber(i + 1)
		if t.RawGet(keys[i]) == lua.LNil {
			return nil, "", fmt.Errorf("the list has no item %d; fill the gap with json.null, or use string keys", i+1)
		}
	}
	return keys, "[]", nil
}
