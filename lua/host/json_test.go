package host_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"agentrc/lua/host"
	"agentrc/lua/vm"
)

func TestJSON(t *testing.T) {
	expect(t, newState(t), [][2]string{
		{`return json.encode { b = { 1, "two", true }, a = {}, c = json.array(), d = json.null, e = json.array { 1 } }`, `{"a":{},"b":[1,"two",true],"c":[],"d":null,"e":[1]}`},
		{`return json.encode { 1e15, 1e21, -3, 0.1 + 0.2, 1e-7, 2^53 }`, `[1000000000000000,1000000000000000000000,-3,0.30000000000000004,1e-7,9007199254740992]`},
		{`return json.encode "<é>\n\"\0\255", json.encode(nil)`, `"<é>\n\"\u0000\ufffd"|null`},
		{`local shared = { 1 }; return json.encode { shared, shared }`, `[[1],[1]]`},
		{`return json.encode(json.decode '{"a":[],"b":{},"c":[null,[]]}')`, `{"a":[],"b":{},"c":[null,[]]}`},
		{`local t = json.decode '{"x":null,"l":[null,1]}'; return t.x, #t.l, t.l[1] == json.null, tostring(json.null), json.decode "null"`, "nil|2|true|null|nil"},
		{`return json.decode '\239\187\191 "\\ud83d\\ude00"\r\n'`, "😀"},
		{`local keys = ""; for k in pairs(json.decode '{"c":1,"a":1,"b":1}') do keys = keys .. k end; return keys`, "abc"},
		{`local deep = ("["):rep(1000) .. ("]"):rep(1000); return json.encode(json.decode(deep)) == deep`, "true"},

		{`local t = { a = { {} } }; t.a[1].up = t; json.encode(t)`, "rc.lua:1: json.encode: at a[1].up: the table contains itself"},
		{`json.encode { 1, nil, 3 }`, "rc.lua:1: json.encode: the list has no item 2; fill the gap with json.null, or use string keys"},
		{`json.encode { [1e12] = 1 }`, "rc.lua:1: json.encode: the list has no item 1; fill the gap with json.null, or use string keys"},
		{`json.encode { 1, x = 2 }`, `rc.lua:1: json.encode: the table has both list items and the key "x"; JSON takes one kind or the other`},
		{`json.encode { [0] = 1 }`, "rc.lua:1: json.encode: the key 0 is neither a string nor a position in a list"},
		{`json.encode { f = print }`, "rc.lua:1: json.encode: at f: a function cannot become JSON"},
		{`json.encode { io.stdout }`, "rc.lua:1: json.encode: at [1]: a userdata cannot become JSON"},
		{`json.encode(0/0)`, "rc.lua:1: json.encode: JSON has no infinity or NaN"},
		{`local t = {}; for _ = 1, 1000 do t = { t } end; json.encode(t)`, "rc.lua:1: json.encode: the nesting is deeper than 1000 levels"},
		{`json.decode(("["):rep(1001) .. ("]"):rep(1001))`, "rc.lua:1: json.decode: the nesting is deeper than 1000 levels"},
		{`json.decode '{\n"a": 1,\n}'`, "rc.lua:1: json.decode: invalid JSON at line 3: invalid character '}' looking for beginning of object key string"},
		{`json.decode ""`, "rc.lua:1: json.decode: invalid JSON at line 1: unexpected end of JSON input"},
		{`json.decode "1e999"`, "rc.lua:1: json.decode: the number 1e999 is too large"},
		{`json.decode {}`, "rc.lua:1: json.decode: the text must be a string, not a table"},
		{`json.array(setmetatable({}, {}))`, `rc.lua:1: json.array: the list already has a metatable; set __jsontype = "array" in that`},
	})
}

func roundTrip(t testing.TB, v *vm.VM, data []byte) (again []byte) {
	err := v.Do(t.Context(), func(L *lua.LState) error {
		value, err := host.FromJSON(L, data)
		if err == nil {
			again, err = host.ToJSON(L, value)
		}
		return err
	})
	if err != nil {
		t.Fatalf("%s: %v", data, err)
	}
	return again
}

func randomJSON(r *rand.Rand, depth int) any {
	switch kind := r.IntN(min(6, 4+depth)); kind {
	case 0:
		return r.IntN(2) == 0
	case 1:
		return float64(r.Int64N(1 << 53))
	case 2:
		return r.NormFloat64() * math.Pow10(r.IntN(60)-30)
	case 3:
		return string([]rune{r.Int32N(128), r.Int32N(0xd800)})
	case 4:
		list := make([]any, r.IntN(4))
		for i := range list {
			if r.IntN(4) > 0 {
				list[i] = randomJSON(r, depth-1)
			}
		}
		return list
	}
	object := map[string]any{}
	for range r.IntN(4) {
		object[fmt.Sprint(r.IntN(9))] = randomJSON(r, depth-1)
	}
	return object
}

func TestJSONSurvivesARoundTrip(t *testing.T) {
	v := newState(t)
	for seed := range uint64(2000) {
		want := randomJSON(rand.New(rand.NewPCG(seed, 0)), 5)
		data, _ := json.Marshal(want)
		again := roundTrip(t, v, data)
		var got any
		if err := json.Unmarshal(again, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: %s became %s", seed, data, again)
		}
	}
}

func BenchmarkJSONRoundTrip(b *testing.B) {
	const arguments = `{"command":"go test ./...","timeout":120}`
	for name, data := range map[string]string{"arguments": arguments, "1MB": "[" + strings.Repeat(arguments+",", 25000) + "null]"} {
		b.Run(name, func(b *testing.B) {
			v := newState(b)
			b.ReportAllocs()
			for b.Loop() {
				roundTrip(b, v, []byte(data))
			}
		})
	}
}
