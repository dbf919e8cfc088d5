package proxy

import (
	"context"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"agentrc/internal/proc"
)

// Policy says where commands may connect. Hosts and ports are canonical. The zero value allows nothing.
type Policy struct {
	// Decide goes by the rules and grants as they now stand. It may be called after the command has ended.
	Decide func(host, port string) Decision
	// Ask, if set, asks the user, and returns nil for a yes. The error is a clause that says why not.
	Ask func(ctx context.Context, host, port string) error
	// Notify, if set, tells the user what only a rule of theirs can mend.
	Notify func(text string)
}

// Decision is what the rules and grants say of a host and port.
type Decision struct {
	Allowed bool
	// MayBePrivate is set if a rule names this very host.
	MayBePrivate bool
	// WellKnown is set if the name may be looked up before it is allowed.
	WellKnown bool
	// Remedy is the rule that would allow it, and PrivateRemedy the one that would though its address is private.
	Remedy, PrivateRemedy string
}

// refusal is a clause that says why a host was refused.
type refusal string

func (r refusal) Error() string { return string(r) }

const (
	errNoRule refusal = "no rule allows it"
	// errWithdrawn is not reported, since the next command would get the blame.
	errWithdrawn refusal = "its command ended before the user had answered"
)

// maxReports is the most failed connections that one result tells of.
const maxReports = 5

// Authorizer decides on the connections of one sandbox. Its commands share their processes and their loopback, so
// a connection counts as that of whichever are running. The zero value allows none. It is safe for concurrent use.
type Authorizer struct {
	// asking is held while a question is open, so that one answer serves all that wait for it.
	asking sync.Mutex

	mu sync.Mutex
	// latest is the policy of the last command to start, unless Reset has replaced it.
	latest   Policy
	commands []*Command
	// unreported holds the reports from while no command was being waited for.
	unreported []string
	// waiting runs while a question is open.
	waiting proc.Stopwatch
}

// Command is one that is running.
type Command struct {
	authorizer *Authorizer
	policy     Policy
	ctx        context.Context
	cancel     func()
	// question counts the question that is open on its behalf.
	question sync.WaitGroup

	// The authorizer's lock guards the rest.
	askingAbout string
	// answers holds what the user said, by address.
	answers map[string]error
	reports []string
	// earlier tells of what failed before it began.
	earlier string
}

// Begin registers a running command, which the caller must end.
func (a *Authorizer) Begin(ctx context.Context, policy Policy) *Command {
	command := &Command{authorizer: a, policy: policy, answers: map[string]error{}}
	command.ctx, command.cancel = context.WithCancel(ctx)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.latest = policy
	a.commands = append(a.commands, command)
	if policy.Ask != nil && a.unreported != nil {
		command.earlier = "Before this command, for a process in the background: " + strings.Join(a.unreported, " ")
		a.unreported = nil
	}
	return command
}

// Reset replaces the policy for the processes that earlier commands have left running.
func (a *Authorizer) Reset(policy Policy) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.latest, a.unreported = policy, nil
}

// End withdraws the command's open question, and returns what the model should know of failed connections.
func (c *Command) End() string {
	a := c.authorizer
	a.mu.Lock()
	a.commands = slices.DeleteFunc(a.commands, func(other *Command) bool { return other == c })
	sentences := c.reports
	if c.askingAbout != "" {
		sentences = append(sentences, "The sandbox held a connection to "+c.askingAbout+
			", and the command ended before the user had answered.")
	}
	note := strings.TrimSpace(strings.Join(append(sentences, c.earlier), " "))
	a.mu.Unlock()
	c.cancel()
	c.question.Wait()
	return note
}

// Waited returns for how long questions have been open, in all.
func (a *Authorizer) Waited() time.Duration { return a.waiting.Elapsed() }

func (a *Authorizer) decide(host, port string) Decision {
	a.mu.Lock()
	decide := a.latest.Decide
	a.mu.Unlock()
	if decide == nil {
		return Decision{Remedy: "sandbox { hosts }", PrivateRemedy: "sandbox { hosts }"}
	}
	return decide(host, port)
}

func (a *Authorizer) notify(text string) {
	a.mu.Lock()
	notify := a.latest.Notify
	a.mu.Unlock()
	if notify != nil {
		notify(text)
	}
}

// authorize returns nil or a refusal. It waits while the user is asked.
func (a *Authorizer) authorize(host, port string) error {
	if settled, err := a.lookUpAnswer(host, port); settled {
		return err
	}
	a.mu.Lock()
	command := a.newestAsker()
	a.mu.Unlock()
	if command == nil {
		return errNoRule
	}
	a.asking.Lock()
	defer a.asking.Unlock()
	if settled, err := a.lookUpAnswer(host, port); settled {
		return err
	}
	opened := a.openQuestion(command, net.JoinHostPort(host, port))
	if !opened {
		return errWithdrawn
	}
	stop := a.waiting.Start()
	err := command.policy.Ask(command.ctx, host, port)
	stop()
	if command.ctx.Err() != nil {
		err = errWithdrawn
	} else if err != nil {
		err = refusal(err.Error())
	}
	a.closeQuestion(command, err)
	return err
}

// lookUpAnswer reports whether a rule, a grant or an answer to a command that still runs has settled the matter.
func (a *Authorizer) lookUpAnswer(host, port string) (settled bool, _ error) {
	if a.decide(host, port).Allowed {
		return true, nil
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, command := range slices.Backward(a.commands) {
		if err, answered := command.answers[net.JoinHostPort(host, port)]; answered {
			return true, err
		}
	}
	return false, nil
}

// newestAsker returns the newest command that can ask, or nil. The caller holds the lock.
func (a *Authorizer) newestAsker() *Command {
	for _, command := range slices.Backward(a.commands) {
		if command.policy.Ask != nil {
			return command
		}
	}
	return nil
}

// openQuestion fails if the command has ended while the connection waited its turn.
func (a *Authorizer) openQuestion(command *Command, address string) (opened bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !slices.Contains(a.commands, command) {
		return false
	}
	command.askingAbout = address
	command.question.Add(1)
	return true
}

func (a *Authorizer) closeQuestion(command *Command, answer error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	command.answers[command.askingAbout] = answer
	command.askingAbout = ""
	command.question.Done()
}

// report adds a sentence to the results of the running commands, or else to that of the next.
func (a *Authorizer) report(text string) {
	add := func(list *[]string) {
		if len(*list) < maxReports && !slices.Contains(*list, text) {
			*list = append(*list, text)
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, command := range a.commands {
		add(&command.reports)
	}
	if a.newestAsker() == nil {
		add(&a.unreported)
	}
}
