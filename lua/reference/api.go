package reference

const modes = `"ask"|"edit"|"auto"|"plan"|"read"`

var api = Section{
	Title: "The agent",
	Intro: "These are for hooks, tools, skills and [workflows](workflows.md). " +
		"While the configuration loads there is no session yet.",
	Globals: []Global{
		{
			Name: "agent.ask", Params: []string{"text: string", "options?: agent.AskOptions"}, Returns: "any",
			Doc: "One completion, with no tools. Returns the text or, with `schema`, the value. " +
				"Raises an error if it fails.",
		},
		{
			Name: "agent.aside", Params: []string{"text: string", "options?: agent.AsideOptions"}, Returns: "string?, string?",
			Doc: "[Asks about the conversation](driving.md#questions), and leaves nothing in it. " +
				"Returns the answer, or `nil` and the reason. An answer that was cut off comes with a reason too.",
		},
		{
			Name: "agent.run", Params: []string{"text: string", "options?: agent.RunOptions"}, Returns: "agent.Report",
			Doc: "A whole subagent. Its failure is in the report; only one that cannot begin raises an error.",
		},
		{
			Name:    "agent.call",
			Params:  []string{"name: string", "args?: table", "options?: agent.CallOptions"},
			Returns: "string?, string?, agent.Image[]?",
			Doc:     "Calls any tool, through the gate. Returns the whole result, or `nil` and the reason. Images come third.",
		},
		{
			Name: "agent.apply", Params: []string{"patch: string"}, Returns: "string?, string?",
			Doc: "Applies a unified diff through the gate, wholly or not at all. " +
				"Returns a summary, or `nil` and the reason.",
		},
		{
			Name:    "agent.map",
			Params:  []string{"list: T[]", "fn: fun(item: T, index: integer): any", "options?: agent.MapOptions"},
			Returns: "table<integer, any>, table<integer, string>",
			Doc: "Runs `fn(item, index)` for the items side by side. " +
				"Returns the results and the errors, by index. " +
				"One failure stops no other, and leaves a gap in the results.",
		},
		{
			Name: "agent.send", Params: []string{"text: string"},
			Doc: "Queues a message to the main conversation, as yours. " +
				"Hooks alone can begin 50 turns in a row with it.",
		},
		{
			Name: "agent.note", Params: []string{"text: string", "options?: agent.NoteOptions"},
			Doc: "[Tells the model something](driving.md#notes), not as you, and starts no turn.",
		},
		{
			Name: "agent.command", Params: []string{"line: string"}, Returns: "string?, string?",
			Doc: "Runs a [slash command](driving.md#commands). Returns its text, or `nil` and the reason.",
		},
		{
			Name: "agent.spawn", Params: []string{"fn: function", "options?: agent.SpawnOptions"}, Returns: "agent.Job",
			Doc: "Runs `fn` [in the background](driving.md#background-work), until the session ends.",
		},
		{Name: "agent.exit", Params: []string{"status?: integer"}, Doc: "Ends the program, whatever `pcall` it is in."},
		{Name: "agent.version", Type: "string", Doc: "The program's version."},
		{Name: "agent.session", Type: "agent.Status", Doc: "The main session, as it is at this moment. It is read-only."},
		{Name: "agent.session.messages", Returns: "agent.Message[]", Doc: "Returns the main conversation."},
		{
			Name: "agent.session.get", Params: []string{"key: string", "default?: any"}, Returns: "any",
			Doc: "Returns a value that was kept in this session, or the default.",
		},
		{
			Name: "agent.session.set", Params: []string{"key: string", "value: any"},
			Doc: "Keeps a value that JSON can hold [in the session's log](driving.md#state). `nil` removes it.",
		},
		{
			Name: "agent.store.get", Params: []string{"key: string", "default?: any"}, Returns: "any",
			Doc: "Returns a value that was kept for this workspace, or the default.",
		},
		{
			Name: "agent.store.set", Params: []string{"key: string", "value: any"},
			Doc: "Keeps a value that JSON can hold, across sessions. `nil` removes it.",
		},
		{
			Name: "agent.ui.confirm", Params: []string{"question: string"}, Returns: "boolean",
			Doc: "Asks for yes or no. With nobody to ask, returns `false`.",
		},
		{
			Name:    "agent.ui.select",
			Params:  []string{"question: string", "choices: (string|number)[]"},
			Returns: "any, integer?",
			Doc:     "Returns the choice and its index. With nobody to ask, returns `nil`.",
		},
		{
			Name: "agent.ui.input", Params: []string{"question: string"}, Returns: "string?",
			Doc: "Asks for a line. With nobody to ask, returns `nil`.",
		},
		{
			Name: "agent.ui.notify", Params: []string{"text: string|number"},
			Doc: "Shows a notice, which goes to stderr under `-p` and `agent run`.",
		},
		{
			Name: "agent.ui.draft", Params: []string{"text?: string"}, Returns: "any, string?",
			Doc: "Returns or replaces [the message being written](prompt.md#the-draft). With none, returns `nil` and why.",
		},
		{
			Name: "agent.ui.status", Params: []string{"name: string", "text?: string|number"}, Returns: "boolean?, string?",
			Doc: "Shows [a text above the prompt](prompt.md#statuses), or removes it. If it cannot, returns `nil` and why.",
		},
	},
	Shapes: []*Shape{
		&AskOptions, &AsideOptions, &RunOptions, &CallOptions, &NoteOptions, &SpawnOptions,
		{Name: "Job", Fields: []Field{
			{"cancel", "fun(self: agent.Job)", "Ends it, even in the middle of a run."},
		}},
		{Name: "Image", Fields: []Field{
			{"data", "string", "A PNG, JPEG, GIF or WebP file, in base64."},
			{"media_type", "string?", "You need not give it."},
		}},
		{Name: "Report", Fields: []Field{
			{"ok", "boolean", "Whether it finished."},
			{"stop", stops, "How it ended. `unmet` is an answer that does not fit the schema."},
			{"text", "string", "Its last words."},
			{"value", "any?", "With `schema`, its answer."},
			{"error", "string?", "Why it did not finish."},
			{"steps", "integer", "How many replies it got."},
			{"usage", "agent.Usage", "Of those replies."},
			{"patch", "string?", "With `worktree`, all that it changed. It is empty if nothing changed."},
			{"dir", "string?", "With `worktree`, the folder in which it worked."},
		}},
		{Name: "MapOptions", Fields: []Field{{"limit", "integer?", "How many run at once: 8 by default, 1,000 at most."}}},
		{Name: "Status", Fields: []Field{
			{"id", "string", "The session's id."},
			{"provider", "string", "The provider in use."},
			{"model", "string", "The model in use."},
			{"mode", modes, "The present mode."},
			{"approval", "string", "As the option."},
			{"usage", "agent.Usage", "Of the whole session, subagents included."},
			{"context", "number", "The share of the window in use, from 0 to 1."},
		}},
		{Name: "Usage", Fields: []Field{
			{"input", "integer", "Tokens sent, apart from the cached ones."},
			{"output", "integer", "Tokens received."},
			{"cache_read", "integer", "Tokens read from the provider's cache."},
			{"cache_write", "integer", "Tokens written to it."},
			{"cost", "number", "In dollars, and 0 where the price is unknown."},
		}},
	},
}

