package permissions

import (
	"cmp"
	"slices"

	"agentrc/permissions/shell"
)

const leavesSandbox = "the command is to run outside the sandbox"

// confine picks the sandbox for a line, and returns the findings that still apply there.
func (e *evaluation) confine(line *shell.Line, found []finding) []finding {
	exempting := approval{exempting: true, otherDir: e.otherDir}
	exempt := !e.Mode.ReadOnly() && exempting.with(line, e.allow, e.Grants).whyNotCovered(line) == ""
	leaves := e.Effects.Unsandboxed || exempt
	switch {
	case !leaves && e.onlyReads(line, found):
		e.confinement = ConfinedReadOnly
		e.allowed.Reason = "the command only reads, and runs in a sandbox with no writes"
		return found
	case e.Mode != ModeAuto || e.resolved().workspaceHoldsHome():
		return e.applyApproval(line, found, approval{})
	case !e.hasSandbox():
		found = e.withLosses(line, without(found, riskyOption))
		return e.approveWithoutRule(line, found, "auto mode allows commands, and there is no sandbox")
	case leaves:
		open := e.applyApproval(line, e.withLosses(line, found), exempting)
		e.allowed.Reason += ", outside the sandbox"
		for i, f := range open {
			if f.Verdict == Ask && f.Reason != leavesSandbox {
				open[i].Reason += "; " + leavesSandbox
				open[i].Routine = false
			}
		}
		return open
	default:
		e.confinement = Confined
		found = without(found, riskyOption, outsidePath)
		if e.isHeld() {
			found = e.withoutUndoable(line, found)
		} else {
			found = e.withLosses(line, found)
		}
		return e.approveWithoutRule(line, found, "auto mode allows commands inside the sandbox")
	}
}

// approveWithoutRule is applyApproval for a command that needs no rule.
func (e *evaluation) approveWithoutRule(line *shell.Line, found []finding, reason string) []finding {
	open := e.applyApproval(line, found, approval{free: true})
	e.allowed.Reason = cmp.Or(e.allowed.Reason, reason)
	return open
}

// onlyReads reports whether the line belongs in the read-only sandbox. Deny and ask rules hold there too.
func (e *evaluation) onlyReads(line *shell.Line, found []finding) bool {
	return line.ReadOnly && !e.namesUnsafePath && len(without(found, caughtByRule)) == 0 &&
		len(e.Effects.Writes) == 0 && !e.Effects.UnknownEffects && e.mayReadUnasked()
}

func (e *evaluation) mayReadUnasked() bool {
	// All of a home folder is too much to search for the secrets that must be hidden.
	return !e.askReadOnly && !e.resolved().workspaceHoldsHome() && e.hasSandbox()
}

func (e *evaluation) hasSandbox() bool { return e.Sandbox != nil && e.Sandbox() }

func without(found []finding, kinds ...findingKind) []finding {
	return slices.DeleteFunc(slices.Clone(found), func(f finding) bool { return slices.Contains(kinds, f.kind) })
}
