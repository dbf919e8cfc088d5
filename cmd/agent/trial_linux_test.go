package main

import "testing"

func TestAutoWithNoSandboxSendsNothing(t *testing.T) {
	t.Parallel()
	for name, rc := range map[string]string{
		"no hooks":         "",
		"a session's hook": `on("session_start", function() agent.ask "hello" end)`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.write("~/.agentrc.lua", rc)
			r.env = append(r.env, "PATH="+t.TempDir()) // with no bwrap
			c := r.terminal("--mode", "auto", "say hello")
			c.WaitFor("auto mode needs the sandbox")
			if status := c.Wait(); status != exitUsage || r.model.Connections() > 0 || !c.Restored() {
				t.Errorf("status %d after %d connections:\n%s", status, r.model.Connections(), c.Text())
			}
		})
	}
}
