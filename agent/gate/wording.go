package gate

import (
	"context"
	"slices"
	"strings"

	"agentrc/permissions"
	"agentrc/tools"
)

// heading asks about a call in plain words. A command is not in it, since the question's body shows that.
func (g *Gate) heading(ctx context.Context, pending *pendingCall) string {
	name, subject, effects := pending.call.Name, pending.action.Subject, pending.action.Effects
	kind := g.registryFor(ctx, pending.call).Spec(name).Kind
	var words []string
	switch {
	case effects.Command != "":
		words = []string{"Run this command"}
		if name == tools.SpawnTool {
			words = append(words, "in the background")
		}
		if effects.Unsandboxed {
			words = append(words, "outside the sandbox")
		}
		// The subject may name a folder or a schedule before the command.
		if before := strings.TrimSuffix(strings.TrimSuffix(subject, effects.Command), ": "); before != "" {
			words = append(words, "("+before+")")
		}
	case effects.UnknownEffects:
		words = []string{"Use the tool", name}
	case effects.Program != "":
		words = []string{"Run `" + effects.Program + "` for", subject}
	case effects.Search != "":
		words = []string{"Search the web for", subject}
	case effects.Host != "":
		words = []string{"Fetch", subject}
	case kind == tools.KindDelete:
		words = []string{"Delete", subject}
	case kind == tools.KindEdit:
		words = []string{"Change", subject}
	case kind == tools.KindRead:
		words = []string{"Read", subject}
	case kind == tools.KindSearch:
		words = []string{"Search", subject}
	default:
		words = []string{"Use the tool", name, subject}
	}
	words = slices.DeleteFunc(append(words, g.where()), func(word string) bool { return word == "" })
	return strings.Join(words, " ") + "?"
}

// where is empty unless the agent works away from the user's folder.
func (g *Gate) where() string {
	switch g.Location {
	case InWorktree:
		return "in a subagent's worktree"
	case Elsewhere:
		return "in " + g.Env().Dir
	}
	return ""
}

// describeGrant returns the start of a choice's label, and a few words for what the grant covers.
func describeGrant(grant permissions.Grant) (yes, scope string) {
	switch grant.Kind {
	case permissions.GrantCommand, permissions.GrantUnsandboxed:
		return "Yes,", "only this command"
	case permissions.GrantPrefix:
		return "Yes, and allow " + grant.String(), grant.Value + " *"
	default:
		return "Yes, and allow " + grant.String(), grant.String()
	}
}
