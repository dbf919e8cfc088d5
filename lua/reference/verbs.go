package reference

import (
	"fmt"
	"reflect"
	"strings"

	"agentrc/agent/config"
)

const (
	patterns     = "...: string|string[]"
	restrictions = "...: string|agent.Restriction"
)

var verbs = Section{
	Title: "Verbs",
	Intro: "Verbs work only while the [configuration](configuration.md) loads. `verb \"name\" { ... " +
		"}` may also be written\n" +
		"`verb(\"name\", { ... })`. A verb that takes a list also takes one string.",
	Globals: []Global{
		{
			Name: "use", Usage: "use { ... }", Params: []string{"choice: agent.Use"},
			Doc: "Chooses the [model](providers.md).",
		},
		{
			Name: "provider", Named: true, Params: []string{"name: string", "definition: agent.Provider"},
			Doc: "Defines a provider, or changes a built-in one.",
		},
		{
			Name: "set", Usage: "set { option = value }", Params: []string{"options: agent.Options"},
			Doc: "Sets options.",
		},
		{Name: "plan_mode", Usage: "plan_mode(true)", Params: []string{"on?: boolean"}, Doc: "Starts in plan mode."},
		{
			Name: "system_prompt", Usage: `system_prompt "text"`, Params: []string{"text: string|agent.SystemPrompt"},
			Doc: "Adds to the built-in prompt, or replaces it.",
		},
		{
			Name: "allow_tool", Usage: `allow_tool "name"`,
			Params:  []string{"globs: string|string[]", "...: string|agent.ToolRules"},
			Returns: "fun(rules: agent.ToolRules)",
			Doc: "Once it is used, only the listed built-in [tools](tools.md) exist. " +
				"It takes globs, and `\"standard\"` lists them all. " +
				"`allow_tool \"execute_command\" { ... }` adds rules too.",
		},
		{
			Name: "enable_tool", Usage: "enable_tool { glob }", Params: []string{patterns},
			Doc: "Adds built-in tools to those that are on.",
		},
		{
			Name: "deny_tool", Usage: "deny_tool { glob }", Params: []string{restrictions},
			Doc: "Removes any tool but `exit_plan_mode`, `tool_search` and `call_tool`. " +
				"A glob that can match none is an error.",
		},
		{
			Name: "approve_tools", Usage: "approve_tools { glob }", Params: []string{patterns},
			Doc: "Lets Lua, MCP and web tools run with no prompt.",
		},
		{
			Name: "allow_commands", Usage: "allow_commands { pattern }", Params: []string{"...: string|agent.Commands"},
			Doc: "Lets [commands](permissions.md) run with no prompt.",
		},
		{
			Name: "ask_commands", Usage: "ask_commands { pattern }", Params: []string{restrictions},
			Doc: "Asks about commands, even if they are allowed.",
		},
		{
			Name: "deny_commands", Usage: "deny_commands { pattern }", Params: []string{restrictions},
			Doc: "Refuses commands, wherever in a line they stand.",
		},
		{
			Name: "protect", Usage: "protect { glob }", Params: []string{restrictions},
			Doc: "Keeps file tools from writing [paths](permissions.md).",
		},
		{
			Name: "allow_dir", Usage: "allow_dir { folder }", Params: []string{patterns},
			Doc: "Treats folders as part of the workspace.",
		},
		{
			Name: "deny_dir", Usage: "deny_dir { glob }", Params: []string{restrictions},
			Doc: "Keeps folders and files from being read or written.",
		},
		{
			Name: "allow_hosts", Usage: "allow_hosts { host }", Params: []string{patterns},
			Doc: "Lets `web_fetch` reach these [hosts](web.md#permissions) with no prompt.",
		},
		{
			Name: "sandbox", Usage: "sandbox { ... }", Params: []string{"widening: agent.Sandbox"},
			Doc: "Widens the [sandbox](sandbox.md).",
		},
		{
			Name: "pass_env", Usage: "pass_env { name }", Params: []string{patterns},
			Doc: "Lets child processes have these providers' keys, and lets these variables into the sandbox.",
		},
		{
			Name: "redact", Usage: "redact { expression }", Params: []string{patterns},
			Doc: "[Masks](safety.md#secrets) what regular expressions, in Go's syntax, match.",
		},
		{
			Name: "verify", Usage: "verify { command, ... }", Params: []string{"check: string|agent.Verify"},
			Doc: "Names the command that the model's work must pass.",
		},
		{
			Name: "mcp_server", Named: true, Params: []string{"name: string", "definition: agent.Server"},
			Doc: "Adds the tools and prompts of an MCP server.",
		},
		{
			Name: "plugin", Named: true, Params: []string{"name: string", "options: table"},
			Doc: "Loads a [plugin](plugins.md) here, with options. With `path`, it is loaded from that folder.",
		},
		{
			Name: "lsp", Named: true, Params: []string{"name: string", "definition: agent.LanguageServer"},
			Doc: "Adds or changes a [language server](lsp.md), and turns on the `lsp_*` tools.",
		},
		{
			Name: "tool", Named: true, Params: []string{"name: string", "definition: agent.Tool"},
			Doc: "Defines a [function for the model to call](extending.md#tools).",
		},
		{
			Name:   "wrap_tool",
			Params: []string{"name: string", "wrapper: fun(args: table<string, any>, call: agent.Call, next: function): ..."},
			Doc:    "Takes the place of [a tool's running](extending.md#wrapping-a-tool), once a call has been allowed.",
		},
		{
			Name: "skill", Named: true, Params: []string{"name: string", "definition: agent.Skill"},
			Doc: "Defines a [slash command](extending.md#skills).",
		},
		{
			Name: "subagent", Named: true, Params: []string{"name: string", "definition: agent.Subagent"},
			Doc: "Defines a [subagent](workflows.md#named-subagents) for the `task` tool.",
		},
		{
			Name: "status_line", Params: []string{"draw: fun(session: agent.Status): string|number|nil"},
			Doc: "Replaces the [status line](extending.md#the-status-line).",
		},
		{
			Name: "key", Params: []string{"name: string", "run: function", bindOptions},
			Doc: "Binds [a key](prompt.md#keys) of the REPL, such as `ctrl-p`.",
		},
		{
			Name: "complete",
			Params: []string{
				"trigger: string", "find: (fun(typed: string): table<integer, string|agent.Offer>?, string?)", bindOptions,
			},
			Doc: "[Completes](prompt.md#completion) the words that start with the trigger.",
		},
	},
	Shapes: []*Shape{
		&Use, &Provider, &Model, &Price, &SystemPrompt, &ToolRules, &Commands, &Restriction, &Sandbox,
		&Verify, &Server, &LanguageServer, &Tool, &Skill, &skillContext, &Subagent, &BindOptions, &offer,
	},
}

