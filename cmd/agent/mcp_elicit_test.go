package main

import (
	"testing"

	acp "github.com/coder/acp-go-sdk"

	"agentrc/cmd/agent/internal/termtest"
)

func formRig(t *testing.T) *rig {
	t.Parallel()
	r := newRig(t, call("mcp_s__form"), says("all done"))
	r.write("~/.agentrc.lua", `mcp_server "s" { command = "mcp-test", args = { "form" }, timeout = 60 } approve_tools "mcp_*"`)
	return r
}

const formTitle = `MCP server "s" asks for input`

func TestAServersFormInTheREPL(t *testing.T) {
	r := formRig(t)
	c := r.repl()
	c.Type("go" + termtest.Enter)
	c.shows("colour: red")
	c.answer(formTitle, "e")
	c.pick("colour", "gre")
	c.awaits("name:")
	c.Type("Kim" + termtest.Enter)
	c.shows("name: Kim")
	c.answer(formTitle, "y")
	c.WaitFor("all done")
	r.wantIn(r.lastResult(), `accept {"colour":"green","name":"Kim"}`)
}

func TestAServersFormIsDeclinedWithNobodyToAsk(t *testing.T) {
	r := formRig(t)
	_, stderr, _ := r.run("-p", "go")
	const why = "declined: nobody can be asked in this run. It asked: Who are you?"
	r.wantIn(stderr, why)
	r.wantIn(r.lastResult(), "decline null", why)
}

func TestAServersFormInAnEditor(t *testing.T) {
	r := formRig(t)
	e := r.ideWith(acp.ClientCapabilities{Elicitation: &acp.ElicitationCapabilities{Form: &acp.ElicitationFormCapabilities{}}})
	e.willAnswer("e", "1", "y")
	e.open().say("go")
	r.wantIn(r.lastResult(), `accept {"colour":"green","name":"typed for name:"}`)
}

func TestAServersFormInAnEditorThatTakesNoTyping(t *testing.T) {
	r := formRig(t)
	e := r.ide()
	e.willAnswer("e", "1")
	e.open().say("go")
	r.wantIn(r.lastResult(), "decline null", "nobody can be asked")
}
