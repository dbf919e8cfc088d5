package permissions

import (
	"cmp"
	"slices"

	"agentrc/permissions/shell"
)

const leavesSandbox = "the command is to run outside the sandbox"

// confine picks the sandbox for a line, and returns the findings that still apply there.
func (j *judge) confine(line *shell.Line, found []finding) []finding {
	exempting := approval{exempting: true, elsewhere: j.elsewhere}
	leaves := j.Effects.Unsandboxed || !j.Mode.ReadOnly() && exempting.with(line, j.allow, j.Grants).gap(line) == ""
	switch {
	case !leaves && j.onlyReads(line, found):
		j.confinement = ConfinedReadOnly
		j.allowed.Reason = "the command only reads, and runs in a sandbox with no writes"
		return found
	case j.Mode != ModeAuto || j.geography().workspaceHoldsHome():
		return j.settle(line, found, approval{})
	case !j.hasSandbox():
		return j.settleFreely(line, without(found, riskyOption), "auto mode allows commands, and there is no sandbox")
	case leaves:
		open := j.settle(line, found, exempting)
		j.allowed.Reason += ", outside the sandbox"
		for i, f := range open {
			if f.Verdict == Ask && f.Reason != leavesSandbox {
				open[i].Reason += "; " + leavesSandbox
			}
		}
		return open
	default:
		j.confinement = Confined
		found = without(found, riskyOption, outsidePath)
		return j.settleFreely(line, found, "auto mode allows commands inside the sandbox")
	}
}

// settleFreely is settle for a command that needs no rule.
func (j *judge) settleFreely(line *shell.Line, found []finding, reason string) []finding {
	open := j.settle(line, found, approval{free: true})
	j.allowed.Reason = cmp.Or(j.allowed.Reason, reason)
	return open
}

// onlyReads reports whether the line belongs in the read-only sandbox. Deny and ask rules hold there too.
func (j *judge) onlyReads(line *shell.Line, found []finding) bool {
	return line.ReadOnly && !j.strays && len(without(found, caughtByRule)) == 0 &&
		len(j.Effects.Writes) == 0 && !j.Effects.UnknownEffects && j.mayReadUnasked()
}

func (j *judge) mayReadUnasked() bool {
	// All of a home folder is too much to search for the secrets that must be hidden.
	return !j.askReadOnly && !j.geography().workspaceHoldsHome() && j.hasSandbox()
}

func (j *judge) hasSandbox() bool { return j.Sandbox != nil && j.Sandbox() }

func without(found []finding, kinds ...findingKind) []finding {
	return slices.DeleteFunc(slices.Clone(found), func(f finding) bool { return slices.Contains(kinds, f.kind) })
}
