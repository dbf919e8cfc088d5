package permissions

import (
	"fmt"
	"strconv"
)

// network holds the rules for requests.
type network struct {
	hosts []compiled[hostPattern]
	ask   bool
	// The rest is for confined commands.
	sandboxHosts []compiled[hostPattern]
	sandboxPorts []uint16
}

func newNetwork(rules Rules, errs *[]error) network {
	n := network{
		hosts:        compileAll(rules.AllowHosts, parseHostPattern, errs),
		ask:          rules.AskNetwork,
		sandboxHosts: compileAll(rules.SandboxHosts, parseSandboxHost, errs),
	}
	for _, rule := range rules.SandboxPorts {
		port, err := strconv.ParseUint(rule.Pattern, 10, 16)
		if err != nil || port == 0 {
			*errs = append(*errs, fmt.Errorf("%s: %q is not a port", rule.Source, rule.Pattern))
		}
		n.sandboxPorts = append(n.sandboxPorts, uint16(port))
	}
	return n
}

func (e *evaluation) request() {
	switch {
	case e.network.ask:
		// It offers no grant, since one that an earlier run saved must not count either.
		reason := "--restricted asks before each request"
		if e.Effects.Search != "" {
			reason += ", and the query goes to " + e.Effects.Search
		}
		e.add(asking(reason))
	case e.toolApproved():
	case e.Effects.Search != "":
		e.askUnlessGranted(Grant{Kind: GrantSearch}, "the query goes to "+e.Effects.Search, e.approvalOfTool())
	default:
		e.host(splitHost(e.Effects.Host))
	}
}

func (e *evaluation) host(host, port string) {
	for _, rule := range e.network.hosts {
		if rule.matcher.matches(host, port) {
			e.allowed.Reason, e.allowed.Source = fmt.Sprintf("matches allow_hosts %q", rule.Pattern), rule.Source
			return
		}
	}
	e.askUnlessGranted(Grant{GrantHost, host}, "no rule allows requests to "+host, HostRule(host, port))
}
