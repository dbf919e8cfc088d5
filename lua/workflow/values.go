package workflow

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/text"
	"agentrc/lua/host"
	"agentrc/lua/vm"
)

// value is one result of a call. Text that is not UTF-8, which JSON would
// change, is kept beside it: as a whole, or as fields such as stdout.
type value struct {
	JSON   json.RawMessage   `json:"json,omitempty"`
	Bytes  []byte            `json:"bytes,omitempty"`
	Fields map[string][]byte `json:"fields,omitempty"`
}

func isBinary(v lua.LValue) bool { return v.Type() == lua.LTString && !utf8.ValidString(v.String()) }

// encodeResults encodes the top count values of the stack.
func encodeResults(L *lua.LState, count int) (json.RawMessage, error) {
	values := make([]value, count)
	for i := range values {
		result := L.Get(i - count)
		if isBinary(result) {
			values[i].Bytes = []byte(result.String())
			continue
		}
		var err error
		values[i].JSON, err = host.ToJSON(nil, result) // a call that has ended is recorded, even once time is up
		if err != nil {
			return nil, err
		}
		if table, ok := result.(*lua.LTable); ok {
			values[i].Fields = map[string][]byte{}
			table.ForEach(func(key, field lua.LValue) {
				if key.Type() == lua.LTString && isBinary(field) {
					values[i].Fields[key.String()] = []byte(field.String())
				}
			})
		}
	}
	return json.Marshal(values)
}

func pushResults(L *lua.LState, encoded json.RawMessage) (count int, err error) {
	var values []value
	if err := json.Unmarshal(encoded, &values); err != nil {
		return 0, err
	}
	for _, stored := range values {
		var result lua.LValue = lua.LString(stored.Bytes)
		if stored.Bytes == nil {
			result, err = host.FromJSON(L, stored.JSON)
			if err != nil {
				return 0, err
			}
		}
		if table, ok := result.(*lua.LTable); ok {
			for key, field := range stored.Fields {
				table.RawSetString(key, lua.LString(field))
			}
		}
		L.Push(result)
	}
	return len(values), nil
}

// canonicalText writes the top count values of the stack so that different values
// give different texts, and every string stands in it byte for byte.
func canonicalText(L *lua.LState, count int, meter *vm.Meter) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(canonical(L.Get(i-count), map[*lua.LTable]bool{}, meter))
	}
	return all.String()
}

func canonical(value lua.LValue, open map[*lua.LTable]bool, meter *vm.Meter) string {
	const entrySize = 32
	table, _ := value.(*lua.LTable)
	switch {
	case table != nil && !open[table] && len(open) <= text.MaxNesting:
		open[table] = true
		var entries []string
		table.ForEach(func(key, item lua.LValue) {
			entry := canonical(key, open, meter) + canonical(item, open, meter)
			meter.Add(entrySize + 2*len(entry))
			entries = append(entries, entry)
		})
		delete(open, table)
		slices.Sort(entries)
		return "{" + strings.Join(entries, "") + "}"
	case lua.LVCanConvToString(value) || value.Type() == lua.LTBool:
		meter.Add(len(value.String()))
		return fmt.Sprintf("%s %d:%s\n", value.Type(), len(value.String()), value)
	default: // it has only an address, which the next run will not share
		return fmt.Sprintln(value.Type())
	}
}
