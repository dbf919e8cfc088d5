package prompt

import (
	"strings"

	"agentrc/internal/sandbox/confine"
	"agentrc/permissions"
)

const topicSandbox = "the sandbox"

// describeSandbox states the sandbox's limits, so that the model need not fail to learn them.
func describeSandbox(bounds *confine.Bounds) string {
	network := "It has no network, but for its own loopback."
	if bounds.Network {
		network = "It has the network."
	}
	return strings.Join([]string{
		"Commands run in a sandbox.",
		"They can write the workspace and $TMPDIR, but not git's settings or hooks.",
		"Secrets, credentials and sockets such as Docker's are hidden.",
		network,
		"Pass unsandboxed only for a command that needs more.",
	}, " ")
}

// sandboxSection is empty in the modes in which a command that the user approves runs unconfined.
func (s *Sections) sandboxSection() string {
	if s.Policy.Sandbox == nil || s.Policy.Live.Main().Mode() != permissions.ModeAuto {
		return ""
	}
	return describeSandbox(s.Policy.Sandbox.Bounds())
}
