package dsl

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/suggest"
	"agentrc/lua/internal/luaarg"
	"agentrc/lua/reference"
	"agentrc/permissions"
	"agentrc/tools/lsp"
)

// languageServer adds a server, or changes the keys that it gives of one with that name.
func (b *Builder) languageServer(c *luaarg.Call, name string, table *lua.LTable) {
	f := c.Fields(table, reference.LanguageServer.Keys()...)
	server := lsp.Server{
		Name: name, Command: f.String("command"), Language: f.String("language"),
		Settings: f.Object("settings"), Options: f.Object("init_options"),
		Timeout: f.Seconds("timeout"), Disabled: f.Has("enabled") && !f.Flag("enabled"), Source: c.Where,
	}
	if strings.Contains(server.Command, "/") {
		server.Command = b.abs(server.Command)
	}
	if f.Has("args") {
		server.Args = append([]string{}, f.Strings("args")...)
	}
	if f.Has("env") {
		server.Env = f.StringMap("env")
	}
	for _, given := range f.Strings("extensions") {
		extension := strings.TrimLeft(given, "*.")
		if extension == "" || strings.ContainsAny(extension, "./*, ") {
			c.AtString(given).Fail(`%q is not an extension; write them as in { "ts", "tsx" }`, given)
		}
		server.Extensions = append(server.Extensions, extension)
	}

	known := slices.Concat(b.cfg.LanguageServers, lsp.Builtin())
	var names []string
	for _, other := range known {
		names = append(names, other.Name)
	}
	i := slices.Index(names, name)
	switch {
	case i >= 0:
		server = server.Over(known[i])
	case server.Command == "":
		c.Fail("%v (a new one needs command and extensions)", suggest.Unknown("server", name, names))
	}
	if !server.Disabled {
		if server.Extensions == nil {
			c.Fail(`extensions is missing, as in extensions = { "rb" }`)
		}
		on := &b.cfg.ToolRules.Enable
		if !slices.ContainsFunc(*on, func(rule permissions.Rule) bool { return rule.Pattern == lsp.ToolPattern }) {
			*on = append(*on, permissions.Rule{Pattern: lsp.ToolPattern, Source: c.Where})
		}
	}
	b.cfg.LanguageServers = replace(b.cfg.LanguageServers, server, func(s lsp.Server) string { return s.Name })
}
