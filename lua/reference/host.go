package reference

const (
	command     = "command: string|agent.ShOptions"
	shOptions   = "options?: agent.ShOptions"
	httpOptions = "options?: agent.HTTPOptions"
)

var host = Section{
	Title: "Host functions",
	Intro: "[Lua](lua.md#host-functions) has their details and limits, and says how the standard library " +
		"differs from `lua5.1`.",
	Globals: []Global{
		{
			Name: "sh", Params: []string{command, shOptions}, Returns: "string",
			Doc: "Runs a line for bash, or a list with no shell. Returns its stdout, or raises an error.",
		},
		{
			Name: "sh.try", Params: []string{command, shOptions}, Returns: "agent.ShResult",
			Doc: "Runs a command that may fail.",
		},
		{Name: "json.encode", Params: []string{"value: any"}, Returns: "string", Doc: "Returns compact JSON."},
		{
			Name: "json.decode", Params: []string{"text: string"}, Returns: "any",
			Doc: "Returns the value, or raises an error.",
		},
		{Name: "json.array", Params: []string{"list?: table"}, Returns: "table", Doc: "Marks a table as an array."},
		{Name: "json.null", Type: "userdata", Doc: "Encodes as `null`."},
		{
			Name: "fs.read", Params: []string{"path: string"}, Returns: "string",
			Doc: "Returns a file's bytes, or raises an error.",
		},
		{
			Name: "fs.write", Params: []string{"path: string", "content: string|number"},
			Doc: "Replaces a file atomically.",
		},
		{
			Name: "fs.exists", Params: []string{"path: string"}, Returns: "boolean",
			Doc: "Says whether a file or folder is there.",
		},
		{
			Name: "fs.glob", Params: []string{"pattern: string"}, Returns: "string[]",
			Doc: "Returns the matching paths, sorted.",
		},
		{
			Name: "fs.match", Params: []string{"path: string", "glob: string"}, Returns: "boolean",
			Doc: "Says whether a path matches, without looking at the disk. Both start in the working folder.",
		},
		{
			Name: "re.match", Params: []string{"text: string", "expression: string"}, Returns: "string?, string?",
			Doc: "As `string.match`, for a regular expression in Go's syntax.",
		},
		{
			Name: "http.get", Params: []string{"url: string", httpOptions}, Returns: "agent.HTTPResponse",
			Doc: "Returns the response, whatever its status.",
		},
		{
			Name:    "http.post",
			Params:  []string{"url: string", "body: string|table", httpOptions},
			Returns: "agent.HTTPResponse",
			Doc:     "Posts text, or a table as JSON.",
		},
		{Name: "env", Type: "table<string, string>", Doc: "The agent's environment variables."},
		{Name: "cwd", Returns: "string", Doc: "Returns the folder in which the calling agent works."},
	},
	Shapes: []*Shape{
		{Name: "ShOptions", Items: "string|number", See: "[sh](lua.md#sh)", Fields: []Field{
			{"cwd", "string?", "The working folder."},
			{"stdin", "string?", "Its input."},
			{"env", "table<string, string|number>?", "Variables to add."},
			{"timeout", "number?", "Seconds."},
		}},
		{Name: "ShResult", See: "[sh](lua.md#sh)", Fields: []Field{
			{"ok", "boolean", "Whether it succeeded."},
			{"code", "integer", "Its status, or 127 if it could not start."},
			{"stdout", "string", "As written."},
			{"stderr", "string", "As written."},
			{"timed_out", "boolean?", "True after a time-out."},
		}},
		{Name: "HTTPOptions", See: "[http](lua.md#http)", Fields: []Field{
			{"headers", "table<string, string|number>?", "Headers to send."},
			{"timeout", "number?", "Seconds for the whole exchange."},
		}},
		{Name: "HTTPResponse", See: "[http](lua.md#http)", Fields: []Field{
			{"ok", "boolean", "True for 2xx."},
			{"status", "integer", "The HTTP status."},
			{"body", "string", "As received."},
			{"headers", "table<string, string>", "By their names in lower case."},
		}},
	},
}
