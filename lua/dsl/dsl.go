// Package dsl defines the verbs with which Lua files build a config.Config.
package dsl

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/config"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/lua/internal/luaarg"
	"agentrc/lua/vm"
)

// Options are what the verbs need, beside the configuration.
type Options struct {
	Dirs     paths.Dirs
	Launcher *proc.Launcher
	// Lines takes the text of each file that is run.
	Lines luaarg.Lines
	// Plugin loads the plugin that the verb names.
	Plugin func(*lua.LState, PluginCall) error
}

// Builder applies verbs to a configuration. All its methods need the VM's lock.
type Builder struct {
	vm      *vm.VM
	cfg     *config.Config
	options Options

	verbs map[string]lua.LValue
	// base is the folder from which the loading file's paths start.
	base string
	// own is File.Own of the loading file.
	own bool
	// rc is its name, unless it is a skill's file, and project its File.Project.
	rc, project string
	// claims holds the place at which each name was last defined.
	claims map[claim]string
	// inPlugin names the plugin that is loading, if one is.
	inPlugin string
	owners   map[string]owner
	// unfinished holds each `verb "name"` that has not had its table yet.
	unfinished []*luaarg.Call
	sealed     bool
}

// Install defines the verbs as globals.
func Install(v *vm.VM, L *lua.LState, cfg *config.Config, options Options) *Builder {
	b := &Builder{vm: v, cfg: cfg, options: options, verbs: map[string]lua.LValue{}, claims: map[claim]string{}}
	b.owners = map[string]owner{}
	rules, toolRules := &cfg.Rules, &cfg.ToolRules
	for name, verb := range map[string]func(*luaarg.Call) int{
		"use":            b.use,
		"set":            b.set,
		"provider":       b.named(b.owned(b.provider)),
		"system_prompt":  b.systemPrompt,
		"plan_mode":      b.planMode,
		"allow_tool":     b.allowTool,
		"enable_tool":    b.ruleList(&toolRules.Enable, nil),
		"deny_tool":      b.restriction(&toolRules.Deny, nil),
		"approve_tools":  b.ruleList(&rules.ApproveTools, nil),
		"allow_commands": b.allowCommands,
		"ask_commands":   b.catchCommands(&rules.AskCommands),
		"deny_commands":  b.catchCommands(&rules.DenyCommands),
		"protect":        b.restriction(&rules.Protect, b.pathPattern),
		"allow_dir":      b.ruleList(&rules.AllowDirs, b.folder),
		"deny_dir":       b.restriction(&rules.DenyDirs, b.folder),
		"allow_hosts":    b.allowHosts,
		"sandbox":        b.sandbox,
		"pass_env":       b.passEnv,
		"redact":         b.ruleList(&cfg.Redact, b.redaction),
		"mcp_server":     b.named(b.owned(b.mcpServer)),
		"lsp":            b.named(b.owned(b.languageServer)),
		"tool":           b.named(b.owned(b.tool)),
		"wrap_tool":      b.wrapTool,
		"subagent":       b.named(b.owned(b.subagent)),
		"skill":          b.named(b.owned(b.skill)),
		"plugin":         b.named(b.plugin),
		"on":             b.on,
		"verify":         b.verify,
		"status_line":    b.statusLine,
		"key":            b.key,
		"complete":       b.complete,
	} {
		b.verbs[name] = L.NewFunction(func(L *lua.LState) int { return verb(b.begin(L, name)) })
	}
	// These are for hooks and skills, and so work after the loading too.
	for name, function := range map[string]lua.LGFunction{
		"deny": deny, "rewrite": rewrite, "confirm": confirm, "approve": approve, "prompt": promptVerb,
	} {
		b.verbs[name] = L.NewFunction(function)
	}
	for name, function := range b.verbs {
		L.SetGlobal(name, function)
	}
	return b
}

func (b *Builder) begin(L *lua.LState, verb string) *luaarg.Call {
	c := luaarg.NewCall(L, verb, b.options.Lines)
	if b.sealed {
		c.Fail("it works only while the configuration loads, not from a hook, tool or skill")
	}
	return c
}

// File is a Lua file to run as configuration.
type File struct {
	// Name is the file's path as messages show it.
	Name   string
	Source []byte
	// Base is the folder from which its paths start.
	Base string
	// Project is the folder that it configures, and is empty for the user's own.
	Project string
	// SkillName, if set, names the skill that the file may return as a table.
	SkillName string
	// Own says that it is the user's ~/.agentrc.lua, or lies in the config folder.
	Own bool
}

