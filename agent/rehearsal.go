package agent

import (
	"agentrc/permissions"
	"agentrc/tools"
)

// Rehearsal makes an agent only pretend: calls pass the gate, but no tool runs.
// Its functions may be called from several goroutines at once.
type Rehearsal struct {
	// Assume amends what the policy is told, such as the grants and whether there is a sandbox.
	Assume func(*permissions.Query)
	// Judged hears the verdict on each call that is made, before anyone is asked.
	Judged func(Judgement)
	// Result gives the result of each call that would run.
	Result func(tools.Call) tools.Result
}

// ForgetTools makes the next use of Tools look for them anew.
func (a *Agent) ForgetTools() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.registry = nil
}
