package proxy

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"agentrc/internal/netguard"
)

const (
	// maxPrivateNames bounds the notices, since a wildcard lets a command make up names.
	maxPrivateNames = 32
	// lookUpTimeout is how long a question waits for a resolver.
	lookUpTimeout = 2 * time.Second
)

// privateNames are those that have resolved to a private address.
type privateNames struct {
	mu    sync.Mutex
	names []string
}

func (p *privateNames) has(name string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Contains(p.names, name)
}

func (p *privateNames) add(name string) (added bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.names) == maxPrivateNames || slices.Contains(p.names, name) {
		return false
	}
	p.names = append(p.names, name)
	return true
}

// precheck refuses what no answer could allow, so that nobody is asked in vain. A look-up
// would carry a name out, so only one that is well known or was looked up before gets one.
func (s *server) precheck(ctx context.Context, host, port string) error {
	if err := s.guard.Precheck(host, port); err != nil {
		return err
	}
	decision := s.authorizer.decide(host, port)
	if decision.Allowed || !decision.WellKnown && !s.private.has(host) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
	defer cancel()
	return s.pool.CheckAddresses(ctx, host, port)
}

// notifyPrivate speaks once of each name. The user may have allowed it, and cannot know why that was not enough.
func (s *server) notifyPrivate(refused *netguard.PrivateError, rule string) {
	const notice = "The sandbox refused a connection: %v. Only a rule that names the host allows that. " +
		"If it is a mirror or a server that you trust, add %s to your rc, and /reload."
	wasLookedUp := s.guard.Precheck(refused.Host, refused.Port) == nil
	if wasLookedUp && s.private.add(refused.Host) {
		s.authorizer.notify(fmt.Sprintf(notice, refused, rule))
	}
}
