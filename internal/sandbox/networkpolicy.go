package sandbox

import (
	"context"
	"runtime"
	"strings"

	"agentrc/internal/proc"
	"agentrc/internal/sandbox/confine"
	"agentrc/internal/sandbox/ports"
	"agentrc/internal/sandbox/proxy"
)

// HasProxy reports whether this system's sandbox has a network of its own, and so the proxy and the ports.
const HasProxy = runtime.GOOS == "linux"

// NetworkPolicy decides, while a command runs, what crosses between the sandbox's network and the user's.
type NetworkPolicy struct {
	Hosts proxy.Policy
	Ports ports.Policy
}

// SetHostPolicy replaces the policy by which the processes that are running connect, until the next job brings its own.
func (s *Sandbox) SetHostPolicy(policy proxy.Policy) { s.authorizer.Reset(policy) }

// RunnerWith is Runner for jobs that may reach the hosts, and be reached at the ports, that the policy allows.
// That holds only for those that may write the workspace.
func (s *Sandbox) RunnerWith(
	c confine.Level, network NetworkPolicy,
) func(context.Context, proc.Job) (proc.Exit, error) {
	run := s.Runner(c)
	if c != confine.Workspace {
		return run
	}
	return func(ctx context.Context, job proc.Job) (proc.Exit, error) {
		s.portPolicy.Store(&network.Ports)
		command := s.authorizer.Begin(ctx, network.Hosts)
		job.PauseFor(s.authorizer.Waited)
		exit, err := run(ctx, job)
		exit.Note = strings.TrimSpace(exit.Note + " " + command.End())
		return exit, err
	}
}
