package gate

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrc/agent/checkpoint"
	"agentrc/internal/fingerprint"
	"agentrc/internal/paths"
	"agentrc/internal/text"
)

// maxNamedInstructions is how many files a notice names.
const maxNamedInstructions = 5

// instructionFiles has the state of the instructions that every session here starts with.
// A checkpoint would miss a change to one that git ignores, or that is a link.
type instructionFiles map[string]fingerprint.Fingerprint

func lookAtInstructions(dirs paths.Dirs) instructionFiles {
	files := instructionFiles{}
	for _, folder := range dirs.Folders() {
		for _, name := range paths.InstructionNames {
			path := filepath.Join(folder, name)
			files[path] = fingerprint.At(path)
		}
	}
	return files
}

// changed lists those that differ now, and the other folders' instructions among the changes.
func (before instructionFiles) changed(changes []checkpoint.Change) []string {
	var changed []string
	for path, state := range before {
		if fingerprint.At(path) != state {
			changed = append(changed, path)
		}
	}
	for _, change := range changes {
		isNamed := func(name string) bool { return strings.EqualFold(name, filepath.Base(change.Path)) }
		if slices.ContainsFunc(paths.InstructionNames, isNamed) {
			changed = append(changed, change.Path)
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed)
}

// reportInstructions tells the user if a command has changed what the model is told, in later sessions too.
func (g *Gate) reportInstructions(pending *pendingCall) {
	if pending.instructions == nil {
		return
	}
	var names []string
	for _, path := range pending.instructions.changed(pending.changes.Changes) {
		names = append(names, text.OneLine(g.Env().Show(path)))
	}
	if names != nil {
		list := text.List(names, maxNamedInstructions)
		g.Recorder.Warnf("the model's instructions changed while %s ran: %s", pending.call.Name, list)
	}
}
