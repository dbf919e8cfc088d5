package dsl

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/netguard"
	"agentrc/lua/internal/luaarg"
	"agentrc/permissions"
)

func (b *Builder) allowHosts(c *luaarg.Call) int {
	return b.ruleList(&b.cfg.Rules.AllowHosts, func(pattern string) (string, error) {
		return pattern, permissions.CheckHostPattern(pattern)
	})(c)
}

// sandboxReach reads the hosts and the ports of the sandbox verb.
func (b *Builder) sandboxReach(c *luaarg.Call, f luaarg.Fields) {
	rules := &b.cfg.Rules
	hosts := readRules(c.AtKey("hosts").Mixed(f.Subtable("hosts")), func(pattern string) (string, error) {
		return pattern, permissions.CheckSandboxHost(pattern)
	})
	rules.SandboxHosts = append(rules.SandboxHosts, hosts...)

	at := c.AtKey("ports")
	for i, item := range at.Mixed(f.Subtable("ports")).Items {
		number := luaarg.As[lua.LNumber](at, fmt.Sprintf("item %d of ports", i+1), "a number", item)
		port, err := netguard.CanonicalPort(number.String())
		at.Check(err)
		rules.SandboxPorts = append(rules.SandboxPorts, permissions.Rule{Pattern: port, Source: at.Where})
	}
}