// The tables that the verbs take. Where a table has no keys at all, the error shows its first.
var (
	Use = Shape{Name: "Use", Fields: []Field{
		{"provider", "string?", "As the option."},
		{"model", "string?", "As the option."},
		{"reasoning_effort", "string?", "As the option."},
		{
			"api_key", "string|(fun(): string)?",
			"The key of `provider`, which must stand beside it. No other provider gets it.",
		},
		{"base_url", "string?", "The address of `provider`, which must stand beside it."},
	}}
	Provider = Shape{Name: "Provider", See: "[Provider blocks](providers.md#provider-blocks)", Fields: []Field{
		{"base_url", "string?", "The address. A new provider needs one."},
		{"api", `"chat"|"responses"|"messages"|"gemini"|"ollama"?`, "The API that it speaks."},
		{"api_key", "string|(fun(): string)?", "The key, or a function that is called when it is needed."},
		{"headers", "table<string, string|number>|(fun(): table?)?", "Extra headers for each request."},
		{"body", "table|(fun(fields: table): table?)?", "Extra fields for each request. `json.null` removes one."},
		{"context_window", "number?", "In tokens."},
		{"max_output", "number?", "The most tokens in a reply."},
		{"price", "agent.Price?", "In dollars per million tokens."},
		{"models", "table<string, agent.Model>?", "The same three for single models, by id."},
	}}
	Model = Shape{Name: "Model", See: "[Provider blocks](providers.md#provider-blocks)", Fields: []Field{
		{"context_window", "number?", "In tokens."},
		{"max_output", "number?", "The most tokens in a reply."},
		{"price", "agent.Price?", "In dollars per million tokens."},
	}}
	Price = Shape{Name: "Price", See: "[Provider blocks](providers.md#provider-blocks)", Fields: []Field{
		{"input", "number", "Dollars per million tokens."},
		{"output", "number", "Dollars per million tokens."},
		{"cache_read", "number?", "By default, as `input`."},
		{"cache_write", "number?", "By default, as `input`."},
	}}
	SystemPrompt = Shape{Name: "SystemPrompt", Items: "string", Fields: []Field{
		{"text", "string?", "The text, unless it is the table's one item."},
		{"replace", "boolean?", "Drops the built-in prompt, and the facts about the workspace too."},
	}}
	ToolRules = Shape{Name: "ToolRules", Fields: []Field{
		{"allow_commands", "agent.Commands?", "As the verb."},
	}}
	Commands = Shape{Name: "Commands", Items: "string", See: "[Permissions](permissions.md)", Fields: []Field{
		{"chains", "boolean?", "Also approves chains and pipes of commands that are each allowed so."},
		{"sandbox", "boolean?", "`false` runs these commands outside the sandbox."},
	}}
	Restriction = Shape{Name: "Restriction", Items: "string", Fields: []Field{
		{"reason", "string?", "Why, or what to do instead. The model gets it with the refusal, and you with the question."},
	}}
	Sandbox = Shape{Name: "Sandbox", See: "[The sandbox](sandbox.md)", Fields: []Field{
		{"read", "string[]?", "More files and folders that commands and file tools may read."},
		{"write", "string[]?", "More folders that commands may write."},
		{"hosts", "string[]?", "Hosts that commands may reach, such as `\"registries\"` or `\"*.example.com\"`."},
		{"ports", "integer[]?", "Ports of your loopback that commands may reach."},
		{"network", "boolean?", "Lets commands use the whole network."},
	}}
	Verify = Shape{Name: "Verify", Items: "string", See: "[Verify](undo.md#verify)", Fields: []Field{
		{"attempts", "number?", "How often a failure goes back to the model."},
		{"revert", "boolean?", "Takes the turn's files back once the attempts are used up."},
		{"keep_tests", "boolean?", "Fails a turn that removes a test."},
		{"timeout", "number?", "Seconds. A time-out is a failure."},
	}}
	Server = Shape{Name: "Server", See: "[MCP servers](mcp.md#in-lua)", Fields: []Field{
		{"command", "string?", "A program that speaks MCP on stdin and stdout."},
		{"args", "(string|number)[]?", "Its arguments."},
		{"env", "table<string, string|number>?", "Variables to add."},
		{"url", "string?", "The address of a remote server, in place of `command`."},
		{"headers", "table<string, string|number>?", "Headers to send to it."},
		{"enabled", "boolean?", "`false` keeps it from starting."},
		{"timeout", "number?", "Seconds for which its start is waited for."},
		{"call_timeout", "number?", "Seconds for one call."},
	}}
	Tool = Shape{Name: "Tool", Fields: []Field{
		{
			"run", "fun(args: table<string, any>): ...",
			"Gets the checked arguments. A string goes to the model as it is, and a table as JSON. " +
				"An error, or `nil, \"reason\"`, becomes an error result. A third value is a list of images.",
		},
		{"description", "string?", "Tells the model what it is for."},
		{
			"params", "table<string, string>?",
			"`NAME = \"TYPE: description\"`. The types are `string`, `integer`, `number`, `boolean` and `object`; " +
				"`TYPE[]` is a list and `TYPE?` is optional.",
		},
		{"schema", "table?", "A JSON Schema, in place of `params`."},
		{
			"read_only", "boolean?",
			"Your word that it changes nothing. It then needs no prompt, works in `plan` and `read` modes and in " +
				"subagents, and may run beside other reads.",
		},
	}}
	Skill = Shape{Name: "Skill", Fields: []Field{
		{
			"run", "fun(ctx: agent.SkillContext): ...",
			"A returned string is printed. A returned `prompt(text)` becomes your message, under the current mode.",
		},
		{"description", "string?", "Shown by `/help` and `/skills`."},
	}}
	Subagent = Shape{Name: "Subagent", Fields: []Field{
		{"description", "string?", "Tells the model when to choose it."},
		{"model", "string?", "By default `subagent_model`, else the caller's."},
		{
			"tools", "string[]?",
			"Globs of the caller's tools that it gets, in the caller's mode. Without them it only reads.",
		},
		{"system", "string?", "Replaces its built-in instructions."},
		{"max_steps", "number?", "The most requests: 15 by default."},
	}}
)

var skillContext = Shape{Name: "SkillContext", Fields: []Field{
	{"args", "string", "The text after the skill's name."},
	{"argv", "string[]", "Its words, with quotes grouping them."},
}}

func options() Section {
	shape := &Shape{Name: "Options"}
	for _, option := range config.OptionTable() {
		doc := option.Description
		if string(option.Default) != `""` {
			doc += fmt.Sprintf(" Default: `%s`.", strings.NewReplacer("[", "{", "]", "}").Replace(string(option.Default)))
		}
		shape.Fields = append(shape.Fields, Field{option.Name, optionType(option) + "?", doc})
	}
	return Section{
		Title: "Options", Shapes: []*Shape{shape},
		Intro: "`set` and `settings.json` take these. " +
			"A model that was set together with a provider is dropped when a later\nsource picks another provider.",
	}
}

func optionType(option config.Option) string {
	if len(option.Choices) > 0 {
		return `"` + strings.Join(option.Choices, `"|"`) + `"`
	}
	switch option.Kind {
	case reflect.String:
		return "string"
	case reflect.Slice:
		return "string[]"
	case reflect.Bool:
		return "boolean"
	case reflect.Int:
		return "integer"
	default:
		return "number"
	}
}
