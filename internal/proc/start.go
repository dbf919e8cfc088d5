package proc

import "os/exec"

// Start starts a child that Command described, such as a server, so that it ends
// even if the agent is killed. wait takes the place of cmd.Wait. Close leaves the child to the caller.
func (l *Launcher) Start(cmd *exec.Cmd) (wait func() error, err error) {
	child, err := l.sessions.add(cmd, cmd.Start, func() {})
	if err != nil {
		return nil, err
	}
	close(child.returned)
	return func() error {
		_, _ = awaitExit(cmd.Process.Pid) // Wait reports the same
		l.sessions.forget(child)
		return cmd.Wait()
	}, nil
}

// AwaitExit returns when a started command's own process has exited, whatever it leaves running. It does not reap it.
func AwaitExit(cmd *exec.Cmd) (succeeded bool) {
	code, err := awaitExit(cmd.Process.Pid)
	return err == nil && code == 0
}

// forget lets go of a session whose leader someone else is about to reap.
func (s *sessions) forget(child session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.running, child.leader.Pid)
	s.updateWatchdog()
}
