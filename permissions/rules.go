package permissions

// Rule is one pattern from the configuration.
type Rule struct {
	// Pattern is a command pattern, a tool-name glob or an absolute path glob,
	// according to the list that holds the rule.
	Pattern string
	// Source is the file:line or flag that gave the rule.
	Source string
	// Reason, if set, is the user's word on why the rule refuses or asks.
	Reason string
	// Chains lets an allowed command be joined to others that are allowed so.
	Chains bool
	// Unsandboxed lets an allowed command run outside the sandbox.
	Unsandboxed bool
}

// WithReason adds the rule's reason, if it has one, to what is said of a match.
func (r Rule) WithReason(match string) string {
	if r.Reason == "" {
		return match
	}
	return match + ": " + r.Reason
}

// Rules are the configured rules. They accumulate over all sources.
type Rules struct {
	AllowCommands, AskCommands, DenyCommands []Rule
	// ApproveTools name opaque tools that need no prompt.
	ApproveTools []Rule
	// Protect lists paths that are never written.
	Protect []Rule
	// AllowDirs count as part of the workspace; DenyDirs are never read or
	// written. Their patterns are absolute folders, and only DenyDirs may have wildcards.
	AllowDirs, DenyDirs []Rule
	// SandboxWrite lists more literal absolute folders that a confined command may write.
	SandboxWrite []Rule
	// SandboxRead lists literal absolute paths that commands and file tools may read.
	SandboxRead []Rule
	// Environ is the environment of commands, which says where their toolchains are.
	Environ []string
	// OthersWrite lists the folders that the commands of the agents above this one may write.
	OthersWrite []string
	// SandboxNetwork, if set, gives confined commands the network.
	SandboxNetwork *Rule
	// SandboxHosts name the hosts, and SandboxPorts the ports of the user's loopback, that confined commands may reach.
	SandboxHosts, SandboxPorts []Rule
	// AllowHosts name the hosts that may be fetched from without a prompt.
	AllowHosts []Rule
	// AskNetwork leaves it to the user alone to let a request out: no rule does.
	AskNetwork bool
	// AskReadOnly makes well-known read-only commands ask as any other does.
	AskReadOnly bool
}
