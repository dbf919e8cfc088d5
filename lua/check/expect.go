package check

import (
	"context"
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/gate"
	"agentrc/internal/text"
	"agentrc/permissions"
	"agentrc/permissions/shell"
	"agentrc/tools"
)

func (t *testRun) expectVerdict(want permissions.Verdict) func(call) int {
	return func(c call) int {
		t.mustBeRunning(c)
		toolCall, shown, options := t.readCall(c)
		mode, reason := c.mode(options), c.optionalText(options, "reason")
		var got gate.Evaluation
		t.act(c, mode, func(ctx context.Context) {
			got = t.agent.Evaluate(ctx, toolCall)
			mode = t.agent.Live().Mode()
		})

		expected := fmt.Sprintf("expected %s for %s in %s mode", want, shown, mode)
		explanation, unknown := got.Explain(), t.whyUnknown(got)
		// The gate denies an invalid call and a crashed hook too, but neither shows that a guard works.
		switch {
		case got.Invalid:
			t.fail(c, "%s\ngot no verdict: %s", expected, got.Reason)
		case unknown != "":
			t.fail(c, "%s\ngot no verdict: %s", expected, unknown)
		case got.HookFailure != nil && reason == "":
			t.fail(c, "%s\ngot deny only because %s", expected, explanation)
		case got.Verdict != want:
			t.fail(c, "%s\ngot %s: %s", expected, got.Verdict, explanation)
		case !strings.Contains(explanation, reason):
			t.fail(c, "%s, with %q in the reason\ngot %s: %s", expected, reason, got.Verdict, explanation)
		}
		return 0
	}
}

// readCall reads (command, options) or (tool, args, options).
func (t *testRun) readCall(c call) (toolCall tools.Call, shown string, options *lua.LTable) {
	first, known := c.text("the command or the tool's name", c.Get(1)), []string{"mode", "reason"}
	toolCall = tools.Call{ID: "expect", Name: first, Origin: tools.FromModel}
	second, hasTable := c.Get(2).(*lua.LTable)
	if hasTable && !strings.ContainsAny(first, " \t\n") {
		key, _ := second.Next(lua.LNil)
		if t.exists(c, first) || c.Get(3) != lua.LNil || key == lua.LNil || unknownKey(second, known) != nil {
			toolCall.Args = c.arguments(second)
			return toolCall, first + " " + shell.Show(toolCall.Args), c.options(3, known...)
		}
	}
	if c.Get(3) != lua.LNil {
		c.fail("a command takes one table, of options")
	}
	toolCall.Name, toolCall.Args = tools.CommandTool, string(text.JSON(map[string]string{"command": first}))
	return toolCall, "the command " + shell.Show(first), c.options(2, known...)
}

// exists reports whether there is such a tool, or would be but for a rule.
func (t *testRun) exists(c call, name string) bool {
	_, configured := t.agent.Spec(name)
	return configured || t.agent.Tools(c.Context()).Has(name)
}

func (t *testRun) expectEqual(c call) int {
	t.mustBeRunning(c)
	if c.GetTop() < 2 {
		c.fail("it takes two values: what you got, and what you want")
	}
	if found := differences(c.Get(1), c.Get(2)); len(found) > 0 {
		t.fail(c, "expected equal values\n%s", strings.Join(found, "\n"))
	}
	return 0
}

func (t *testRun) expectContains(c call) int {
	t.mustBeRunning(c)
	part := c.text("the part", c.Get(2))
	if part == "" {
		c.fail("the part is empty, and so is in any text")
	}
	if text, ok := c.Get(1).(lua.LString); !ok || !strings.Contains(string(text), part) {
		t.fail(c, "expected text that contains %s\ngot %s", show(c.Get(2)), show(c.Get(1)))
	}
	return 0
}
