package dsl

import "agentrc/permissions"

func (b *Builder) allowHosts(c *call) int {
	return b.ruleList(&b.cfg.Rules.AllowHosts, func(pattern string) (string, error) {
		return pattern, permissions.CheckHostPattern(pattern)
	})(c)
}
