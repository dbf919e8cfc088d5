package config

import (
	"cmp"
	"context"

	"agentrc/permissions"
)

// modeStepping is the state of a user who steps through the modes. Those on the way must not take effect.
type modeStepping struct {
	// proposed is empty unless a mode waits to be settled, and then settled is open.
	proposed permissions.Mode
	settled  chan struct{}
	// unconfirmed is set while the mode is only where the user has paused.
	unconfirmed bool
}

// ProposeMode shows a mode without applying it. Calls wait until it is settled.
func (l *Live) ProposeMode(mode permissions.Mode) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stepping.proposed == "" {
		l.stepping.settled = make(chan struct{})
	}
	l.stepping.proposed = mode
}

// ShownMode returns the main agent's proposed mode, or else the present one.
func (l *Live) ShownMode() permissions.Mode {
	l.mu.Lock()
	defer l.mu.Unlock()
	return cmp.Or(l.stepping.proposed, l.mode)
}

// SettleMode applies the proposed mode, if there is one. The user may only have
// paused there, so plan mode will not lead back to more rights than they set out with.
func (l *Live) SettleMode() {
	l.mu.Lock()
	defer l.mu.Unlock()
	proposed := l.stepping.proposed
	if proposed == "" {
		return
	}
	wasMeant := !l.stepping.unconfirmed || l.mode.Rank() < l.modeBeforePlan.Rank()
	if wasMeant && l.mode != permissions.ModePlan {
		l.modeBeforePlan = l.mode
	}
	l.mode = proposed
	l.endStepping()
	l.stepping.unconfirmed = true
}

// ConfirmMode is SettleMode for a user who has gone on to something else, such as a message.
func (l *Live) ConfirmMode() {
	l.SettleMode()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.endStepping()
}

func (l *Live) endStepping() {
	if l.stepping.proposed != "" {
		close(l.stepping.settled)
	}
	l.stepping = modeStepping{}
}

// AwaitMode returns when no mode is proposed, or ctx has ended.
func (l *Live) AwaitMode(ctx context.Context) {
	main := l.Main()
	main.mu.Lock()
	settled := main.stepping.settled
	main.mu.Unlock()
	if settled != nil {
		select {
		case <-settled:
		case <-ctx.Done():
		}
	}
}
