package gate

import (
	"slices"
	"strings"

	"agentrc/tools"
)

// seenBy returns what a call's maker knows of files.
func (g *Gate) seenBy(call tools.Call, byModel *tools.Seen) *tools.Seen {
	switch {
	case isUsersScript(call), g.Policy.DryRun != nil: // in a dry run nothing is ever read
		return &tools.Seen{Exempt: true}
	case call.Origin == tools.FromScript:
		return &tools.Seen{Shown: func() tools.Shown { return g.Recorder.Shown(call.Parent) }}
	default:
		return byModel
	}
}

// isUsersScript tells the user's Lua from the model's, which runs within a call.
func isUsersScript(call tools.Call) bool { return call.Origin == tools.FromScript && call.Parent == "" }

// asSeen corrects what a result says was seen of files, now that its text is final.
func (p *pendingCall) asSeen(result tools.Result) tools.Result {
	received := result.Text
	if p.call.Origin == tools.FromScript {
		// A script gets the text uncapped, and what it reads the model has not seen.
		received, result.Stamps = p.result.Text, nil
	}
	switch {
	case isUsersScript(p.call):
		result.Views = nil
	case len(p.action.Effects.Writes) == 0 && !strings.Contains(received, strings.TrimSpace(p.unaltered)):
		result.Views = slices.Clone(result.Views)
		for i := range result.Views {
			result.Views[i].Altered = true
		}
	}
	return result
}
