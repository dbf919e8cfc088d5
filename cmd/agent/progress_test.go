package main

import "testing"

func TestASlowStartSaysWhatItWaitsFor(t *testing.T) {
	t.Parallel()
	const doing = "loading the configuration"
	slow := func() *rig {
		r := newRig(t)
		r.write("~/.agentrc.lua", `sh "until [ -e go-on ]; do sleep 0.01; done"`)
		return r
	}
	r := slow()
	c := r.terminal()
	c.shows("⠋ " + doing)
	c.shows("⠙ " + doing)
	r.write("go-on", "")
	c.idle()
	r.wantNotIn(c.Text(), "loading")

	r = slow()
	r.model.Push(shell("until [ -e end ]; do sleep 0.01; done"))
	c = r.terminal("--mode", "auto", "--no-sandbox", "-p", "hi")
	c.shows("… " + doing)
	r.write("go-on", "")
	c.shows("… execute_command until")
	r.write("end", "")
	c.shows("done")

	// A program that reads stderr is told nothing that depends on the machine's speed.
	r.write("~/.agentrc.lua", `sh "sleep 0.3"`)
	_, stderr, _ := r.run("-p", "hi")
	r.wantText(stderr, "")
}
