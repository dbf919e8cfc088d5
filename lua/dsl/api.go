package dsl

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"path/filepath"
	"strings"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/agent/subagent"
	"agentrc/internal/statefile"
	"agentrc/internal/suggest"
	"agentrc/internal/text"
	"agentrc/lua/host"
	"agentrc/lua/reference"
	"agentrc/lua/vm"
	"agentrc/lua/workflow"
	"agentrc/tools"
	"agentrc/tools/patch"
)

// agentTable makes the global agent, through which the user's code drives the agent.
func (b *Builder) agentTable(L *lua.LState) *lua.LTable {
	library := func(prefix string, functions map[string]func(*call) int) *lua.LTable {
		table := L.CreateTable(0, len(functions))
		for name, function := range functions {
			table.RawSetString(name, L.NewFunction(func(L *lua.LState) int {
				return function(&call{L: L, label: prefix + name, where: vm.Where(L), lines: b.lines})
			}))
		}
		return table
	}
	table := library("agent.", map[string]func(*call) int{
		"ask": b.ask, "run": b.run, "call": b.callTool, "apply": b.apply, "map": b.mapList, "send": send, "exit": b.exit,
	})
	table.RawSetString("store", library("agent.store.", map[string]func(*call) int{"get": b.storeGet, "set": b.storeSet}))
	table.RawSetString("ui", library("agent.ui.", map[string]func(*call) int{
		"confirm": b.uiConfirm, "select": b.uiSelect, "input": b.uiInput, "notify": uiNotify,
	}))
	session := library("agent.session.", map[string]func(*call) int{"messages": messages})
	session.Metatable = library("agent.session", map[string]func(*call) int{"__index": sessionField})
	table.RawSetString("session", session)
	return table
}

// agent returns the agent that the calling code acts for.
func (c *call) agent() *agent.Agent {
	acting := agent.Acting(c.L.Context())
	if acting == nil {
		c.fail("no session is open yet; call it from a hook, tool, skill or workflow")
	}
	return acting
}

// options reads an optional table of options.
func (c *call) options(index int, known ...string) fields {
	if c.L.Get(index) == lua.LNil {
		return c.fields(c.L.NewTable(), known...)
	}
	return c.fields(c.table("the options", c.L.Get(index)), known...)
}

func (c *call) push(values ...lua.LValue) int {
	for _, value := range values {
		c.L.Push(value)
	}
	return len(values)
}

func (c *call) pushJSON(data json.RawMessage) int {
	value, err := host.FromJSON(c.L, data)
	c.check(err)
	return c.push(value)
}

// wait does blocking work with the lock released, and raises its error.
func (b *Builder) wait(c *call, work func(context.Context) error) {
	var err error
	ctx := c.L.Context()
	b.vm.Unlocked(func() { err = work(ctx) })
	vm.CheckContext(c.L)
	c.check(err)
}

func (b *Builder) callTool(c *call) int {
	name, args := c.text("the tool's name", c.L.Get(1)), json.RawMessage("{}")
	if c.L.Get(2) != lua.LNil {
		var err error
		args, err = host.ToJSON(c.table("the arguments", c.L.Get(2)))
		c.check(err)
	}
	if name == tools.ExitPlanTool {
		c.fail("only the model presents a plan")
	}
	return b.throughGate(c, tools.Call{Name: name, Args: string(args)}, c.options(3, reference.CallOptions.Keys()...).string("cwd"))
}

func (b *Builder) apply(c *call) int {
	textValue, tool := c.text("the patch", c.L.Get(1)), patch.Tool()
	if strings.TrimSpace(textValue) == "" {
		return c.push(lua.LString("The patch is empty."))
	}
	if !utf8.ValidString(textValue) {
		return c.push(lua.LNil, lua.LString("the patch is not UTF-8, and would be changed on its way through the gate"))
	}
	return b.throughGate(c, tools.Call{Name: tool.Spec().Name, Tool: tool, Args: string(text.JSON(map[string]string{"patch": textValue}))}, "")
}

func (b *Builder) throughGate(c *call, toolCall tools.Call, dir string) int {
	acting := c.agent()
	toolCall.Origin = tools.FromScript
	var result tools.Result
	b.wait(c, func(ctx context.Context) (err error) {
		if dir == "" {
			result, err = acting.Call(ctx, toolCall)
		} else {
			result, err = subagent.CallIn(ctx, acting, acting.Env().Abs(dir), toolCall)
		}
		return err
	})
	if result.Failed {
		return c.push(lua.LNil, lua.LString(result.Text))
	}
	return c.push(lua.LString(result.Text))
}

func (b *Builder) mapList(c *call) int {
	branch, done := workflow.Branches(c.L)
	return host.Map(b.vm, c.L, c.label, branch, done)
}

