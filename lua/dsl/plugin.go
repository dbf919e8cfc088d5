package dsl

import (
	"maps"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/config"
	"agentrc/lua/internal/luaarg"
)

// PluginCall is one use of the plugin verb.
type PluginCall struct {
	Name string
	// Path is absolute, or empty for a plugin that is installed.
	Path    string
	Options *lua.LTable
}

func (b *Builder) plugin(c *luaarg.Call, name string, table *lua.LTable) {
	call := PluginCall{Name: name, Options: c.L.NewTable()}
	table.ForEach(call.Options.RawSet)
	if path := table.RawGetString("path"); path != lua.LNil {
		call.Path = b.abs(c.AtKey("path").Text("path", path))
		call.Options.RawSetString("path", lua.LNil)
	}
	c.Check(b.options.Plugin(c.L, call))
}

// RunPlugin runs a plugin's init.lua, which gets its options and its folder as "...". What is already set stays.
func (b *Builder) RunPlugin(L *lua.LState, name string, file File, options *lua.LTable, dir string) error {
	outer := *b
	defer func() { *b = outer }() // the rc file that has named it goes on
	b.inPlugin, b.unfinished = name, nil

	before, sources := *b.cfg, maps.Clone(b.cfg.Sources)
	if err := b.Run(L, file, options, lua.LString(dir)); err != nil {
		return err
	}
	if before.Verify != nil {
		b.cfg.Verify = before.Verify
	}
	if before.StatusLine != nil {
		b.cfg.StatusLine = before.StatusLine
	}
	var restored []config.Setting
	for _, option := range config.OptionTable() {
		if source := sources[option.Name]; source != "" && source != b.cfg.Sources[option.Name] {
			restored = append(restored, config.Setting{Name: option.Name, Value: option.Value(&before.Options), Source: source})
		}
	}
	return b.cfg.Set(restored...)
}

// owner is who has defined a name: a plugin, or with none the user.
type owner struct{ plugin, where string }

// owned lets the user's definition of a name win over a plugin's, and makes that of a second plugin an error.
func (b *Builder) owned(define definer) definer {
	return func(c *luaarg.Call, name string, table *lua.LTable) {
		earlier, taken := b.owners[c.Label]
		switch {
		case !taken || b.inPlugin == "" || b.inPlugin == earlier.plugin:
			b.owners[c.Label] = owner{b.inPlugin, c.Where}
			define(c, name, table)
		case earlier.plugin != "":
			c.Fail("the plugins %s (%s) and %s both define it; remove one of them", earlier.plugin, earlier.where, b.inPlugin)
		}
	}
}
