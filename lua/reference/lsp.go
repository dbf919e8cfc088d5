package reference

// LanguageServer is the table of the lsp verb.
var LanguageServer = Shape{
	Name: "LanguageServer",
	See:  "[Language servers](lsp.md#configuring-servers)",
	Fields: []Field{
		{"command", "string?", "A program that speaks LSP on stdin and stdout."},
		{"args", "(string|number)[]?", "Its arguments."},
		{"extensions", "string[]?", "The files that it serves, as in `{ \"rb\" }`."},
		{"language", "string?", "LSP's name for their language, if the extension does not tell."},
		{"env", "table<string, string|number>?", "Variables to add."},
		{"settings", "table?", "What it gets when it asks for its configuration."},
		{"init_options", "table?", "Its `initializationOptions`."},
		{"timeout", "number?", "Seconds for one call."},
		{"enabled", "boolean?", "`false` keeps it from starting."},
	},
}
