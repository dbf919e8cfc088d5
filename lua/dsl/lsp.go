package dsl

import (
	"encoding/json"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/suggest"
	"agentrc/lua/host"
	"agentrc/lua/reference"
	"agentrc/permissions"
	"agentrc/tools/lsp"
)

// languageServer adds a server, or changes the keys that it gives of one with that name.
func (b *Builder) languageServer(c *call, name string, table *lua.LTable) {
	f := c.fields(table, reference.LanguageServer.Keys()...)
	server := lsp.Server{
		Name: name, Command: f.string("command"), Language: f.string("language"), Settings: f.object("settings"), Options: f.object("init_options"),
		Timeout: f.seconds("timeout"), Disabled: f.has("enabled") && !f.flag("enabled"), Source: c.where,
	}
	if strings.Contains(server.Command, "/") {
		server.Command = b.abs(server.Command)
	}
	if f.has("args") {
		server.Args = append([]string{}, f.strings("args")...)
	}
	if f.has("env") {
		server.Env = f.stringMap("env")
	}
	for _, given := range f.strings("extensions") {
		extension := strings.TrimLeft(given, "*.")
		if extension == "" || strings.ContainsAny(extension, "./*, ") {
			c.atString(given).fail(`%q is not an extension; write them as in { "ts", "tsx" }`, given)
		}
		server.Extensions = append(server.Extensions, extension)
	}

	known := slices.Concat(b.cfg.LanguageServers, lsp.Builtin())
	var names []string
	for _, other := range known {
		names = append(names, other.Name)
	}
	switch i := slices.Index(names, name); {
	case i >= 0:
		server = server.Over(known[i])
	case server.Command == "":
		c.fail("%v (a new one needs command and extensions)", suggest.Unknown("server", name, names))
	}
	if !server.Disabled {
		if server.Extensions == nil {
			c.fail(`extensions is missing, as in extensions = { "rb" }`)
		}
		if on := &b.cfg.ToolRules.Enable; !slices.ContainsFunc(*on, func(rule permissions.Rule) bool { return rule.Pattern == lsp.ToolPattern }) {
			*on = append(*on, permissions.Rule{Pattern: lsp.ToolPattern, Source: c.where})
		}
	}
	b.cfg.LanguageServers = replace(b.cfg.LanguageServers, server, func(s lsp.Server) string { return s.Name })
}

// object gives a table as JSON, or nil if there is none.
func (f fields) object(key string) json.RawMessage {
	if !f.has(key) {
		return nil
	}
	raw, err := host.ToJSON(f.subtable(key))
	if f.atKey(key).check(err); raw[0] != '{' {
		f.atKey(key).fail("%s must have named values", key)
	}
	return raw
}
