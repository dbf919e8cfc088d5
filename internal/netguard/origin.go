package netguard

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"
)

// Origin is a host that the user named, and that may send us on to others. A
// private one may send us anywhere, and a public one only to public addresses.
// Its first address decides, so that it cannot change sides afterwards.
type Origin struct {
	host   string
	lookup func(ctx context.Context, host string) ([]netip.Addr, error)

	mu               sync.Mutex
	decided, private bool
}

// From returns g with the exemptions that follow from host, in place of its own.
func (g Guard) From(host string) (Guard, *Origin) {
	o := &Origin{host: host, lookup: g.Lookup}
	if o.lookup == nil {
		o.lookup = lookup
	}
	if literal, err := netip.ParseAddr(host); err == nil {
		o.decided, o.private = true, !public(literal.Unmap())
	}
	g.Lookup, g.Exempt = o.watchLookup, o.exempt
	return g, o
}

// Private reports whether the host has been found to be on this machine or its private network.
func (o *Origin) Private() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.private
}

// exempt lets an undecided host through, since only a proxy may know its name.
func (o *Origin) exempt(host, _ string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.private || !o.decided && strings.EqualFold(host, o.host)
}

func (o *Origin) watchLookup(ctx context.Context, host string) ([]netip.Addr, error) {
	addrs, err := o.lookup(ctx, host)
	if err != nil || !strings.EqualFold(host, o.host) {
		return addrs, err
	}
	private := !slices.ContainsFunc(addrs, func(addr netip.Addr) bool { return public(addr.Unmap()) })
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.decided {
		o.decided, o.private = true, private
	}
	if o.private && !private {
		return nil, fmt.Errorf("%s had a private address and now has a public one", host)
	}
	return addrs, nil
}
