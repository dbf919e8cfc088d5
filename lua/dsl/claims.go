package dsl

import "agentrc/lua/internal/luaarg"

// claim is a verb and a name, such as `tool "lint"`, among the user's files or those of one folder of a project.
type claim struct{ label, project string }

// claim refuses a name that two modules or skill files define, since only their order would choose between
// them. An rc file may define any name again, and so may a project one of the user's.
func (b *Builder) claim(c *luaarg.Call) {
	key, file := claim{c.Label, b.project}, fileOf(c.Where)
	if file == b.rc {
		return
	}
	if earlier, taken := b.claims[key]; taken && fileOf(earlier) != file {
		c.Fail("%s defines it too; rename one of them", earlier)
	}
	b.claims[key] = c.Where
}
