package background

import (
	"testing"

	"agentrc/tools/tooltest"
)

func TestForeignCalls(t *testing.T) {
	tooltest.New(t, Tools(nil)...).WantReadAs([][3]string{
		{"spawn_background", `{"cmd":["a","b c"],"workdir":"w","background":true}`, `{"command":"a 'b c'","cwd":"w"}`},
		{"TaskOutput", `{"task_id":"t1"}`, `{"id":"t1","wait":30}`},
		{"TaskOutput", `{"task_id":"t1","block":true,"timeout":500}`, `{"id":"t1","wait":0.5}`},
		{"TaskOutput", `{"task_id":"t1","block":false,"timeout":500}`, `{"id":"t1"}`},
		{"BashOutput", `{"bash_id":"t1"}`, `{"id":"t1"}`},
		{"get_task", `{"id":1,"timeout":5}`, `{"id":"1","wait":5}`},
		{"get_task", `{"id":"t1","wait":true}`, `{"id":"t1","wait":30}`},
		{"KillShell", `{"shell_id":"t1"}`, `{"id":"t1"}`},
	})
}
