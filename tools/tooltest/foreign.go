package tooltest

import (
	"strings"

	"agentrc/tools"
)

// WantReadAs prepares calls, and runs none. Each row has a name, the arguments
// as written, and a part of the arguments as checked, or of the error.
func (b *Bench) WantReadAs(rows [][3]string) {
	b.t.Helper()
	registry := tools.NewRegistry(b.Tools...)
	for _, row := range rows {
		name, alias, _ := registry.Resolve(row[0])
		_, checked, err := registry.Prepare(b.Env, name, alias, row[1])
		got := string(checked)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, row[2]) {
			b.t.Errorf("%s %s: got %s, want %s", row[0], row[1], got, row[2])
		}
	}
}
