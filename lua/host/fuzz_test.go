package host_test

import (
	"encoding/json"
	"maps"
	"reflect"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	textutil "agentrc/internal/text"
	"agentrc/lua/host"
)

// withoutNullFields drops what a Lua table cannot hold.
func withoutNullFields(value any) any {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, field any) bool { return withoutNullFields(field) == nil })
	case []any:
		for _, item := range value {
			withoutNullFields(item)
		}
	}
	return value
}

func FuzzJSONRoundTrip(f *testing.F) {
	f.Add(`{"a":[1,null,{},[],-0,1e300,0.1],"":"\ud83d\u0000<","1":null,"b":{"c":true}}`)
	f.Add("\ufeff[1e999]")
	f.Add(` {"a" : 1, "a":null, "b\\":"\\", "c":[ -1.5E+2 ,true,false]} `)
	L := lua.NewState(lua.Options{SkipOpenLibs: true})
	f.Cleanup(L.Close)
	f.Fuzz(func(t *testing.T, text string) {
		var want, got any
		invalid := json.Unmarshal(textutil.UTF8([]byte(text)), &want)
		value, err := host.FromJSON(L, []byte(text))
		if err != nil {
			if invalid == nil && !strings.Contains(err.Error(), "deeper than") {
				t.Fatalf("%q is refused: %v", text, err)
			}
			return
		}
		encoded, err := host.ToJSON(L, value)
		if invalid != nil || err != nil || json.Unmarshal(encoded, &got) != nil || !reflect.DeepEqual(got, withoutNullFields(want)) {
			t.Fatalf("%q (%v) came back as %q (%v)", text, invalid, encoded, err)
		}
	})
}
