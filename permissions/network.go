package permissions

import "fmt"

// network holds the rules for requests.
type network struct {
	hosts []Rule
	ask   bool
}

func newNetwork(rules Rules, _ *[]error) network { return network{rules.AllowHosts, rules.AskNetwork} }

func (j *judge) request() {
	if !j.network.ask && j.toolApproved() {
		return
	}
	if j.Effects.Search {
		j.askUnlessGranted(Grant{Kind: GrantSearch}, "the query is sent to a search service", j.approvalOfTool())
		return
	}
	host := j.Effects.Host
	for _, rule := range j.network.hosts {
		if !j.network.ask && rule.Pattern == host {
			j.allowed.Reason, j.allowed.Source = fmt.Sprintf("matches allow_hosts %q", rule.Pattern), rule.Source
			return
		}
	}
	j.askUnlessGranted(Grant{GrantHost, host}, "no rule allows requests to "+host, fmt.Sprintf("allow_hosts { %q }", host))
}