// Run runs one file, which gets args as "...".
func (b *Builder) Run(L *lua.LState, file File, args ...lua.LValue) error {
	b.base, b.own, b.project, b.rc = file.Base, file.Own, file.Project, file.Name
	if file.SkillName != "" {
		b.rc = ""
	}
	b.options.Lines[file.Name] = strings.Split(string(file.Source), "\n")
	chunk, err := b.vm.Load(L, file.Name, file.Source)
	if err != nil {
		return err
	}
	results, err := b.vm.Call(L, chunk, args...)
	if err != nil {
		return err
	}
	if len(b.unfinished) > 0 {
		c := b.unfinished[0]
		return fmt.Errorf("%s: %s: a table must follow the name", c.Where, c.Label)
	}
	if err := b.checkGlobals(L, file.Name); err != nil {
		return err
	}
	if table, returned := first(results).(*lua.LTable); returned {
		if file.SkillName == "" {
			return fmt.Errorf("%s: the table that it returns has no effect; give options to set { ... }", file.Name)
		}
		c := luaarg.NewCall(L, fmt.Sprintf("skill %q", file.SkillName), b.options.Lines)
		c.Where = file.Name + ":1"
		b.claim(c)
		b.owned(b.skill)(c, file.SkillName, table)
	}
	return nil
}

// checkGlobals catches `deny_commands = { ... }` and `mode = "read"`, which are
// valid Lua that would silently configure nothing.
func (b *Builder) checkGlobals(L *lua.LState, file string) error {
	mistake := func(name, right string) error {
		where := file
		assigns := func(line string) bool { return luaarg.Assigns(line, name) }
		if i := slices.IndexFunc(b.options.Lines[file], assigns); i >= 0 {
			where += ":" + strconv.Itoa(i+1)
		}
		return fmt.Errorf("%s: assigning to %s configures nothing; write %s, or make the variable local", where, name, right)
	}
	for name, verb := range b.verbs {
		// These take no table, so nobody writes = after them by mistake, and they are likely names for a variable.
		if name == "key" || name == "complete" {
			continue
		}
		if value := L.GetGlobal(name); value != verb && value.Type() != lua.LTFunction {
			return mistake(name, name+" { ... } with no =")
		}
	}
	for _, option := range config.OptionTable() {
		kind := L.GetGlobal(option.Name).Type()
		if kind != lua.LTNil && kind != lua.LTFunction && b.cfg.Sources[option.Name] == "" {
			return mistake(option.Name, "set { "+option.Name+" = ... }")
		}
	}
	return nil
}

// Seal ends the loading. The configuration does not change after it.
func (b *Builder) Seal() { b.sealed = true }

// definer is a verb that takes a name and a table.
type definer func(c *luaarg.Call, name string, table *lua.LTable)

// named lets a verb be written both as verb "name" { ... } and as verb("name", { ... }).
func (b *Builder) named(define definer) func(*luaarg.Call) int {
	return func(c *luaarg.Call) int {
		name := c.Text("the name", c.L.Get(1))
		c.Label = fmt.Sprintf("%s %q", c.Label, name)
		b.claim(c)
		if c.L.GetTop() > 1 {
			define(c, name, c.Table("the definition", c.L.Get(2)))
			return 0
		}
		b.unfinished = append(b.unfinished, c)
		return b.awaitTable(c, func(table *lua.LTable) { define(c, name, table) })
	}
}

// awaitTable returns to Lua the function that takes the table after `verb "name"`.
func (b *Builder) awaitTable(c *luaarg.Call, take func(*lua.LTable)) int {
	c.L.Push(c.L.NewFunction(func(L *lua.LState) int {
		c.L = b.begin(L, c.Label).L
		b.unfinished = slices.DeleteFunc(b.unfinished, func(other *luaarg.Call) bool { return other == c })
		take(c.Table("the definition", L.Get(1)))
		return 0
	}))
	return 1
}

func (b *Builder) abs(path string) string { return paths.Abs(b.base, b.options.Dirs.Home, path) }

// replace puts item in the place of the one with its name, or else at the end.
func replace[T any](list []T, item T, name func(T) string) []T {
	if i := slices.IndexFunc(list, func(other T) bool { return name(other) == name(item) }); i >= 0 {
		list[i] = item
		return list
	}
	return append(list, item)
}

func first(values []lua.LValue) lua.LValue {
	if len(values) == 0 {
		return lua.LNil
	}
	return values[0]
}
