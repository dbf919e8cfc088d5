package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent"
	"agentrc/agent/config"
	"agentrc/agent/prompt"
	"agentrc/agent/subagent"
	"agentrc/internal/suggest"
	"agentrc/internal/text"
	"agentrc/lua/internal/luaarg"
	"agentrc/lua/reference"
	"agentrc/lua/workflow"
	"agentrc/tools"
)

// jobOf reads what agent.ask and agent.run have in common.
func jobOf(f luaarg.Fields) subagent.Job {
	job := subagent.Job{Prompt: messageText(f.Call)}
	job.Model, job.Instructions = f.String("model"), f.String("system")
	if f.Has("schema") {
		var err error
		job.Schema, err = f.Schema()
		f.AtKey("schema").Check(err)
	}
	job.ID, job.Past = workflow.Claim(f.L)
	job.ID = cmp.Or(job.ID, "own_"+rand.Text())
	return job
}

func (a api) delegate(c *luaarg.Call, job subagent.Job) (report subagent.Report) {
	acting := agentOf(c)
	a.wait(c, func(ctx context.Context) (err error) {
		report, err = subagent.Run(ctx, acting, job)
		return err
	})
	return report
}

func (a api) ask(c *luaarg.Call) int {
	job := jobOf(c.Options(2, reference.AskOptions.Keys()...))
	// A second step is for a model that calls a tool although it has none.
	job.Bare, job.MaxSteps = true, 2
	report := a.delegate(c, job)
	switch {
	case !report.OK:
		c.Fail("%s", report.Error)
	case report.Value != nil:
		return c.PushJSON(report.Value)
	}
	return c.Push(lua.LString(report.Text))
}

func (a api) run(c *luaarg.Call) int {
	return c.PushJSON(text.JSON(a.delegate(c, a.workerJob(c))))
}

// reopenWorktree brings back the worktree that a report in the journal names.
func (a api) reopenWorktree(L *lua.LState) {
	c := luaarg.NewCall(L, "agent.run", a.options.Lines)
	job, acting := a.workerJob(c), agentOf(c)
	if job.Worktree {
		a.wait(c, func(ctx context.Context) error { return subagent.Reopen(ctx, acting, job) })
	}
}

func isNotOK(report lua.LValue) bool { return report.(*lua.LTable).RawGetString("ok") == lua.LFalse }

// workerJob reads the arguments of agent.run.
func (a api) workerJob(c *luaarg.Call) subagent.Job {
	f := c.Options(2, reference.RunOptions.Keys()...)
	job, acting := jobOf(f), agentOf(c)
	base := agent.ChildParams{Instructions: prompt.Worker, Keep: func(tools.Spec) bool { return true }}
	if f.Has("agent") {
		name := f.String("agent")
		a.wait(c.AtKey("agent"), func(ctx context.Context) (err error) {
			base, err = subagent.Named(ctx, acting, name)
			return err
		})
	}
	job.Instructions = strings.TrimSpace(base.Instructions + "\n\n" + job.Instructions)
	job.Model, job.Mode, job.Keep = cmp.Or(job.Model, base.Model), base.Mode, base.Keep
	job.MaxSteps, job.Worktree = cmp.Or(int(f.Amount("max_steps")), base.MaxSteps), f.Flag("worktree")
	job.Effort = f.String("reasoning_effort")
	if f.Has("reasoning_effort") && !slices.Contains(config.Efforts(), job.Effort) {
		c.AtKey("reasoning_effort").Check(suggest.Unknown("reasoning_effort", job.Effort, config.Efforts()))
	}
	if f.Has("cwd") {
		dir := f.String("cwd")
		job.Dir = acting.Env().Abs(dir)
	}
	if f.Has("mode") {
		var err error
		job.Mode, err = subagent.CheckMode(f.String("mode"))
		c.AtKey("mode").Check(err)
	}
	if f.Has("tools") {
		globs := f.Strings("tools")
		a.wait(c.AtKey("tools"), func(ctx context.Context) (err error) {
			job.Keep, err = subagent.ToolFilter(ctx, acting, globs)
			return err
		})
	}
	return job
}
