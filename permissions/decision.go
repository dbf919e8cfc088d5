// Package permissions decides whether a tool call may run. It knows a call
// only by its Effects, and runs nothing itself.
package permissions

import "agentrc/internal/sandbox/confine"

// Verdict is the outcome of a decision. The values are ordered so that min
// picks the stricter, and the zero value denies.
type Verdict int

// The verdicts, strictest first.
const (
	Deny Verdict = iota
	Ask
	Allow
)

func (v Verdict) String() string {
	return [...]string{Deny: "deny", Ask: "ask", Allow: "allow"}[v]
}

// Effects lists everything that a call would do.
type Effects struct {
	// Reads and Writes are absolute, clean paths whose links are not yet resolved.
	Reads, Writes []string
	// Command is a line for bash, run in Dir.
	Command string
	// Dir is a path like those of Reads, or empty for the launch folder.
	Dir string
	// Unsandboxed reports that the model wants the command run outside the sandbox, which asks.
	Unsandboxed bool
	// UnknownEffects marks a tool whose effects cannot be known, such as an MCP tool.
	UnknownEffects bool
	// Memory reports that the call changes what later sessions are told. That is free, but in a mode that only reads.
	Memory bool
	// Program is the command line of a configured program, such as a language
	// server, that reads the project and may run its code.
	Program string
	// Host is the host and port to which the call sends a request.
	Host string
	// Search names, for the user, the search services to which the call may send its query.
	Search string
}

// OnlyReads reports whether the call changes nothing, and so may run beside others.
func (e Effects) OnlyReads() bool {
	return len(e.Writes) == 0 && e.Command == "" && !e.UnknownEffects
}

// Decision is a verdict with its grounds.
type Decision struct {
	Verdict Verdict
	// Reason is a lower-case clause, such as `matches deny_commands "git push *"`.
	Reason string
	// Source is the file:line or flag of the deciding rule, if one decided.
	Source string
	// Routine reports that an Ask has no other ground than that the mode asks about such calls.
	Routine bool
	// Remedy names the rule or flag that would let the call run unasked, if any can.
	Remedy string
	// Offers are the grants that would answer this Ask from now on, narrowest first.
	Offers []Grant
	// EditModeAllows reports that ModeEdit would turn this Ask into Allow.
	EditModeAllows bool
	// Stray is set if the call only creates files outside the workspace.
	Stray Stray
	// Uncovered is what Query.Uncovered answered, if it was asked.
	Uncovered string
	// Confinement is how the command runs if it runs, also after an Ask is answered.
	Confinement Confinement
}

// Explain gives the reason, with the rule's place if a rule decided.
func (d Decision) Explain() string {
	if d.Source == "" {
		return d.Reason
	}
	return d.Reason + " (" + d.Source + ")"
}

// News is Explain, or empty where that would tell the user nothing.
func (d Decision) News() string {
	if d.Routine {
		return ""
	}
	return d.Explain()
}

// Confinement says in which sandbox a command runs.
type Confinement = confine.Level

// The confinements.
const (
	Unconfined       = confine.None
	Confined         = confine.Workspace // it may write the workspace
	ConfinedReadOnly = confine.ReadOnly  // it may write nothing that lasts
)

// GrantKind says what a Grant's Value holds.
type GrantKind string

// The kinds of grant.
const (
	GrantCommand GrantKind = "command" // one exact command line
	GrantPrefix  GrantKind = "prefix"  // leading words of a simple command, shell-quoted
	GrantTool    GrantKind = "tool"    // every call of one opaque tool
	GrantRead    GrantKind = "read"    // reading below one folder
	// GrantUnsandboxed is one exact command line, outside auto's sandbox. No other grant leads out of that.
	GrantUnsandboxed GrantKind = "unsandboxed"
	GrantProgram     GrantKind = "program" // one configured program, with no sandbox
	GrantHost        GrantKind = "host"    // requests to one host
	GrantConnect     GrantKind = "connect" // confined commands' connections to one host, or to the registries
	GrantSearch      GrantKind = "search"  // web searches; it has no value
)

// Grant is a standing consent that the user gave at a prompt. Its Value is
// literal text, never a pattern.
type Grant struct {
	Kind  GrantKind `json:"kind"`
	Value string    `json:"value"`
}

// String says exactly what the grant covers.
func (g Grant) String() string {
	switch g.Kind {
	case GrantPrefix:
		return "`" + g.Value + " *`"
	case GrantTool:
		return "the tool " + g.Value
	case GrantRead:
		return "reading in " + g.Value
	case GrantProgram:
		return "running `" + g.Value + "`"
	case GrantHost:
		return "requests to " + g.Value
	case GrantConnect:
		return describeConnect(g.Value)
	case GrantSearch:
		return "web searches"
	case GrantUnsandboxed:
		return "exactly `" + g.Value + "` outside the sandbox"
	default:
		return "exactly `" + g.Value + "`"
	}
}
