package repl

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"agentrc/agent/event"
	"agentrc/agent/verify"
	"agentrc/cmd/agent/internal/render"
	"agentrc/tools"
	"agentrc/tools/patch"
	"agentrc/tools/todos"
)

// A verb is what people call the work of a tool.
type verb struct {
	// name heads the call's line, and doing stands beside the spinner.
	name, doing string
	// merged, if set, is the word under which a call that went well joins its neighbours on one line.
	merged string
	// isCommand is set if the result is a command's output and status.
	isCommand bool
	// isForeign is set for the tool of a server or of the user, whose arguments are its subject.
	isForeign bool
}

// verbs goes by name, since a log may be replayed without the tools that it used.
var verbs = sync.OnceValue(func() map[string]verb {
	reading := func(name, merged string) verb { return verb{name: name, doing: "reading", merged: merged} }
	search := verb{name: "search", doing: "searching", merged: "searched"}
	lookUp := verb{name: "look up", doing: "looking up", merged: "looked up"}
	edit := verb{name: "edit", doing: "editing"}
	return map[string]verb{
		tools.ReadTool:      reading("read", "read"),
		tools.ListTool:      reading("list", "listed"),
		"stat_file":         reading("look at", "looked at"),
		"repo_map":          reading("map the code", "mapped"),
		"lsp_diagnostics":   reading("check", "checked"),
		"list_skills":       reading("list the skills", "listed the skills"),
		"read_skill":        reading("read the skill", "read the skill"),
		"get_config":        reading("read the settings", "read the settings"),
		"list_tasks":        reading("list the tasks", "listed the tasks"),
		"get_task":          {name: "check on task", doing: "checking on task", merged: "checked on task"},
		tools.RecallTool:    reading("recall", "recalled"),
		tools.SearchTool:    {name: "find tools", doing: "finding tools", merged: "found tools for"},
		"query_history":     {name: "search this session", doing: "searching", merged: "searched this session for"},
		"search_sessions":   {name: "search sessions", doing: "searching", merged: "searched sessions for"},
		tools.GrepTool:      search,
		"ast_grep":          search,
		"repo_symbols":      lookUp,
		"lsp_definition":    lookUp,
		"lsp_references":    lookUp,
		"lsp_hover":         lookUp,
		"lsp_symbols":       lookUp,
		tools.EditTool:      edit,
		patch.Name:          edit,
		"ast_edit":          edit,
		"lsp_rename":        {name: "rename", doing: "renaming"},
		"lsp_code_actions":  {name: "refactor", doing: "refactoring"},
		tools.WriteTool:     {name: "write", doing: "writing"},
		tools.DeleteTool:    {name: "delete", doing: "deleting"},
		tools.CommandTool:   {name: "$", isCommand: true},
		verify.CallName:     {name: "verify", doing: "verifying", isCommand: true},
		tools.SpawnTool:     {name: "in the background:"},
		"cancel_task":       {name: "stop task", doing: "stopping task"},
		tools.ScriptTool:    {name: "script:"},
		tools.TaskTool:      {name: "subagent:"},
		tools.FetchTool:     {name: "fetch", doing: "fetching"},
		tools.WebSearchTool: {name: "search the web for", doing: "searching the web for"},
		tools.SkillTool:     {name: "skill"},
		"write_skill":       {name: "write the skill", doing: "writing the skill"},
		"remember":          {name: "remember", doing: "remembering"},
		"forget":            {name: "forget", doing: "forgetting"},
		"set_config":        {name: "set", doing: "setting"},
		"record_approval":   {name: "note your approval of"},
		"terminal_action":   {name: "after this turn:"},
		tools.AskTool:       {name: "ask", doing: "asking"},
		tools.CallTool:      {name: "use a tool", doing: "using a tool"},
		todos.Name:          {name: "list the steps", doing: "planning"},
		tools.ExitPlanTool:  {name: "plan", doing: "writing the plan"},
	}
})

func verbOf(tool string) verb {
	known, found := verbs()[tool]
	if !found {
		known = verb{name: tool, isForeign: true}
		if rest, isServers := strings.CutPrefix(tool, tools.ServerPrefix); isServers {
			known.name = strings.NewReplacer("__", ": ", "_", " ").Replace(rest)
		}
	}
	known.doing = cmp.Or(known.doing, known.name)
	return known
}

// subjectOf is what a call acts on. It is not yet safe.
func subjectOf(call event.Call) string {
	var args map[string]json.RawMessage
	if !verbOf(call.Name).isForeign || json.Unmarshal([]byte(call.Subject), &args) != nil {
		return render.OddSpaces(strings.Trim(call.Subject, " \t\r\n"))
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(args)) {
		pairs = append(pairs, name+"="+string(args[name]))
	}
	return render.OddSpaces(strings.Join(pairs, " "))
}
