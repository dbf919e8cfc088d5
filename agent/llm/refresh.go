package llm

import (
	"context"
	"errors"
	"time"
)

// refreshStall is short, since a refresh that comes late is of no use.
const refreshStall = time.Minute

// ErrNoRefresh means that nothing was sent, since this request's cache cannot be renewed for the price of a read.
var ErrNoRefresh = errors.New("the cache of this request cannot be refreshed")

// Refresher is a Provider that can renew the lifetime of a cached prompt.
type Refresher interface {
	// Refresh sends req again, once, asking for as little of a reply as the API allows.
	Refresh(ctx context.Context, req Request) (Usage, error)
}

// Refresh renews the cache of a request that the model has answered with reply.
func (m Model) Refresh(ctx context.Context, req Request, reply Message) (Usage, error) {
	refresher, ok := m.Provider.(Refresher)
	if !ok {
		return Usage{}, ErrNoRefresh
	}
	req.Model, req.Info, req.Stall = m.ID, m.Info, refreshStall
	usage, err := refresher.Refresh(ctx, Repair(req, m.Name(), reply.Refused...))
	return m.priced(usage), err
}
