package dryrun

import (
	"slices"
	"strings"

	"agentrc/agent/gate"
	"agentrc/agent/hook"
	"agentrc/permissions"
)

// MadeUp returns the effects by which a hook got an answer that was made up, such as a command's empty output.
func MadeUp(effects []string) []string {
	return slices.DeleteFunc(slices.Clone(effects), func(effect string) bool {
		verb, _, _ := strings.Cut(effect, " ")
		return slices.Contains([]string{"write", "remove", "rename", "exit", "store", "spawn"}, verb)
	})
}

// RestsOn returns the made-up answer on which a verdict may rest, or "" if the verdict is sure. atStart holds those
// that the session_start hooks got, which may have kept them for a guard, and during those given for this call.
func (a *Agent) RestsOn(evaluation gate.Evaluation, atStart, during []string) string {
	decided := func(h hook.Hook) bool { return !h.BuiltIn && h.Source == evaluation.Source }
	byHook := slices.ContainsFunc(a.Hooks().Hooks, decided)
	byRule := evaluation.Verdict == permissions.Deny && !byHook && !evaluation.Rewritten
	guarded := a.Hooks().HasConfigured(hook.BeforeToolUse) || a.Hooks().HasConfigured(hook.PermissionRequest)
	switch {
	case byRule || !guarded:
		return ""
	case len(during) > 0:
		return during[0]
	case len(atStart) > 0:
		return atStart[0]
	default:
		return ""
	}
}
