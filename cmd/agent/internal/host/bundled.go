package host

import (
	"context"

	"agentrc/agent"
	"agentrc/agent/event"
	"agentrc/agent/goal"
	"agentrc/lua/api"
	"agentrc/lua/caller"
)

// AskOnTheSide has the module agent.btw answer a question. Part of an answer may come with the error.
func (h *Host) AskOnTheSide(ctx context.Context, question string) (answer string, err error) {
	err = h.Config().Lua.CallModule(caller.With(ctx, h.Agent()), "agent.btw", &answer, question)
	return answer, err
}

// goalJudge is the module agent.goal, acting for a.
func (c *Config) goalJudge(a *agent.Agent) goal.Judge {
	return func(ctx context.Context, condition, model string) (verdict goal.Verdict, err error) {
		ctx = api.WithPurpose(caller.With(ctx, a), event.ForVerdict)
		err = c.Lua.CallModule(ctx, "agent.goal", &verdict, condition, model)
		return verdict, err
	}
}