func send(c *call) int {
	text, main := c.text("the text", c.L.Get(1)), c.agent().Main()
	if strings.TrimSpace(text) == "" {
		c.fail("the text is empty")
	}
	main.Send(agent.Message{Text: text, FromHook: agent.InHook(c.L.Context())})
	return 0
}

func (b *Builder) exit(c *call) int {
	status := 0.0
	if c.L.Get(1) != lua.LNil {
		status = float64(as[lua.LNumber](c, "the status", "a number", c.L.Get(1)))
	}
	if status != math.Trunc(status) || status < 0 || status > 255 {
		c.fail("the status must be a whole number from 0 to 255")
	}
	if !vm.Pretends(c.L, "exit") {
		b.world.Exit(int(status))
	}
	c.fail("the run is ending")
	return 0
}

func sessionField(c *call) int {
	c.label = "agent.session"
	var status map[string]json.RawMessage
	c.check(json.Unmarshal(text.JSON(c.agent().Main().Status()), &status))
	key := c.text("the key", c.L.Get(2))
	value, known := status[key]
	if !known {
		names := []string{"messages"}
		for name := range status {
			names = append(names, name)
		}
		c.check(suggest.Unknown("field", key, names))
	}
	return c.pushJSON(value)
}

func messages(c *call) int {
	return c.pushJSON(text.JSON(hook.Shown(c.agent().Main().Conversation().Messages)))
}

const storeVersion = 1

func (b *Builder) storeFile() statefile.File[map[string]json.RawMessage] {
	return statefile.File[map[string]json.RawMessage]{Path: filepath.Join(b.world.Dirs.StateDir(), "store.json"), Version: storeVersion}
}

func (b *Builder) storeGet(c *call) int {
	key := c.text("the key", c.L.Get(1))
	values, err := b.storeFile().Read()
	if c.check(err); values[key] == nil {
		return c.push(c.L.Get(2))
	}
	return c.pushJSON(values[key])
}

// storeSet keeps the Lua lock, so that a get and a set with nothing between them are one step.
func (b *Builder) storeSet(c *call) int {
	key, remove := c.text("the key", c.L.Get(1)), c.L.Get(2) == lua.LNil
	value, err := host.ToJSON(c.L.Get(2))
	if c.check(err); vm.Pretends(c.L, "store "+key) {
		return 0
	}
	c.check(b.storeFile().Update(func(values *map[string]json.RawMessage) error {
		if *values == nil {
			*values = map[string]json.RawMessage{}
		}
		if (*values)[key] = value; remove {
			delete(*values, key)
		}
		return nil
	}))
	return 0
}

// converse asks the user, and reports whether anyone answered.
func (b *Builder) converse(c *call, ask func(context.Context, event.UI) error) (answered bool) {
	acting := c.agent()
	b.wait(c, func(ctx context.Context) error {
		err := acting.Converse(ctx, func(ui event.UI) error { return ask(ctx, ui) })
		if answered = err == nil; errors.Is(err, event.ErrNobody) {
			return nil
		}
		return err
	})
	return answered
}

func (b *Builder) uiConfirm(c *call) int {
	question := event.Question{Title: c.text("the question", c.L.Get(1)), Choices: []event.Choice{{Key: "y", Label: "yes"}, {Key: "n", Label: "no"}}}
	var answer event.Answer
	b.converse(c, func(ctx context.Context, ui event.UI) (err error) {
		answer, err = ui.Ask(ctx, question)
		return err
	})
	return c.push(lua.LBool(answer.Key == "y"))
}

func (b *Builder) uiSelect(c *call) int {
	title := c.text("the question", c.L.Get(1))
	choices, _ := c.split(c.table("the choices", c.L.Get(2)))
	var items []string
	for _, choice := range choices {
		items = append(items, c.scalar("each choice", choice))
	}
	if len(items) == 0 {
		c.fail("there are no choices")
	}
	var picked int
	if !b.converse(c, func(ctx context.Context, ui event.UI) (err error) {
		picked, err = ui.Pick(ctx, title, items)
		return err
	}) {
		return c.push(lua.LNil)
	}
	return c.push(choices[picked], lua.LNumber(picked+1))
}

func (b *Builder) uiInput(c *call) int {
	prompt := strings.TrimSpace(c.text("the question", c.L.Get(1))) + " "
	var line string
	if !b.converse(c, func(ctx context.Context, ui event.UI) (err error) {
		line, err = ui.Input(ctx, prompt)
		return err
	}) {
		return c.push(lua.LNil)
	}
	return c.push(lua.LString(line))
}

func uiNotify(c *call) int {
	c.agent().Notify(c.scalar("the text", c.L.Get(1)))
	return 0
}
