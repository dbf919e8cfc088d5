package dsl

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/pathglob"
	"agentrc/internal/paths"
	"agentrc/lua/internal/luaarg"
	"agentrc/lua/reference"
	"agentrc/permissions"
	"agentrc/tools"
)

// normalize checks a pattern and gives it in the form that its list holds.
type normalize func(pattern string) (string, error)

// patterns reads the arguments, which are strings or one table of strings and known keys.
func patterns(c *luaarg.Call, known ...string) luaarg.Fields {
	if table, ok := c.L.Get(1).(*lua.LTable); ok && c.L.GetTop() == 1 {
		return c.Mixed(table, known...)
	}
	f := luaarg.Fields{Call: c, Values: c.L.NewTable()}
	for i := range max(1, c.L.GetTop()) {
		f.Items = append(f.Items, c.L.Get(i+1))
	}
	return f
}

func readRules(f luaarg.Fields, normalize normalize) []permissions.Rule {
	var rules []permissions.Rule
	at := f.Call
	for i, item := range f.Items {
		pattern := at.Text(fmt.Sprintf("item %d", i+1), item)
		at = at.AtString(pattern)
		if strings.TrimSpace(pattern) == "" {
			at.Fail("item %d is empty", i+1)
		}
		if normalize != nil {
			var err error
			pattern, err = normalize(pattern)
			at.Check(err)
		}
		rules = append(rules, permissions.Rule{Pattern: pattern, Source: at.Where})
	}
	return rules
}

func (b *Builder) ruleList(list *[]permissions.Rule, normalize normalize) func(*luaarg.Call) int {
	return func(c *luaarg.Call) int {
		*list = append(*list, readRules(patterns(c), normalize)...)
		return 0
	}
}

// restriction is ruleList for rules that refuse or ask, and so may say why.
func (b *Builder) restriction(list *[]permissions.Rule, normalize normalize) func(*luaarg.Call) int {
	return func(c *luaarg.Call) int {
		*list = append(*list, readRestrictions(c, normalize)...)
		return 0
	}
}

func readRestrictions(c *luaarg.Call, normalize normalize) []permissions.Rule {
	f := patterns(c, reference.Restriction.Keys()...)
	reason, rules := f.String("reason"), readRules(f, normalize)
	for i := range rules {
		rules[i].Reason = reason
	}
	return rules
}

// catchCommands also gives "git push:*" the meaning that it has in Claude Code, or it would catch no push.
// As written it still catches what it spells, as "npm run test:*" does.
func (b *Builder) catchCommands(list *[]permissions.Rule) func(*luaarg.Call) int {
	return func(c *luaarg.Call) int {
		for _, rule := range readRestrictions(c, commandPattern) {
			*list = append(*list, rule)
			if prefix, found := strings.CutSuffix(strings.TrimSpace(rule.Pattern), ":*"); found {
				rule.Pattern = prefix + " *"
				*list = append(*list, rule)
			}
		}
		return 0
	}
}

func commandPattern(pattern string) (string, error) {
	return pattern, permissions.CheckCommandPattern(pattern)
}

func (b *Builder) folder(path string) (string, error) { return b.abs(path), nil }

func (b *Builder) pathPattern(pattern string) (string, error) {
	// The folders' own names are literal, whatever characters they hold.
	pattern = paths.Abs(pathglob.Quote(b.base), pathglob.Quote(b.options.Dirs.Home), filepath.Clean(pattern))
	_, err := pathglob.Compile(pattern)
	return pattern, err
}

func (b *Builder) allowCommands(c *luaarg.Call) int {
	b.addAllowed(patterns(c, reference.Commands.Keys()...))
	return 0
}

func (b *Builder) addAllowed(f luaarg.Fields) {
	b.cfg.Rules.AllowCommands = append(b.cfg.Rules.AllowCommands, readAllowed(f)...)
}

func readAllowed(f luaarg.Fields) []permissions.Rule {
	chains, unsandboxed := f.Flag("chains"), f.Has("sandbox") && !f.Flag("sandbox")
	rules := readRules(f, commandPattern)
	for i := range rules {
		rules[i].Chains, rules[i].Unsandboxed = chains, unsandboxed
	}
	return rules
}

func (b *Builder) allowTool(c *luaarg.Call) int {
	name, named := c.L.Get(1).(lua.LString)
	configure := func(table *lua.LTable) {
		if name != tools.CommandTool {
			c.Fail("only execute_command takes a table")
		}
		f := c.Fields(table, reference.ToolRules.Keys()...)
		b.addAllowed(c.AtKey("allow_commands").Mixed(f.Subtable("allow_commands"), reference.Commands.Keys()...))
	}
	if table, ok := c.L.Get(2).(*lua.LTable); ok && named {
		c.L.SetTop(1)
		configure(table)
	}
	rules := readRules(patterns(c), nil)
	if len(rules) == 0 {
		c.Fail(`it needs a tool's name; deny_tool "*" removes every tool`)
	}
	b.cfg.ToolRules.Allow = append(b.cfg.ToolRules.Allow, rules...)
	return b.awaitTable(c, configure)
}

func (b *Builder) sandbox(c *luaarg.Call) int {
	f, rules := c.Fields(c.Table("the argument", c.L.Get(1)), reference.Sandbox.Keys()...), &b.cfg.Rules
	rules.SandboxWrite = append(rules.SandboxWrite, readRules(c.AtKey("write").Mixed(f.Subtable("write")), b.folder)...)
	b.sandboxReach(c, f)
	rules.SandboxRead = append(rules.SandboxRead, readRules(c.AtKey("read").Mixed(f.Subtable("read")), b.folder)...)
	if f.Flag("network") {
		rules.SandboxNetwork = &permissions.Rule{Pattern: "network", Source: c.AtKey("network").Where}
	} else if f.Has("network") {
		rules.SandboxNetwork = nil
	}
	return 0
}

func (b *Builder) passEnv(c *luaarg.Call) int {
	for _, rule := range readRules(patterns(c), nil) {
		b.options.Launcher.Pass(rule.Pattern)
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
	b.options.Launcher.Secrets.AddPattern(pattern)
	return expression, nil
}
