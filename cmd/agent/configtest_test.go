package main

import (
	"testing"
)

func TestSavedGrantsHaveNoSayInTests(t *testing.T) {
	t.Parallel()
	r := newRig(t, shell("touch a"), says("Made."))
	c := r.repl()
	c.Type("go\r")
	c.answer("touch a", "p")
	c.WaitFor("Made.")
	c.idle()
	c.quit()
	r.wantIn(r.runTo(0, "explain", "touch a"), "allow you allowed")
	r.write("a_test.lua", `test("asks", function() expect.asks "touch a" end)`)
	r.wantIn(r.runTo(0, "test", "a_test.lua"), "1 passed, 0 failed")
}

func TestTestFilesAreTrustedAtTheTerminal(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write(".agents/a_test.lua", "\ufefftest('as Windows saves it', function()\r\n  expect.asks 'make'\r\nend)\r\n")
	for _, try := range []struct {
		reply, want string
		status      int
	}{{"n", "no test has run", 2}, {"y", "1 passed, 0 failed", 0}} {
		c := r.terminal("test")
		c.answer("expect.asks 'make'", try.reply)
		c.WaitFor(try.want)
		if status := c.Wait(); status != try.status {
			t.Errorf("after %s the status is %d, want %d", try.reply, status, try.status)
		}
	}
	r.runTo(0, "test")
}
