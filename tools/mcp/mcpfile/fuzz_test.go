package mcpfile

import (
	"reflect"
	"testing"

	"agentrc/tools/mcp"
)

// Adding a server to any file leaves one that can be read, with the others as they were.
func FuzzAdd(f *testing.F) {
	f.Add([]byte("\ufeff{\r\n\t\"servers\": { // a\r\n\"a\": {\"command\": \"x\", \"args\": [1], \"env\": {\"A\": true}}, /* b */ }}"), "b/~")
	f.Add([]byte(`{"mcpServers":{"a":{"type":"sse","url":"u","timeout":1e4,"oauth":{"scopes":"a b"}},"b":7} // c`+"\n}"), "c")
	f.Add([]byte("// nothing"), "a")
	servers := func(file *File, except string) map[string]mcp.Server {
		all := map[string]mcp.Server{}
		for _, server := range file.Servers() {
			if server.Source = ""; server.Name != except {
				all[server.Name] = server
			}
		}
		return all
	}
	f.Fuzz(func(t *testing.T, content []byte, name string) {
		name = string([]rune(name))
		file, err := Parse("mcp.json", content)
		if err != nil || file.Has(name) {
			return
		}
		before := servers(file, name)
		if file.Add(name, Declaration{Command: "new"}) != nil {
			return
		}
		changed, err := Parse("mcp.json", file.Bytes())
		if err != nil || servers(changed, name+"x")[name].Command != "new" || !reflect.DeepEqual(servers(changed, name), before) {
			t.Fatalf("%q became %q (%v)", content, file.Bytes(), err)
		}
	})
}
