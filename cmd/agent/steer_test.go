package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"sync"
	"testing"

	"agentrc/agent"
	"agentrc/agent/agenttest"
	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/testkit"
)

// silentUI is a front end with nobody at it.
type silentUI struct{ agenttest.UI }

func (*silentUI) Print(string)                                   {}
func (*silentUI) PrintDiff(string)                               {}
func (*silentUI) PrintAnswer(string)                             {}
func (*silentUI) Width() int                                     { return 0 }
func (*silentUI) Replay([]event.Event)                           {}
func (*silentUI) Secret(context.Context, string) (string, error) { return "", event.ErrNobody }

// startHost runs a host within the test, which alone can time a call to the end of a turn.
func (r *rig) startHost() *host.Host {
	options := host.Options{Dir: r.project, Environ: r.env, Logger: slog.New(slog.DiscardHandler), Unattended: true}
	options.Layers = [][]config.Setting{{{Name: "provider", Value: json.RawMessage(`"custom"`)}}}
	h, err := host.Open(r.Context(), options, &silentUI{}, nil)
	testkit.Must(r, err)
	r.Cleanup(func() { testkit.Must(r, h.Close()) })
	testkit.Must(r, h.Start(r.Context()))
	return h
}

func TestASteerAsTheTurnEndsGetsATurnOfItsOwn(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	h := r.startHost()
	steer := sync.OnceValue(func() bool { return h.Steer(agent.Message{Text: "one more thing"}) })
	result, err := h.Submit(t.Context(), host.Input{Text: "go", OnTurn: func(agent.Outcome, json.RawMessage) { steer() }})
	if err != nil || !steer() || result.Turns != 2 {
		t.Fatalf("taken: %v; %+v, %v", steer(), result, err)
	}
	r.wantIn(taskOf(r.last()), "one more thing")
	if h.Steer(agent.Message{Text: "too late"}) || h.Agent().Inbox().HasPending() {
		t.Error("a message was taken with no turn to answer it")
	}
}

// Whichever side wins, a message is either refused, or answered before Submit returns.
func TestASteerThatRacesTheEndOfATurnIsNeverStranded(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	h := r.startHost()
	for round := range 100 {
		text, taken := fmt.Sprintf("<steer %d>", round), false
		var steering sync.WaitGroup
		race := sync.OnceFunc(func() {
			steering.Go(func() { taken = h.Steer(agent.Message{Text: text}) })
			for range round % 3 {
				runtime.Gosched()
			}
		})
		_, err := h.Submit(t.Context(), host.Input{Text: "go", OnTurn: func(agent.Outcome, json.RawMessage) { race() }})
		testkit.Must(t, err)
		steering.Wait()
		if answered := strings.Contains(taskOf(r.last()), text); answered != taken || h.Agent().Inbox().HasPending() {
			t.Fatalf("round %d: taken %v, answered %v", round, taken, answered)
		}
	}
}
