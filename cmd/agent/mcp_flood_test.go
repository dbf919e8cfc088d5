package main

import (
	"strings"
	"testing"
)

func TestWhatAServerSendsTakesLittleMemory(t *testing.T) {
	t.Parallel()
	const (
		rows   = `yes '{"a":1},' | head -n 3000000 | tr -d '\n'; `
		result = `printf '{"jsonrpc":"2.0","id":%s,"result":{"content":[{"type":"text","text":"it ran"}]' "$1"; `
	)
	for name, c := range map[string]struct{ reply, want string }{
		"pings":      {`yes '{"jsonrpc":"2.0","id":"p","method":"ping"}' | head -n 200000; ` + result + `echo '}}'`, "it ran"},
		"structured": {result + `printf ',"structuredContent":{"r":['; ` + rows + `echo '"the end"]}}}'`, "the end"},
		"metadata":   {result + `printf ',"_meta":{"r":['; ` + rows + `echo '0]}}}'`, "more than 500000 values"},
		"a log entry": {`printf '{"jsonrpc":"2.0","method":"notifications/message","params":{"data":['; ` + rows +
			`echo '0]}}'; ` + result + `echo '}}'`, "it ran"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newCapped(t)
			r.memory = 768 * mib
			r.write("server", bigResultServer)
			r.write("reply", c.reply)
			const rc = `mcp_server "s" { command = "bash", args = { "server" }, timeout = 60 } approve_tools "mcp_*"`
			if said := r.turnWith("~/.agentrc.lua", rc, call("mcp_s__big"), says("done")); !strings.Contains(said, c.want) {
				t.Errorf("want %q in:\n%.700s", c.want, said)
			}
		})
	}
}
