package inference

import (
	"context"
	"log/slog"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/llm/providers"
	"agentrc/agent/session"
)

const (
	// maxIdle is how long after the conversation's last request its cache may be refreshed.
	maxIdle = 15 * time.Minute
	// refreshLead is how long before the cache would expire it is refreshed.
	refreshLead = 30 * time.Second
	// The assumed chances that the next request comes in the time that one refresh buys.
	chanceAtWork, chanceInPause = 0.5, 0.2
	// minSaving is the least expected gain, in dollars, that is worth a request.
	minSaving = 0.01
)

// Warmer keeps one agent's prompt in the provider's cache between requests, while that is expected to
// cost less than writing it again. It is safe for concurrent use.
type Warmer struct {
	Live     *config.Live
	Recorder *session.Recorder
	Logger   *slog.Logger

	atWork atomic.Bool
	// futile is set once a refresh has missed the cache, which costs as much as it was meant to save.
	futile atomic.Bool

	mu      sync.Mutex
	stop    context.CancelFunc
	running sync.WaitGroup
	// sending ends, at Close, a refresh that is under way.
	sending context.Context
	abort   context.CancelFunc
}

// cached is a request that has been answered.
type cached struct {
	model llm.Model
	// request is as the hooks left it, and history the conversation from which it was made.
	request llm.Request
	history []llm.Message
	reply   llm.Response
	// ref and effort are what the user had chosen.
	ref    providers.ModelRef
	effort string
	// began is when it was sent, from which the cache's lifetime runs. It has no monotonic
	// reading, since that clock stands still while the machine sleeps.
	began time.Time
}

// SetAtWork says whether a turn is running.
func (w *Warmer) SetAtWork(atWork bool) { w.atWork.Store(atWork) }

// Forget stops the refreshing until the next request. One refresh under way goes on, so that it is counted.
func (w *Warmer) Forget() { w.keep(nil) }

// Close stops it for good.
func (w *Warmer) Close() {
	w.Forget()
	w.mu.Lock()
	if w.abort != nil {
		w.abort()
	}
	w.mu.Unlock()
	w.running.Wait()
}

// keep makes entry, which may be nil, the request to keep warm.
func (w *Warmer) keep(entry *cached) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stop != nil {
		w.stop()
	}
	if entry == nil || !canPay(entry) {
		return
	}
	if w.sending == nil {
		w.sending, w.abort = context.WithCancel(context.Background())
	}
	sending := w.sending
	waiting, stop := context.WithCancel(sending)
	w.stop = stop
	w.running.Go(func() { w.refreshUntil(sending, waiting.Done(), entry) })
}

// canPay reports whether the model has a cache that is billed by the token and soon expires. Only the
// providers that charge extra for writing it drop it that soon: OpenAI's others keep it for up to a day.
func canPay(entry *cached) bool {
	info, usage := entry.model.Info(), entry.reply.Usage
	dearToWrite := info.Price != nil && info.Price.CacheWrite > info.Price.Input
	shortLived := refreshLead < info.CacheLifetime && info.CacheLifetime <= maxIdle
	return info.Metered && shortLived && dearToWrite && usage.CacheRead+usage.CacheWrite > 0
}

func (w *Warmer) refreshUntil(ctx context.Context, stopped <-chan struct{}, entry *cached) {
	lifetime := entry.model.Info().CacheLifetime
	for renewed := entry.began; ; {
		select {
		case <-stopped:
			return
		case <-time.After(time.Until(renewed.Add(lifetime - refreshLead))):
		}
		if time.Since(renewed) >= lifetime || time.Since(entry.began) > maxIdle || !w.isWanted(entry) {
			return
		}
		renewed = time.Now().Round(0)
		if !w.refresh(ctx, entry) {
			return
		}
	}
}

// isWanted reports whether the next request would read this cache, and a refresh is allowed and expected to pay.
func (w *Warmer) isWanted(entry *cached) bool {
	options, messages := w.Live.Options(), w.Recorder.Conversation().Messages
	sameChoice := w.Live.Model() == entry.ref && options.ReasoningEffort == entry.effort
	extends := reflect.DeepEqual(messages[:min(len(messages), len(entry.history))], entry.history)
	if !options.KeepCacheWarm || w.futile.Load() || !sameChoice || !extends {
		return false
	}
	price, usage := entry.model.Info().Price, entry.reply.Usage
	tokens := usage.CacheRead + usage.CacheWrite
	cost := price.Cost(llm.Usage{Input: usage.Input, CacheRead: tokens})
	if options.MaxCost > 0 && w.Recorder.Meter().Spent()+cost >= options.MaxCost {
		return false
	}
	chance := chanceInPause
	if w.atWork.Load() {
		chance = chanceAtWork
	}
	return chance*price.MissCost(tokens)-cost >= minSaving
}

// refresh reports whether the cache has been renewed. A failure is not the user's concern: at worst it expires.
func (w *Warmer) refresh(ctx context.Context, entry *cached) bool {
	usage, err := entry.model.Refresh(ctx, entry.request, entry.reply.Message)
	w.Logger.Debug("refresh", "model", entry.model.Name(), "usage", usage, "error", err)
	if err != nil {
		return false
	}
	err = w.Recorder.Record(event.Spent{Usage: usage, Author: entry.model.Name(), Purpose: event.ForRefresh})
	if err != nil {
		w.Recorder.Warnf("%v", err)
	}
	if usage.CacheRead <= usage.Prompt()/2 {
		w.futile.Store(true)
	}
	return err == nil && !w.futile.Load()
}
