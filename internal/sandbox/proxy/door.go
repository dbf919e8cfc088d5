package proxy

import (
	"context"
	"net"
	"slices"
	"strings"
	"sync"
	"time"
)

// Policy says where commands may connect. Hosts and ports are canonical. The zero value allows nothing.
type Policy struct {
	// Judge goes by the rules and grants as they now stand. It may be called after the command has ended.
	Judge func(host, port string) Ruling
	// Ask, if set, asks the user, and returns nil for a yes. The error is a clause that says why not.
	Ask func(ctx context.Context, host, port string) error
}

// Ruling is what the rules and grants say of a host and port.
type Ruling struct {
	Allowed bool
	// MayBePrivate is set if a rule names this very host.
	MayBePrivate bool
	// Remedy is the rule that would allow it, and PrivateRemedy the one that would though its address is private.
	Remedy, PrivateRemedy string
}

// refusal is a clause that says why a host was not admitted.
type refusal string

func (r refusal) Error() string { return string(r) }

const errNoRule refusal = "no rule allows it"

// maxReports is the most failed connections that one result tells of.
const maxReports = 5

// Door admits the connections of one sandbox. Its commands share their processes and their loopback, so a
// connection counts as that of whichever are running. The zero value admits none. It is safe for concurrent use.
type Door struct {
	// asking is held while a question is open, so that one answer serves all that wait for it.
	asking sync.Mutex

	mu sync.Mutex
	// latest is the policy of the last command to start.
	latest Policy
	visits []*Visit
	// unheard holds the reports from while no command was being waited for.
	unheard []string
	// waited is how long earlier questions were open, and since is when the open one began.
	waited time.Duration
	since  time.Time
}

// Visit is the time for which one command runs.
type Visit struct {
	door   *Door
	policy Policy
	ctx    context.Context
	cancel func()
	// question counts the question that is open on its behalf.
	question sync.WaitGroup

	// The door's lock guards the rest.
	askingAbout string
	// answers holds what the user said, by address.
	answers map[string]error
	reports []string
	// earlier tells of what failed before it began.
	earlier string
}

// Begin starts a command's visit, which the caller must end.
func (d *Door) Begin(ctx context.Context, policy Policy) *Visit {
	visit := &Visit{door: d, policy: policy, answers: map[string]error{}}
	visit.ctx, visit.cancel = context.WithCancel(ctx)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.latest = policy
	d.visits = append(d.visits, visit)
	if policy.Ask != nil && d.unheard != nil {
		visit.earlier = "Before this command, for a process in the background: " + strings.Join(d.unheard, " ")
		d.unheard = nil
	}
	return visit
}

// End withdraws the visit's open question, and returns what the model should know of failed connections.
func (v *Visit) End() string {
	d := v.door
	d.mu.Lock()
	d.visits = slices.DeleteFunc(d.visits, func(other *Visit) bool { return other == v })
	sentences := v.reports
	if v.askingAbout != "" {
		sentences = append(sentences, "The sandbox held a connection to "+v.askingAbout+
			", and the command ended before the user had answered.")
	}
	note := strings.TrimSpace(strings.Join(append(sentences, v.earlier), " "))
	d.mu.Unlock()
	v.cancel()
	v.question.Wait()
	return note
}

// Waited returns for how long questions have been open, in all.
func (d *Door) Waited() time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.since.IsZero() {
		return d.waited
	}
	return d.waited + time.Since(d.since)
}

func (d *Door) judge(host, port string) Ruling {
	d.mu.Lock()
	judge := d.latest.Judge
	d.mu.Unlock()
	if judge == nil {
		return Ruling{Remedy: "sandbox { hosts }", PrivateRemedy: "sandbox { hosts }"}
	}
	return judge(host, port)
}

// admit returns nil or a refusal. It waits while the user is asked.
func (d *Door) admit(host, port string) error {
	if settled, err := d.recall(host, port); settled {
		return err
	}
	d.asking.Lock()
	defer d.asking.Unlock()
	if settled, err := d.recall(host, port); settled {
		return err
	}
	visit := d.openQuestion(net.JoinHostPort(host, port))
	if visit == nil {
		return errNoRule
	}
	err := visit.policy.Ask(visit.ctx, host, port)
	if err != nil {
		err = refusal(err.Error())
	}
	d.closeQuestion(visit, err)
	return err
}

// recall reports whether a rule, a grant or an answer to a command that still runs has settled the matter.
func (d *Door) recall(host, port string) (settled bool, _ error) {
	if d.judge(host, port).Allowed {
		return true, nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, visit := range slices.Backward(d.visits) {
		if err, answered := visit.answers[net.JoinHostPort(host, port)]; answered {
			return true, err
		}
	}
	return false, nil
}

// openQuestion returns the newest visit that can ask, or nil.
func (d *Door) openQuestion(address string) *Visit {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, visit := range slices.Backward(d.visits) {
		if visit.policy.Ask != nil {
			d.since, visit.askingAbout = time.Now(), address
			visit.question.Add(1)
			return visit
		}
	}
	return nil
}

func (d *Door) closeQuestion(visit *Visit, answer error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.waited += time.Since(d.since)
	d.since = time.Time{}
	visit.answers[visit.askingAbout] = answer
	visit.askingAbout = ""
	visit.question.Done()
}

// report adds a sentence to the results of the running commands, or else to that of the next.
func (d *Door) report(text string) {
	add := func(list *[]string) {
		if len(*list) < maxReports && !slices.Contains(*list, text) {
			*list = append(*list, text)
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	heard := false
	for _, visit := range d.visits {
		add(&visit.reports)
		heard = heard || visit.policy.Ask != nil
	}
	if !heard {
		add(&d.unheard)
	}
}
