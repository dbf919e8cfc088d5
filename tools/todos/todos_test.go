package todos_test

import (
	"slices"
	"testing"

	"agentrc/tools"
	"agentrc/tools/todos"
	"agentrc/tools/tooltest"
)

func TestTheListIsKnownFromNewAndOldResults(t *testing.T) {
	written := []tools.Todo{{Content: "read\nit", Status: "completed"}, {Content: "mend it"}}
	want := []tools.Todo{{Content: "read it", Status: "completed"}, {Content: "mend it", Status: "pending"}}
	result := tooltest.New(t, todos.Tool()).Call(todos.Name, tooltest.Args{"todos": written})
	for _, stored := range []tools.Result{{Todos: result.Todos}, {Show: result.Show}} {
		if got := todos.Listed(stored); !slices.Equal(got, want) {
			t.Errorf("%+v lists %v", stored, got)
		}
	}
}
