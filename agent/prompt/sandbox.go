package prompt

import (
	"fmt"
	"runtime"
	"strings"

	"agentrc/internal/sandbox"
	"agentrc/internal/sandbox/confine"
	"agentrc/permissions"
)

const topicSandbox = "the sandbox"

// describeSandbox states the sandbox's limits, so that the model need not fail to learn them.
func describeSandbox(bounds *confine.Bounds) string {
	hidden := "Secrets, credentials and sockets such as Docker's are hidden."
	if runtime.GOOS == "linux" {
		hidden += " So is home, but for toolchains and packages. " +
			"Secret values in .env read as marks. File tools see the same /tmp; unsandboxed commands do not."
	}
	return strings.Join([]string{
		"Commands run in a sandbox, in which ordinary work succeeds.",
		"They can write the workspace and $TMPDIR, but not git's settings or hooks.",
		hidden,
		describeNetwork(bounds),
		"Pass unsandboxed only for a command that needs more.",
	}, " ")
}

func describeNetwork(bounds *confine.Bounds) string {
	switch {
	case bounds.Network:
		return "It has the network."
	case !sandbox.HasProxy:
		return "It has no network, but for the loopback."
	}
	text := "It has no network but its own loopback and an HTTP proxy, set in the environment, " +
		"to the hosts that the user allows, so try downloads and installs inside it. " +
		"The user can open a server that a command starts on localhost."
	if len(bounds.Ports) > 0 {
		text += fmt.Sprintf(" The user's own ports %v are on localhost too.", bounds.Ports)
	}
	return text
}

// sandboxSection is empty in the modes in which a command that the user approves runs unconfined.
func (s *Sections) sandboxSection() string {
	if s.Policy.Sandbox == nil || s.Policy.Live.Main().Mode() != permissions.ModeAuto {
		return ""
	}
	return describeSandbox(s.Policy.Sandbox.Bounds())
}
