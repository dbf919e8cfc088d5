package dsl

import (
	"agentrc/lua/internal/luaarg"
	"agentrc/permissions"
)

func (b *Builder) allowHosts(c *luaarg.Call) int {
	return b.ruleList(&b.cfg.Rules.AllowHosts, func(pattern string) (string, error) {
		return pattern, permissions.CheckHostPattern(pattern)
	})(c)
}
