package reference

const (
	testingPage   = "[Testing](testing.md)"
	commandOrTool = "command_or_tool: string"
	toolArgs      = "args?: agent.ExpectOptions|table"
	expectOptions = "options?: agent.ExpectOptions"
)

var tests = Section{
	Title: "Tests",
	Intro: "These exist only under [`agent test`](testing.md).",
	Globals: []Global{
		{
			Name: "test", Params: []string{"name: string", "body: fun()", "options?: agent.TestOptions"},
			Doc: "Declares a test.",
		},
		{
			Name: "expect.allowed", Params: []string{commandOrTool, toolArgs, expectOptions},
			Doc: "Fails unless the call would run with no prompt. A command has no `args`.",
		},
		{
			Name: "expect.asks", Params: []string{commandOrTool, toolArgs, expectOptions},
			Doc: "Fails unless the call would ask.",
		},
		{
			Name: "expect.denied", Params: []string{commandOrTool, toolArgs, expectOptions},
			Doc: "Fails unless the call would be refused.",
		},
		{
			Name: "expect.equal", Params: []string{"got: any", "want: any"},
			Doc: "Compares two values, and tables by their content.",
		},
		{
			Name: "expect.contains", Params: []string{"text: string?", "part: string"},
			Doc: "Fails unless the part is in the text.",
		},
		{
			Name:    "turn",
			Params:  []string{"input: string|fun()", "steps?: agent.Step[]", "options?: agent.TurnOptions"},
			Returns: "agent.TestTurn",
			Doc:     "Takes a turn, with the steps as the model's replies.",
		},
		{
			Name: "run_tool", Params: []string{"name: string", "args?: table"}, Returns: "string?, string?",
			Doc: "Runs one of your Lua tools, with its effects stubbed. " +
				"Returns its result, or `nil` and the reason.",
		},
		{
			Name: "run_hooks", Params: []string{"event: string", "details?: table"},
			Doc: "Runs the hooks of an event that they only observe, such as `session_end`, with that argument.",
		},
		{
			Name: "stub.sh", Params: []string{"command: string", "result: string|table|nil", "reason?: string"},
			Doc: "Gives a command's output or, with `nil` and a reason, its failure.",
		},
		{
			Name:   "stub.tool",
			Params: []string{"name: string", "result: string|table|nil|(fun(args: table<string, any>): ...)", "reason?: string"},
			Doc:    "Gives a tool's result likewise, or a function that computes it.",
		},
		{Name: "stub.wait", Params: []string{"seconds: number"}, Doc: "Runs the functions of `agent.spawn` that fall due."},
		{Name: "stub.effects", Returns: "string[]", Doc: "Lists what has been stubbed so far."},
		{Name: "terminal.press", Params: []string{"key: string"}, Doc: "Runs the function of a key that you have bound."},
		{
			Name: "terminal.complete", Params: []string{"typed: string"}, Returns: "agent.Offer[]?, string?",
			Doc: "Returns what your completer offers for the last word.",
		},
		{
			Name: "terminal.status", Params: []string{"name: string"}, Returns: "string?",
			Doc: "Returns the text that `agent.ui.status` has set.",
		},
	},
	Shapes: []*Shape{
		{Name: "TestOptions", See: testingPage, Fields: []Field{
			{"timeout", "number?", "Seconds: 10 by default."},
			{"options", "table?", "In a plugin's test, the plugin's options."},
		}},
		{Name: "ExpectOptions", See: testingPage, Fields: []Field{
			{"mode", modes + "?", "The mode in which to judge."},
			{"reason", "string?", "Text that the reason must contain."},
		}},
		{Name: "Step", See: testingPage, Fields: []Field{
			{"text", "string?", "What the model says."},
			{"call", "string?", "The tool that it calls."},
			{"args", "table?", "That call's arguments."},
			{"when", "string?", "Keeps the step for a request that has this text."},
		}},
		{Name: "TurnOptions", See: testingPage, Fields: []Field{
			{"mode", modes + "?", "The mode for this turn."},
			{"answers", "(string|number|boolean)[]?", "What the user says to each question and prompt, in order."},
			{"approve", "boolean?", "Answers each further prompt with yes."},
		}},
		{Name: "TestTurn", See: testingPage, Fields: []Field{
			{"answer", "string", "The model's last text."},
			{"stop", stops, "`done` if all went well."},
			{"error", "string?", "Why it stopped unfinished."},
			{"prompt", "string?", "The message, as the model got it."},
			{"printed", "string", "What was printed."},
			{"notices", "string[]", "The notices that were shown."},
			{"calls", "agent.TestCall[]", "Each call that was judged."},
			{"requests", "agent.TestRequest[]", "Each request to the model."},
			{"questions", "string[]", "What the user was asked."},
			{"effects", "string[]", "What was stubbed."},
			{"unused", "integer", "How many steps were left."},
		}},
		{Name: "TestCall", See: testingPage, Fields: []Field{
			{"name", "string", "The tool."},
			{"args", "table<string, any>", "Its arguments, as rewritten."},
			{"verdict", `"allow"|"ask"|"deny"|"invalid"|"unknown"`, "What the gate decided."},
			{"reason", "string", "Why."},
			{"source", "string?", "The `file:line` of the rule or hook that decided."},
			{"origin", "string", "Who made it."},
			{"ran", "boolean", "Whether it passed the gate."},
			{"result", "string", "What its caller got."},
			{"shown", "string?", "What a `show_call` hook drew for it."},
		}},
		{Name: "TestRequest", See: testingPage, Fields: []Field{
			{"model", "string", "The model that it was for."},
			{"system", "string", "The system prompt."},
			{"text", "string", "All that the user's side has said, but for the results of calls."},
			{"tools", "string[]", "The tools on offer."},
		}},
	},
}
