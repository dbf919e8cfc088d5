package reference

const bindOptions = "options?: agent.BindOptions"

// BindOptions is the third argument of key and of complete.
var BindOptions = Shape{Name: "BindOptions", Fields: []Field{{"description", "string?", "What `/help` says of it."}}}

var offer = Shape{Name: "Offer", Fields: []Field{
	{"text", "string", "Replaces the word, with its trigger."},
	{"description", "string?", "Shows beside it in the menu."},
}}

var shownCall = Shape{Name: "ShownCall", Fields: []Field{
	{"id", "string", "Is the same in each hook for one call."},
	{"subject", "string", "What it acts on, such as the path or the command."},
	{"ok", "boolean", "Whether it succeeded."},
	{"diff", "string?", "What it changed, as a unified diff."},
	{"seconds", "number", "How long it took."},
	{"width", "integer", "How many columns a line may take."},
}}
