package transcript

import (
	"slices"

	"agentrc/agent/checkpoint"
)

// ChangedFiles returns the changes that a summary counts: one for each file, and none for a folder.
func ChangedFiles(changes []checkpoint.Change) []checkpoint.Change {
	return slices.DeleteFunc(checkpoint.Shown(changes), func(c checkpoint.Change) bool {
		return (c.Before.IsFolder() || !c.Before.Exists()) && (c.After.IsFolder() || !c.After.Exists())
	})
}
