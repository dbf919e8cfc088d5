package main

import (
	"strings"
	"testing"
)

func TestTheConsoleRunsInTheLiveSession(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("Heard it."))
	c := r.repl()
	for _, step := range [][2]string{
		{`t = { 1, "two", deep = { mode = agent.session.mode } }; t.self = t; return 6 * 7`, "42"},
		{`t`, `{ 1, "two", deep = { mode = "ask" }, self = {...} }`},
		{`error("bro" .. "ken")`, "broken"},
		{`agent.spawn(function() agent.send "wake" end, { after = 0.1 })`, "Heard it."},
		{`agent.spawn(function() error("la" .. "te") end, { every = 0.1 })`, "does not run again"},
		{`agent.spawn(function() agent.command "/reload" end)`, "Reloaded"},
		{`for i = 1, 101 do agent.spawn(print, { after = 1000 }) end`, "in the background already"},
		{`agent.command "/reload" .. "sec" .. "ond"`, "second"},
		{`agent.spawn(function() print("ro" .. "om") end)`, "room"},
	} {
		c.Type("/lua " + step[0] + "\r")
		c.WaitFor(step[1])
		c.idle()
	}
}

func TestLuaDrivesASessionInAnEditor(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("Heard it."))
	r.write("~/.agentrc.lua", `
		skill "new-one" { run = function() return select(2, agent.command "/new") end }
		skill "later" { run = function() agent.spawn(function() agent.send "wake" end, { after = 0.1 }) end }`)
	e := r.ide()
	p := e.open()
	r.wantIn(p.say("/new-one").said, "does not work in an editor")
	p.say("/later")
	e.until("the answer", func() bool { return strings.Contains(p.now().said, "Heard it.") })
}
