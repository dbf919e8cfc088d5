package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

const (
	defaultAttempts = 6
	defaultBackoff  = time.Second
	maxBackoff      = 30 * time.Second
	maxRetryAfter   = 2 * time.Minute
	// A local model can be silent for minutes while it loads and reads the prompt.
	defaultStall = 10 * time.Minute
)

// Retry is the policy for failed requests. Zero fields take their defaults.
type Retry struct {
	// Attempts is the number of tries for each model, the first included.
	Attempts int
	// Stall is how long a service may send nothing, not even a ping.
	Stall time.Duration
	// Backoff is the first wait. Each later one is twice as long.
	Backoff time.Duration
}

// Wait announces another try.
type Wait struct {
	Err   error
	Delay time.Duration
	// Attempt counts the tries of the model that has just failed, from 1.
	Attempt int
	// Next is the Name of the model that is tried next.
	Next string
}

// Watcher follows a reply as it is made. Any function may be nil.
type Watcher struct {
	Delta func(Part)
	// Call hears of calls whose arguments seem whole. Only the finished reply says which calls there are.
	Call func(Part)
	// Retry is called before another try. What was streamed so far must be discarded.
	Retry func(Wait)
}

// Complete repairs the history and sends it to models[0], with retries, then to each of the others. It sets the
// reply's author and cost, and gives every call an id that is unique in the conversation. If ctx ends, it returns
// ctx.Err(). An overflow is returned at once, so that the caller can compact the conversation.
func (r Retry) Complete(ctx context.Context, models []Model, req Request, watch Watcher) (Response, error) {
	if len(models) == 0 {
		return Response{}, errors.New("no model is chosen")
	}
	if watch.Delta == nil {
		watch.Delta = func(Part) {}
	}
	if watch.Call == nil {
		watch.Call = func(Part) {}
	}
	if watch.Retry == nil {
		watch.Retry = func(Wait) {}
	}
	var failures error
	for i, model := range models {
		response, attempts, err := r.try(ctx, model, req, watch)
		switch {
		case err == nil:
			return response, nil
		case ctx.Err() != nil:
			return Response{}, ctx.Err()
		case KindOf(err) == ErrOverflow:
			return Response{}, err
		case failures == nil:
			failures = err
		default:
			failures = fmt.Errorf("%w; then %w", failures, err)
		}
		if i+1 < len(models) {
			if failure, ok := errors.AsType[*Error](err); ok && failure.Kind == ErrTransient {
				err = withHint(failure, "") // its hint is to set a fallback
			}
			watch.Retry(Wait{Err: err, Attempt: attempts, Next: models[i+1].Name()})
		}
	}
	return Response{}, failures
}

// try asks one model until it answers or is given up, and counts the tries.
func (r Retry) try(ctx context.Context, model Model, raw Request, watch Watcher) (Response, int, error) {
	raw.Model, raw.Info, raw.Stall = model.ID, model.Info, cmp.Or(r.Stall, defaultStall)
	var refused []PartKind
	req := Repair(raw, model.Name())
	for attempt := 1; ; attempt++ {
		splitter := thinkSplitter{emit: watch.Delta}
		response, err := model.Provider.Stream(ctx, req, func(part Part) {
			if part.Kind == PartCall {
				watch.Call(part)
			} else {
				splitter.add(part)
			}
		})
		if err == nil {
			splitter.flush()
			response.Message.Refused, response.Message.Prefix = refused, req.prefix
			return normalizeReply(response, model, raw.Messages), attempt, nil
		}
		failure, ok := errors.AsType[*Error](err)
		if !ok || ctx.Err() != nil {
			return Response{}, attempt, err
		}
		wait := Wait{Err: err, Attempt: attempt, Next: model.Name()}
		kind := suspect(failure, req.Messages)
		switch {
		case kind != "":
			refused = append(refused, kind)
			req = Repair(raw, model.Name(), refused...)
			wait.Err = withHint(failure, remedy(kind))
		case failure.Kind != ErrTransient:
			return Response{}, attempt, err
		case failure.RetryAfter > maxRetryAfter:
			hint := fmt.Sprintf("it asks for a wait of %s: try again then, or set a fallback",
				failure.RetryAfter.Round(time.Second))
			return Response{}, attempt, withHint(failure, hint)
		case failure.NoRetry, attempt-len(refused) >= cmp.Or(r.Attempts, defaultAttempts):
			return Response{}, attempt, withHint(failure, "try again later, or set a fallback")
		default:
			wait.Delay = max(failure.RetryAfter, r.backoff(attempt))
		}
		watch.Retry(wait)
		select {
		case <-time.After(wait.Delay):
		case <-ctx.Done():
			return Response{}, attempt, ctx.Err()
		}
	}
}

// backoff takes up to a quarter off each wait, so that agents which failed
// together do not come back together.
func (r Retry) backoff(attempt int) time.Duration {
	delay := min(cmp.Or(r.Backoff, defaultBackoff)<<min(attempt-1, 16), maxBackoff)
	return delay - rand.N(delay/4+1)
}

func withHint(failure *Error, hint string) *Error {
	hinted := *failure
	hinted.Hint = hint
	return &hinted
}
