package host

import (
	"context"
	"slices"
	"strings"

	"agentrc/agent"
	"agentrc/internal/paths"
)

// attachments returns the files that a typed message names, and the mentions that name none.
func (h *Host) attachments(message string, pasted []string) (found []agent.Attachment, missed []string) {
	for _, m := range h.Files.Find(context.Background(), message) {
		wasPasted := slices.ContainsFunc(pasted, func(text string) bool { return strings.Contains(text, m.Text) })
		attachment := agent.Attachment{Path: m.Path, From: m.From, To: m.To}
		// A link in the workspace may lead to a file that the user has never heard of.
		attachment.Named = !wasPasted && !paths.Within(h.Dirs.Workspace, m.Path)
		switch {
		case m.Path == "" && !slices.Contains(missed, m.Text):
			missed = append(missed, m.Text)
		case m.Path != "" && !slices.Contains(found, attachment):
			found = append(found, attachment)
		}
	}
	return found, missed
}
