package backtest

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"agentrc/agent/event"
	"agentrc/agent/gate"
	"agentrc/permissions"
)

const (
	// minApprovals is how often something has to be approved to be worth a rule.
	minApprovals = 3
	maxProposals = 20
)

// Proposal is a rule that would have spared some prompts.
type Proposal struct {
	Lua       string
	Approvals int
}

// answer is what the user said to a call that would still ask today.
type answer struct {
	pastCall
	evaluator *evaluator
	// offer is the grant that covers just this call.
	offer permissions.Grant
	// names is set for a declined call, to find the rules that bear on it.
	names []string
	times int
	// covered is set once a proposed rule allows it.
	covered bool
}

type answers struct {
	approved, declined []*answer
	byCall             map[answerKey]*answer
}

type answerKey struct {
	evaluator       *evaluator
	name, args, dir string
	mode            permissions.Mode
	status          event.CallStatus
}

func (a *answers) note(e *evaluator, call pastCall, now gate.Evaluation) {
	// With no offers, what asks is a hook or an ask rule, which the user wants as it is.
	if call.logged.Verdict != permissions.Ask.String() || now.Verdict != permissions.Ask || len(now.Offers) == 0 {
		return
	}
	var list *[]*answer
	switch call.status {
	case event.Ran:
		list = &a.approved
	case event.Declined:
		list = &a.declined
	default:
		return
	}
	key := answerKey{e, call.Name, call.Args, call.logged.Dir, call.logged.Mode, call.status}
	if a.byCall == nil {
		a.byCall = map[answerKey]*answer{}
	}
	if a.byCall[key] == nil {
		a.byCall[key] = &answer{pastCall: call, evaluator: e, offer: now.Offers[0]}
		*list = append(*list, a.byCall[key])
	}
	a.byCall[key].times++
}

// candidate is a rule, with the approvals that it is meant to cover.
type candidate struct {
	rule
	answers []*answer
}

func approvals(answers []*answer) (total int) {
	for _, answer := range answers {
		total += answer.times
	}
	return total
}

// propose tries a rule for each group of similar commands and then, for what that leaves, one for each command.
func (a *answers) propose(ctx context.Context) ([]Proposal, error) {
	for _, declined := range a.declined {
		declined.names = namesIn(declined.offer, declined.evaluator.Env())
	}
	var proposals []Proposal
	for _, wide := range []bool{true, false} {
		for _, c := range a.candidates(wide) {
			if len(proposals) == maxProposals {
				break
			}
			allowed, err := allowedBy(ctx, c.rule, c.answers)
			if err != nil {
				return nil, err
			}
			if approvals(allowed) < minApprovals {
				continue
			}
			unrelated := func(d *answer) bool { return !slices.ContainsFunc(d.names, c.mayCover) }
			related := slices.DeleteFunc(slices.Clone(a.declined), unrelated)
			overruled, err := allowedBy(ctx, c.rule, related)
			if err != nil {
				return nil, err
			}
			if len(overruled) == 0 {
				proposals = append(proposals, Proposal{c.lua(), approvals(allowed)})
				for _, answer := range allowed {
					answer.covered = true
				}
			}
		}
	}
	slices.SortStableFunc(proposals, func(a, b Proposal) int { return cmp.Compare(b.Approvals, a.Approvals) })
	return proposals, nil
}

// candidates groups the approvals that no rule covers yet, the most frequent first.
func (a *answers) candidates(wide bool) []*candidate {
	groups := map[string]*candidate{}
	var all []*candidate
	for _, answer := range a.approved {
		if answer.covered {
			continue
		}
		r, fit := ruleFor(answer.offer, answer.evaluator.Env())
		if !fit {
			continue
		}
		key := r.mergeKey(wide)
		group := groups[key]
		if group == nil {
			group = &candidate{rule: r}
			groups[key] = group
			all = append(all, group)
		}
		group.widen(r)
		group.answers = append(group.answers, answer)
	}
	all = slices.DeleteFunc(all, func(c *candidate) bool { return approvals(c.answers) < minApprovals })
	slices.SortFunc(all, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(approvals(b.answers), approvals(a.answers)), strings.Compare(a.lua(), b.lua()))
	})
	return all
}

// allowedBy takes calls through the gate with the rule added, and returns those that pass.
func allowedBy(ctx context.Context, r rule, calls []*answer) (allowed []*answer, err error) {
	trials := map[*evaluator]*evaluator{}
	defer func() {
		for _, trial := range trials {
			err = errors.Join(err, trial.close())
		}
	}()
	for _, call := range calls {
		if trials[call.evaluator] == nil {
			trial, err := call.evaluator.withRules(r.rules())
			if err != nil {
				return nil, err
			}
			trials[call.evaluator] = trial
		}
		now, err := trials[call.evaluator].replay(ctx, call.pastCall)
		if err != nil {
			return nil, err
		}
		if now.Verdict == permissions.Allow {
			allowed = append(allowed, call)
		}
	}
	return allowed, nil
}
