package sandbox

import (
	"context"
	"sync"
)

// warmUp is the work that WarmUp has begun.
type warmUp struct {
	mu sync.Mutex
	// cancel is nil until the work begins or is called off.
	cancel context.CancelFunc
	// done is closed once the instance with those rights is ready. It is nil if nothing was begun.
	done [writeRoots + 1]chan struct{}
}

// WarmUp begins, once and in the background, what the first jobs would wait for: the namespaces, the
// walk of the workspace and the mounts. Each job still brings the guards up to date before it starts.
// The function temp gives the Temp that the jobs will have.
func (s *Sandbox) WarmUp(temp func() string) {
	w := &s.warmUp
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.cancel != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	w.cancel = cancel
	for r, temp := range map[rights]string{writeNothing: "", writeRoots: temp()} {
		done := make(chan struct{})
		w.done[r] = done
		go func() {
			defer close(done)
			_ = s.warmInstance(ctx, r, temp) // the first job meets the same error, and reports it
		}()
	}
}

func (s *Sandbox) warmInstance(ctx context.Context, r rights, temp string) error {
	if err := s.Check(); err != nil {
		return err
	}
	inst := &s.instances[r]
	inst.mu.Lock()
	defer inst.mu.Unlock()
	// After a job, what has appeared must first be checked for what that job made.
	if inst.started > 0 {
		return nil
	}
	if inst.ns == nil && inst.temp == "" {
		inst.temp = temp
	}
	if err := s.openInstance(inst, r); err != nil {
		return err
	}
	guards, err := inst.surveyor.Guards(ctx)
	if err != nil {
		return err
	}
	return s.applyGuards(ctx, inst.ns, guards)
}

// await lets a job be interrupted while it waits, as it could not be on the instance's lock.
func (w *warmUp) await(ctx context.Context, r rights) error {
	w.mu.Lock()
	done := w.done[r]
	w.mu.Unlock()
	if done == nil {
		return nil
	}
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// stop returns when the work has ended. None begins afterwards.
func (w *warmUp) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.cancel == nil {
		w.cancel = func() {}
	}
	w.cancel()
	for _, done := range w.done {
		if done != nil {
			<-done
		}
	}
}
