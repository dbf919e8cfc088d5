package permissions

import (
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"agentrc/internal/paths"
	"agentrc/permissions/shell"
)

// In auto, what asks is what undo cannot take back, what reaches outside, and the removal
// of the whole workspace or its history.

func (e *evaluation) isHeld() bool { return e.Held != nil && e.Held() }

// withoutUndoable returns the findings that still apply to a held command.
func (e *evaluation) withoutUndoable(line *shell.Line, found []finding) []finding {
	// What cannot be checked may be any command at all, so any rule might match it.
	if len(e.deny)+len(e.ask) > 0 || slices.ContainsFunc(line.Guesses, e.guessAsks) {
		return without(found, undoable)
	}
	return without(found, undoable, unchecked)
}

// guessAsks reports whether a guess at what a command runs would ask.
func (e *evaluation) guessAsks(command string) bool {
	if e.guessing {
		return true
	}
	guess := evaluation{Policy: e.Policy, Query: e.Query, configs: e.configs, guessing: true}
	guess.Effects.Command = command
	guess.command()
	return len(guess.findings) > 0
}

// staysInSandbox reports whether a confined command's harm ends at the sandbox's walls, and spares what is vital.
func (e *evaluation) staysInSandbox(reach shell.Reach) bool {
	switch reach.Scope {
	case shell.Local:
		return !slices.ContainsFunc(reach.Trees, e.isVital)
	case shell.Servers:
		if reach.Addresses == nil {
			return !e.mayReachServers()
		}
		return !slices.ContainsFunc(reach.Addresses, e.leadsOut)
	default:
		return false
	}
}

func (e *evaluation) isVital(tree shell.Path) bool {
	path := paths.Under(tree.Dir, tree.Word.Text)
	if strings.Count(path, "/") > maxPathDepth {
		return true
	}
	r := e.resolved()
	return locate(path).is(func(folded string) bool {
		return r.vitalFolderIn(removedBy(folded, tree)) != "" || slices.Contains(r.namesOf(folded), ".git")
	})
}

// mayReachServers reports whether a command can connect unasked to more than the web and its own servers.
func (e *evaluation) mayReachServers() bool {
	hasPort := func(rule compiled[hostPattern]) bool { return rule.matcher.port != "" }
	grantsPort := func(grant Grant) bool { return grant.Kind == GrantConnect && strings.Contains(grant.Value, ":") }
	return e.sandboxNetwork || len(e.network.sandboxPorts) > 0 ||
		slices.ContainsFunc(e.network.sandboxHosts, hasPort) || slices.ContainsFunc(e.Grants, grantsPort)
}

// leadsOut reports whether an address may be anything but a server in the sandbox.
func (e *evaluation) leadsOut(address string) bool {
	host, port, err := net.SplitHostPort(address)
	if err != nil || e.sandboxNetwork || !slices.Contains(loopbackNames, host) && host != "0.0.0.0" {
		return true
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil {
		return len(e.network.sandboxPorts) > 0
	}
	return slices.Contains(e.network.sandboxPorts, uint16(number))
}

// withLosses adds what a command that is not held is known to destroy for good.
func (e *evaluation) withLosses(line *shell.Line, found []finding) []finding {
	if slices.ContainsFunc(found, func(f finding) bool { return f.Verdict == Deny }) {
		return found
	}
	add := func(word *shell.Word, reason string) {
		f := warning(reason)
		f.word, f.liftedBy = word.Typed(), exactly
		found = append(slices.Clip(found), f)
	}
	if c := line.DropsHistory; c != nil {
		add(c.Words[0], "undo could not take back "+shell.Show(c.String())+", since here it does not cover .git")
	}
	budget := maxGlobEntries
	var destroyed []string
	var words []*shell.Word
	for _, p := range line.Paths {
		if p.Destroys() {
			destroyed, words = append(destroyed, e.existingAt(p, &budget)...), append(words, p.Word)
		}
	}
	// It is asked even if nothing is there, since a backtest answers for the files as they were.
	if words != nil && e.Uncovered != nil {
		e.uncovered = e.Uncovered(destroyed)
	}
	if e.uncovered != "" {
		for _, word := range words {
			add(word, e.uncovered)
		}
	}
	return found
}

// existingAt lists what exists in the user's own folders, and would lose its content by a change to p.
func (e *evaluation) existingAt(p shell.Path, budget *int) []string {
	own := e.writable()
	return slices.DeleteFunc(changedAt(p, budget), func(path string) bool {
		info, err := os.Lstat(path)
		return err != nil || info.IsDir() && p.Access != shell.RemoveTree || !paths.WithinAny(own, path)
	})
}

// mayEditGenerated reports whether a file tool is as free in a generated folder as a held command is. A file
// with several names may be shared with other projects, as through pnpm's store.
func (e *evaluation) mayEditGenerated(loc location) bool {
	var info syscall.Stat_t
	isShared := syscall.Stat(loc.real, &info) == nil && info.Nlink > 1
	return e.Mode == ModeAuto && !isShared && e.hasSandbox() && e.isHeld()
}
