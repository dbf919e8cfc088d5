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

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/text"
)

// maxEncoded stops tables that share their parts from multiplying without end.
const maxEncoded = 256 << 20

// ToJSON encodes a Lua value, with keys sorted. A table with the keys 1 to n is
// an array, and one with string keys an object. An empty table is an object,
// unless it came from FromJSON or json.array as an array.
func ToJSON(v lua.LValue) (json.RawMessage, error) {
	var e encoder
	e.scalars = text.NewEncoder(&e.out)
	if err := e.value(v); err != nil {
		if len(e.path) > 0 && !errors.Is(err, text.ErrTooDeep) {
			return nil, fmt.Errorf("at %s: %w", e.place(), err)
		}
		return nil, err
	}
	return e.out.Bytes(), nil
}

type encoder struct {
	out     bytes.Buffer
	scalars *json.Encoder
	// open holds the tables being written, and path the key reached in each.
	open []*lua.LTable
	path []lua.LValue
}

func (e *encoder) place() string {
	var place strings.Builder
	for _, key := range e.path {
		if name, ok := key.(lua.LString); ok {
			place.WriteString("." + string(name))
		} else {
			place.WriteString("[" + key.String() + "]")
		}
	}
	return strings.TrimPrefix(place.String(), ".")
}

func (e *encoder) value(v lua.LValue) error {
	if e.out.Len() > maxEncoded {
		return fmt.Errorf("the JSON is longer than %d MB", maxEncoded>>20)
	}
	if data, ok := v.(*lua.LUserData); ok && data.Value == (nullValue{}) || v == lua.LNil {
		e.out.WriteString("null")
		return nil
	}
	switch v := v.(type) {
	case lua.LBool, lua.LString:
		return e.scalar(v)
	case lua.LNumber:
		n := float64(v)
		if math.IsNaN(n) || math.IsInf(n, 0) {
			return errors.New("JSON has no infinity or NaN")
		}
		if n != math.Trunc(n) {
			return e.scalar(v)
		}
		e.out.Write(strconv.AppendFloat(e.out.AvailableBuffer(), n, 'f', -1, 64))
		return nil
	case *lua.LTable:
		return e.table(v)
	}
	return fmt.Errorf("%s cannot become JSON", describe(v))
}

func (e *encoder) scalar(v lua.LValue) error {
	if err := e.scalars.Encode(v); err != nil {
		return err
	}
	e.out.Truncate(e.out.Len() - 1) // Encode ends each value with a newline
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
	e.out.WriteByte(brackets[0])
	for i, key := range keys {
		if i > 0 {
			e.out.WriteByte(',')
		}
		if key.Type() == lua.LTString {
			if err := e.scalar(key); err != nil {
				return err
			}
			e.out.WriteByte(':')
		}
		e.path = append(e.path, key)
		if err := e.value(t.RawGet(key)); err != nil {
			return err
		}
		e.path = e.path[:len(e.path)-1]
	}
	e.out.WriteByte(brackets[1])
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
		return nil, "", fmt.Errorf("the table has both list items and the key %q; JSON takes one kind or the other",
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
