package permissions

import "fmt"

// network holds the rules for requests.
type network struct {
	hosts []compiled[hostPattern]
	ask   bool
}

func newNetwork(rules Rules, errs *[]error) network {
	return network{compileAll(rules.AllowHosts, parseHostPattern, errs), rules.AskNetwork}
}

func (j *judge) request() {
	switch {
	case j.network.ask:
		// It offers no grant, since one that an earlier run saved must not count either.
		j.add(asking("--restricted asks before each request"))
	case j.toolApproved():
	case j.Effects.Search:
		j.askUnlessGranted(Grant{Kind: GrantSearch}, "the query is sent to a search service", j.approvalOfTool())
	default:
		j.host(splitHost(j.Effects.Host))
	}
}

func (j *judge) host(host, port string) {
	for _, rule := range j.network.hosts {
		if rule.matcher.matches(host, port) {
			j.allowed.Reason, j.allowed.Source = fmt.Sprintf("matches allow_hosts %q", rule.Pattern), rule.Source
			return
		}
	}
	j.askUnlessGranted(Grant{GrantHost, host}, "no rule allows requests to "+host, HostRule(host, port))
}
