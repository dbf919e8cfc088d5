package inference

import (
	"strings"
	"testing"
	"time"

	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/agent/llm"
	"agentrc/agent/session"
)

func TestTheCauseOfAMiss(t *testing.T) {
	info := func() llm.Info { return llm.Info{CacheLifetime: 5 * time.Minute} }
	same := &session.Conversation{}
	for want, expected := range map[string]expectation{
		"it lasts 5 minutes, and was last used 22 minutes ago": {Conversation: same, idle: 22 * time.Minute},

		"another model": {Conversation: &session.Conversation{Author: "p/other"}, idle: time.Hour},
		"the tools":     {Conversation: &session.Conversation{Setup: &event.Setup{}}},
		"effort":        {Conversation: same, effortChanged: true},
		"hook":          {Conversation: same, idle: time.Minute},
	} {
		client := &Client{Hooks: &hook.Runner{Hooks: []hook.Hook{{Event: hook.BeforeRequest}}}}
		if got := client.causeOfMiss(expected, Response{model: llm.Model{Info: info}}); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