// The options of the functions.
var (
	NoteOptions = Shape{Name: "NoteOptions", Fields: []Field{
		{"pin", "boolean|string?", "Keeps it whole through a compaction. Of those pinned by one name, the last is kept."},
	}}
	SpawnOptions = Shape{Name: "SpawnOptions", Fields: []Field{
		{"after", "number?", "Seconds before the first run. By default as `every`, or none."},
		{"every", "number?", "Seconds from the end of one run to the next, 0.1 at least."},
	}}
	CallOptions = Shape{Name: "CallOptions", Fields: []Field{
		{"cwd", "string?", "The folder to work in, such as a worktree's."},
	}}
	AskOptions = Shape{Name: "AskOptions", Fields: []Field{
		{"model", "string?", "A model, or `PROVIDER/MODEL`. By default the caller's."},
		{"system", "string?", "The whole system prompt."},
		{"schema", "table?", "A JSON Schema. An answer that does not fit is asked for again, twice."},
	}}
	AsideOptions = Shape{Name: "AsideOptions", Fields: []Field{
		{"model", "string?", "As for `agent.ask`. Another model than the caller's reads a transcript."},
		{"system", "string?", "The system prompt that goes with a transcript. By default the conversation's."},
	}}
	RunOptions = Shape{Name: "RunOptions", Fields: []Field{
		{"agent", "string?", "A `subagent` of the configuration, which gives the defaults for the other keys."},
		{"model", "string?", "As for `agent.ask`."},
		{"reasoning_effort", "string?", "As the option. By default the caller's."},
		{"system", "string?", "Adds to its built-in instructions."},
		{"schema", "table?", "As for `agent.ask`."},
		{"tools", "string[]?", "Globs of the caller's tools that it gets. By default all."},
		{"mode", modes + "?", "By default the caller's, and never a freer one."},
		{"max_steps", "number?", "The most requests. By default as the option."},
		{"cwd", "string?", "The folder to work in: in the workspace, an allowed folder or a worktree."},
		{"worktree", "boolean?", "Works in a [copy of the repository](workflows.md#worktrees)."},
	}}
)
