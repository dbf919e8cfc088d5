package reference

const (
	toolArguments = "name: string, args: table<string, any>, "
	stops         = `"done"|"error"|"limit"|"loop"|"vetoed"|"unmet"|"refusal"|"interrupted"`
)

var hooks = Section{
	Title: "Hooks",
	Intro: "[Tools, skills and hooks](extending.md#hooks) says in what order hooks run, and what happens when " +
		"one fails.",
	Globals: []Global{
		{
			Name: "on", Params: []string{"event: string", "hook: function", "options?: agent.HookOptions"},
			Doc: "Registers a hook. It is a verb.",
		},
		{Name: "deny", Params: []string{"reason?: string"}, Returns: "string", Doc: "Refuses the message or the call."},
		{Name: "rewrite", Params: []string{"replacement: string|table"}, Doc: "Replaces what the hook was given."},
		{Name: "confirm", Params: []string{"reason?: string"}, Doc: "Forces the prompt for a call."},
		{Name: "approve", Doc: "Answers the prompt for you, under `-p` too."},
		{
			Name: "prompt", Params: []string{"text: string", "settings?: agent.PromptOptions"}, Returns: "userdata",
			Doc: "Makes a message for the model, for a skill or a hook to return. From a hook it is a note, not your word.",
		},
	},
	Events: []Event{
		{"user_prompt_submit", "text: string, about: agent.Submission", "`deny(reason)`; `rewrite(text)`"},
		{"before_tool_use", toolArguments + "call: agent.Call", "`deny(reason)`; `rewrite(args)`; `confirm(reason)`"},
		{"permission_request", toolArguments + "reason: string, call: agent.Call", "`deny(reason)`; `approve()`"},
		{"after_tool_use", toolArguments + "result: string, call: agent.Call", "`rewrite(result)`"},
		{
			"before_request", "request: agent.Request",
			"`rewrite(request)` changes the fields that it has, for this request only",
		},
		{
			"before_compact", "messages: agent.Message[], about: agent.Compaction",
			"`rewrite(summary)` supplies the [summary](long-work.md)",
		},
		{"before_stop", "answer: string", "Return `prompt(text)` to keep the turn going, up to 8 times"},
		{
			"show_call", toolArguments + "result: string, call: agent.ShownCall",
			"Return the text that [the REPL shows](prompt.md#drawing-calls) for it",
		},
		{"session_start", "session: agent.SessionEvent", "Observe"},
		{"session_end", "session: agent.SessionEvent", "Observe"},
		{"turn_end", "turn: agent.Turn", "Observe"},
		{"after_response", "response: agent.Response", "Observe"},
		{"provider_error", "failure: agent.ProviderError", "Observe"},
		{"needs_input", "wait: agent.Wait", "Observe. It fires only in the REPL"},
		{"task_done", "task: agent.Task", "Observe"},
	},
	Shapes: []*Shape{
		&HookOptions, &PromptOptions, &shownCall,
		{Name: "Call", Fields: []Field{
			{"id", "string", "Is the same in each hook for one call."},
			{
				"origin", `"model"|"subagent"|"script"|"user"`,
				"`script` is `run_lua` or `agent.call`, and `user` is `@path`.",
			},
			{"paths", "string[]", "The files that it reads or writes, as absolute paths."},
			{"ok", "boolean?", "Whether it succeeded. Only `after_tool_use` has it."},
			{
				"routine", "boolean?",
				"Whether it asks only because the mode does, with no rule, hook or risk behind that. " +
					"Only `permission_request` has it.",
			},
			{"commands", "agent.Command[]", "All that its command line may run, in chains, substitutions and wrappers."},
			{"unclear", "string?", "Why `commands` may lack some, as with `$TOOL build`."},
		}},
		{Name: "Command", Fields: []Field{
			{"name", "string", "The program, with no folder and in lower case."},
			{"subcommand", "string?", "Such as `push` in `git -C . push`, for a program that is known to have them."},
			{"args", "string[]", "The words after the program, with no quotes."},
			{"text", "string", "All its words, joined by spaces."},
			{"known", "boolean", "False if part of a word is known only when it runs. That part reads `${NAME}`."},
		}},
		{Name: "Submission", Fields: []Field{
			{
				"origin", `"user"|"skill"|"script"`,
				"`user` is the prompt, `-p` or an editor; `skill` is what a slash command made; `script` is `agent.send`.",
			},
		}},
		{Name: "Compaction", Fields: []Field{{"focus", "string?", "The text after `/compact`."}}},
		{Name: "Request", Fields: []Field{
			{"model", "string", "`PROVIDER/MODEL`."},
			{"system", "string", "The system prompt."},
			{"messages", "agent.Message[]", "The conversation."},
			{"tools", "agent.ListedTool[]", "The tools on offer."},
			{"origin", `"model"|"subagent"`, "Whose request it is. A rewrite does not change that."},
		}},
		{Name: "ListedTool", Fields: []Field{
			{"name", "string", "What the model calls it."},
			{"description", "string", "What it is for."},
			{"schema", "table", "The JSON Schema of its arguments."},
		}},
		{Name: "Message", Fields: []Field{
			{"role", `"user"|"assistant"`, "The results of calls are parts of a user message."},
			{"parts", "agent.Part[]", "Its content."},
			{"text", "string?", "Its text parts, joined. A request's messages lack it."},
			{"author", "string?", "The `PROVIDER/MODEL` that wrote it."},
			{"refused", "string[]?", "The kinds of part that its author would not accept."},
			{"prefix", "string?", "A checksum of what came before it. Keep it as it is, or its reasoning is not sent."},
		}},
		{Name: "Part", Fields: []Field{
			{"kind", `"text"|"reasoning"|"image"|"call"|"result"`, "Says which other keys it has."},
			{"text", "string?", "Of text, reasoning or a result."},
			{"id", "string?", "Pairs a call with its result."},
			{"name", "string?", "A call's tool."},
			{"args", "string?", "A call's arguments as the model wrote them, which may not be JSON."},
			{"failed", "boolean?", "Marks an error result."},
			{"media_type", "string?", "Of an image."},
			{"data", "string?", "An image, in base64."},
			{"given_id", "string?", "The provider's own id for a call, where `id` is ours. Keep it as it is."},
			{"opaque", "any?", "The provider's signature. Keep it as it is."},
		}},
		{Name: "SessionEvent", Fields: []Field{
			{"id", "string", "The session's id."},
			{
				"reason", `"startup"|"resume"|"clear"|"reload"|"exit"`,
				"Why it starts or ends. `/reload` ends it for the old hooks and starts it for the new.",
			},
		}},
		{Name: "Turn", Fields: []Field{
			{"stop", stops, "`done` if all went well."},
			{"answer", "string", "The model's last text."},
			{"error", "string?", "Why it stopped unfinished."},
			{"steps", "integer", "How many requests it made."},
			{"changed", "string[]", "The files that it changed."},
			{"usage", "agent.Usage", "Of this turn."},
		}},
		{Name: "Response", Fields: []Field{
			{"model", "string", "`PROVIDER/MODEL`."},
			{"text", "string", "What the model said."},
			{"calls", "string[]", "The tools that it called."},
			{"stop", `"end"|"length"|"refusal"`, "Why the reply ended."},
			{"usage", "agent.Usage", "Of this request."},
		}},
		{Name: "ProviderError", Fields: []Field{
			{"error", "string", "The message."},
			{"kind", "string", "Such as `transient`, `auth`, `quota` or `overflow`."},
			{"retrying", "boolean", "Whether the request will be tried again."},
		}},
		{Name: "Wait", Fields: []Field{
			{"reason", `"question"|"turn_end"`, "What you are needed for."},
			{"text", "string", "The question or the answer."},
		}},
		{Name: "Task", See: "[Background tasks](background.md)", Fields: []Field{
			{"id", "string", "Such as `t1`."},
			{"command", "string", "The command line."},
			{"state", `"succeeded"|"failed"`, "How this run ended."},
			{"every", "string?", "The duration or the cron fields by which it repeats."},
			{"next", "string?", "When the next run is due."},
			{"runs", "integer", "How often it has run."},
			{"failures", "integer", "How often it has failed."},
			{"started", "string?", "When this run began."},
			{"ended", "string?", "When it ended."},
			{"exit_code", "integer?", "Absent unless the command ended by itself."},
			{"note", "string?", "What the exit code does not say."},
			{"log", "string?", "The file that holds the output."},
			{"output", "string", "The end of the output."},
		}},
	},
}

// HookOptions is the third argument of on.
var HookOptions = Shape{Name: "HookOptions", Fields: []Field{
	{
		"timeout", "number?",
		"Seconds for one run: 30 by default. They do not pass while it waits for your answer, and start anew with it.",
	},
	{"required", "boolean?", "If it fails, the result or request is withheld. That suits a hook that removes secrets."},
	{"tools", "string[]?", "Globs of the tools for whose calls it runs. One that can match none is an error."},
}}

// PromptOptions is the second argument of prompt.
var PromptOptions = Shape{Name: "PromptOptions", Fields: []Field{
	{"model", "string?", "A model, or `PROVIDER/MODEL`, for this turn."},
	{"tools", "string[]?", "Globs of the only tools that the model and its subagents may call in it."},
	{"allow_commands", "agent.Commands?", "As the verb, for this turn."},
}}
