package inference

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/agent/llm/providers"
	"agentrc/agent/session"
	"agentrc/internal/paths"
	"agentrc/internal/testkit"
)

// pause is a Warmer whose model has just answered, and that model's provider.
type pause struct {
	llm.Provider
	event.UI
	*Warmer
	info  llm.Info
	entry *cached
	// answer is what a refresh uses.
	answer llm.Usage

	mu    sync.Mutex
	times []time.Duration
}

func (p *pause) Emit(event.Event) {}

func (p *pause) Refresh(context.Context, llm.Request) (llm.Usage, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.times = append(p.times, time.Since(p.entry.began))
	return p.answer, nil
}

func newPause(t *testing.T) *pause {
	log, _, err := session.Store{Dir: t.TempDir()}.Open("s", paths.Dirs{Workspace: "/w", Dir: "/w"})
	testkit.Must(t, err)
	t.Cleanup(func() { log.Close() })
	p, ref := &pause{answer: llm.Usage{CacheRead: 100_000}}, providers.ModelRef{Provider: "p", Model: "m"}
	price := &llm.Price{Input: 5, Output: 25, CacheRead: 0.5, CacheWrite: 6.25}
	p.info = llm.Info{Metered: true, CacheLifetime: 5 * time.Minute, Price: price}
	p.Warmer = &Warmer{
		Live:     config.NewLive(config.New(), ref),
		Recorder: session.NewRecorder(log, nil, p, nil),
		Logger:   slog.New(slog.DiscardHandler),
	}
	testkit.Must(t, p.Recorder.Record(event.Prompt{Text: "go"}))
	p.entry = &cached{
		model:   llm.Model{ProviderName: "p", ID: "m", Provider: p, Info: func() llm.Info { return p.info }},
		history: p.Recorder.Conversation().Messages,
		reply:   llm.Response{Usage: llm.Usage{CacheWrite: 100_000}},
		ref:     ref,
		effort:  p.Live.Options().ReasoningEffort,
		began:   time.Now(),
	}
	return p
}

func (p *pause) set(name, value string) {
	if err := p.Live.Change(config.Setting{Name: name, Value: []byte(value), Source: "test"}); err != nil {
		panic(err)
	}
}

func (p *pause) waitAnHour() []time.Duration {
	p.keep(p.entry)
	time.Sleep(time.Hour)
	p.Close()
	return p.times
}

func TestTheCacheIsRefreshedForFifteenMinutesAndCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPause(t)
		want := []time.Duration{270 * time.Second, 540 * time.Second, 810 * time.Second}
		if got := p.waitAnHour(); !slices.Equal(got, want) {
			t.Errorf("refreshed after %v, want %v", got, want)
		}
		if spent := p.Recorder.Meter().Spent(); spent < 0.149 || spent > 0.151 {
			t.Errorf("$%g count against max_cost, want $0.15", spent)
		}
	})
}

func TestWhenTheCacheIsRefreshed(t *testing.T) {
	small := func(p *pause) { p.entry.reply.Usage.CacheWrite = 8000 }
	for _, c := range []struct {
		name   string
		change func(*pause)
		want   int
	}{
		{"turned off", func(p *pause) { p.set("keep_cache_warm", "false") }, 0},
		{"a flat plan", func(p *pause) { p.info.Metered = false }, 0},
		{"a cache that lasts", func(p *pause) { p.info.CacheLifetime = 30 * time.Minute }, 0},
		{"a cache that is free to write", func(p *pause) { p.info.Price.CacheWrite = 5 }, 0},
		{"reads that cost too much", func(p *pause) { p.info.Price.CacheRead = 2.5 }, 0},
		{"nothing was cached", func(p *pause) { p.entry.reply.Usage = llm.Usage{Input: 100_000} }, 0},
		{"a small prompt in a pause", small, 0},
		{"a small prompt during a command", func(p *pause) { small(p); p.SetAtWork(true) }, 3},
		{"max_cost", func(p *pause) { p.set("max_cost", "0.12") }, 2},
		{"another effort", func(p *pause) { p.set("reasoning_effort", `"low"`) }, 0},
		{"another model", func(p *pause) { p.Live.SetModel(providers.ModelRef{Provider: "p", Model: "n"}) }, 0},
		{"an undo", func(p *pause) { _ = p.Recorder.Record(event.Undone{Turns: 1}) }, 0},
		{"a further message", func(p *pause) { _ = p.Recorder.Record(event.Note{Text: "more"}) }, 3},
		{"it has expired already", func(*pause) { time.Sleep(6 * time.Minute) }, 0},
		{"a refresh misses", func(p *pause) { p.answer = llm.Usage{CacheWrite: 100_000} }, 1},
		{"the next request begins", func(p *pause) { time.AfterFunc(5*time.Minute, p.Forget) }, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := newPause(t)
				c.change(p)
				if got := p.waitAnHour(); len(got) != c.want {
					t.Errorf("refreshed after %v, want %d times", got, c.want)
				}
			})
		})
	}
}
