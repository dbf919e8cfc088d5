package gate

import (
	"cmp"
	"context"
	"errors"
	"net"
	"strings"

	"agentrc/agent/event"
	"agentrc/internal/sandbox"
	"agentrc/internal/sandbox/ports"
	"agentrc/internal/sandbox/proxy"
	"agentrc/permissions"
	"agentrc/tools"
)

// networkPolicy judges a confined command's connections by the rules and grants alone.
func (p *Policy) networkPolicy() sandbox.NetworkPolicy {
	reserved := p.ReservedPort
	if reserved == nil {
		reserved = func(uint16) bool { return true }
	}
	return sandbox.NetworkPolicy{
		Hosts: proxy.Policy{Decide: p.DecideConnection, Notify: p.Recorder.Notify},
		Ports: ports.Policy{Reserved: reserved, Notify: p.Recorder.Notify},
	}
}

// DecideConnection judges a confined command's connection by the rules and grants as they now stand.
func (p *Policy) DecideConnection(host, port string) proxy.Decision {
	c := p.Rules.DecideConnection(host, port, p.Grants.all())
	return proxy.Decision{
		Allowed:       c.Verdict == permissions.Allow,
		MayBePrivate:  c.Named,
		WellKnown:     c.WellKnown,
		Remedy:        c.Remedy,
		PrivateRemedy: c.NamingRule,
	}
}

// allowAsking lets a call's confined commands ask about new hosts, and about what cannot be kept. A background
// task does not, since it outlasts the turn and would break in on whatever the user is doing.
func (g *Gate) allowAsking(pending *pendingCall, execCtx *tools.ExecContext) {
	if execCtx.Confinement != permissions.Confined || pending.call.Name == tools.SpawnTool {
		return
	}
	question := event.Question{
		Body:   g.mask(pending.action.Effects.Command),
		Parent: cmp.Or(pending.call.Parent, g.Recorder.Agent),
	}
	network := g.Policy.networkPolicy()
	network.Hosts.Ask = func(ctx context.Context, host, port string) error {
		return g.askConnection(pending.asking(ctx), question, host, port)
	}
	askLoss := func(ctx context.Context, why error) error { return g.askLoss(pending.asking(ctx), question, why) }
	execCtx.Sandbox = g.Policy.runner(execCtx.Confinement, network, askLoss)
}

var (
	errUnanswered = errors.New("the question about it was not answered")
	errNobody     = errors.New("nobody can be asked")
)

// askConnection returns nil if the user lets a running command connect.
func (g *Gate) askConnection(ctx context.Context, question event.Question, host, port string) error {
	unlock, err := g.Prompter.lockPrompt(ctx)
	if err != nil {
		return errUnanswered
	}
	defer unlock()
	// An answer given while this one waited its turn may have settled it.
	decision := g.Policy.Rules.DecideConnection(host, port, g.Policy.Grants.all()).Decision
	if decision.Verdict == permissions.Allow {
		return nil
	}
	question.Title, question.Reason = "connect to "+net.JoinHostPort(host, port), decision.News()
	question.Heading = "Let this command " + question.Title + "?"
	approvals := g.approvals(decision)
	approvals[0].Label = "Yes, while this command runs"
	err = g.consent(ctx, question, approvals)
	if errors.Is(err, errNobody) {
		return errors.New("no rule allows it, and nobody can be asked")
	}
	return err
}

// consent puts a running command's question, and returns nil or a clause that says why the answer is no.
func (g *Gate) consent(ctx context.Context, question event.Question, approvals []approval) error {
	answer, agreed, err := g.choose(ctx, question, approvals)
	reason := strings.TrimSpace(answer.Text)
	switch {
	case errors.Is(err, event.ErrNobody):
		return errNobody
	case err != nil:
		return errUnanswered
	case agreed:
		return nil
	case reason != "":
		noteAnswer(ctx)
		return errors.New("the user declined, and said: " + reason)
	default:
		return errors.New("the user declined")
	}
}
