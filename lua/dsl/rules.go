package dsl

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/pathglob"
	"agentrc/internal/paths"
	"agentrc/lua/reference"
	"agentrc/permissions"
	"agentrc/tools"
)

// normalize checks a pattern and gives it in the form that its list holds.
type normalize func(pattern string) (string, error)

// patterns reads the arguments, which are strings or one table of strings and known keys.
func (c *call) patterns(known ...string) fields {
	if table, ok := c.L.Get(1).(*lua.LTable); ok && c.L.GetTop() == 1 {
		return c.mixed(table, known...)
	}
	f := fields{call: c, values: c.L.NewTable()}
	for i := range max(1, c.L.GetTop()) {
		f.items = append(f.items, c.L.Get(i+1))
	}
	return f
}

func (f fields) rules(normalize normalize) []permissions.Rule {
	var rules []permissions.Rule
	at := f.call
	for i, item := range f.items {
		pattern := at.text(fmt.Sprintf("item %d", i+1), item)
		if at = at.atString(pattern); strings.TrimSpace(pattern) == "" {
			at.fail("item %d is empty", i+1)
		}
		if normalize != nil {
			var err error
			pattern, err = normalize(pattern)
			at.check(err)
		}
		rules = append(rules, permissions.Rule{Pattern: pattern, Source: at.where})
	}
	return rules
}

func (b *Builder) ruleList(list *[]permissions.Rule, normalize normalize) func(*call) int {
	return func(c *call) int {
		*list = append(*list, c.patterns().rules(normalize)...)
		return 0
	}
}

func commandPattern(pattern string) (string, error) {
	return pattern, permissions.CheckCommandPattern(pattern)
}

func (b *Builder) folder(path string) (string, error) { return b.abs(path), nil }

func (b *Builder) pathPattern(pattern string) (string, error) {
	// The folders' own names are literal, whatever characters they hold.
	pattern = paths.Abs(pathglob.Quote(b.base), pathglob.Quote(b.world.Dirs.Home), filepath.Clean(pattern))
	_, err := pathglob.Compile(pattern)
	return pattern, err
}

func (b *Builder) allowCommands(c *call) int {
	b.addAllowed(c.patterns(reference.Commands.Keys()...))
	return 0
}

func (b *Builder) addAllowed(f fields) {
	chains, unsandboxed := f.flag("chains"), f.has("sandbox") && !f.flag("sandbox")
	for _, rule := range f.rules(commandPattern) {
		rule.Chains, rule.Unsandboxed = chains, unsandboxed
		b.cfg.Rules.AllowCommands = append(b.cfg.Rules.AllowCommands, rule)
	}
}

func (b *Builder) allowTool(c *call) int {
	name, named := c.L.Get(1).(lua.LString)
	configure := func(table *lua.LTable) {
		if name != tools.CommandTool {
			c.fail("only execute_command takes a table")
		}
		f := c.fields(table, reference.ToolRules.Keys()...)
		b.addAllowed(c.atKey("allow_commands").mixed(f.subtable("allow_commands"), reference.Commands.Keys()...))
	}
	if table, ok := c.L.Get(2).(*lua.LTable); ok && named {
		c.L.SetTop(1)
		configure(table)
	}
	rules := c.patterns().rules(nil)
	if len(rules) == 0 {
		c.fail(`it needs a tool's name; deny_tool "*" removes every tool`)
	}
	b.cfg.ToolRules.Allow = append(b.cfg.ToolRules.Allow, rules...)
	return b.awaitTable(c, configure)
}

func (b *Builder) sandbox(c *call) int {
	f, rules := c.fields(c.table("the argument", c.L.Get(1)), reference.Sandbox.Keys()...), &b.cfg.Rules
	rules.SandboxWrite = append(rules.SandboxWrite, c.atKey("write").mixed(f.subtable("write")).rules(b.folder)...)
	if f.flag("network") {
		rules.SandboxNetwork = &permissions.Rule{Pattern: "network", Source: c.atKey("network").where}
	} else if f.has("network") {
		rules.SandboxNetwork = nil
	}
	return 0
}

func (b *Builder) passEnv(c *call) int {
	for _, rule := range c.patterns().rules(nil) {
		b.world.Launcher.Pass(rule.Pattern)
		b.cfg.PassEnv = append(b.cfg.PassEnv, rule)
	}
	return 0
}

func (b *Builder) redaction(expression string) (string, error) {
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return "", err
	}
	if pattern.MatchString("") {
		return "", fmt.Errorf("%q also matches nothing at all; use + for *", expression)
	}
	b.world.Launcher.Secrets.AddPattern(pattern)
	return expression, nil
}
