package web

import (
	"testing"

	"agentrc/internal/netguard"
	"agentrc/tools/tooltest"
)

func TestForeignCalls(t *testing.T) {
	tooltest.New(t, Tools(netguard.Guard{Getenv: func(string) string { return "" }}, func() Choice { return Choice{} })...).WantReadAs([][3]string{
		{"WebFetch", `{"url":"https://a.example/","prompt":"p"}`, `{"url":"https://a.example/"}`},
		{"WebFetch", `{"url":"https://a.example/","offset":9}`, "read_file"},
		{"WebSearch", `{"query":"q","allowed_domains":["a","b"]}`, `{"query":"q site:a OR site:b"}`},
		{"WebSearch", `{"query":"q","blocked_domains":"c"}`, `{"query":"q -site:c"}`},
	})
}
