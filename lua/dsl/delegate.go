package dsl

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/agent/prompt"
	"agentrc/agent/subagent"
	"agentrc/internal/text"
	"agentrc/lua/reference"
	"agentrc/lua/workflow"
	"agentrc/tools"
)

// jobOf reads what agent.ask and agent.run have in common.
func jobOf(f fields) subagent.Job {
	job := subagent.Job{Prompt: f.text("the text", f.L.Get(1))}
	if strings.TrimSpace(job.Prompt) == "" {
		f.fail("the text is empty")
	}
	job.Model, job.Instructions = f.string("model"), f.string("system")
	if f.has("schema") {
		var err error
		job.Schema, err = schemaJSON(f)
		f.atKey("schema").check(err)
	}
	job.ID, job.Past = workflow.Claim(f.L)
	job.ID = cmp.Or(job.ID, "own_"+rand.Text())
	return job
}

func (b *Builder) delegate(c *call, job subagent.Job) (report subagent.Report) {
	acting := c.agent()
	b.wait(c, func(ctx context.Context) (err error) {
		report, err = subagent.Run(ctx, acting, job)
		return err
	})
	return report
}

func (b *Builder) ask(c *call) int {
	job := jobOf(c.options(2, reference.AskOptions.Keys()...))
	// A second step is for a model that calls a tool although it has none.
	job.Bare, job.MaxSteps = true, 2
	report := b.delegate(c, job)
	switch {
	case !report.OK:
		c.fail("%s", report.Error)
	case report.Value != nil:
		return c.pushJSON(report.Value)
	}
	return c.push(lua.LString(report.Text))
}

func (b *Builder) run(c *call) int {
	f := c.options(2, reference.RunOptions.Keys()...)
	job, acting := jobOf(f), c.agent()
	job.Instructions = strings.TrimSpace(prompt.Worker + "\n\n" + job.Instructions)
	job.MaxSteps, job.Worktree = int(f.amount("max_steps")), f.flag("worktree")
	job.Keep = func(tools.Spec) bool { return true }
	if f.has("cwd") {
		job.Dir = acting.Env().Abs(f.string("cwd"))
	}
	if f.has("mode") {
		var err error
		job.Mode, err = subagent.CheckMode(f.string("mode"))
		c.atKey("mode").check(err)
	}
	if f.has("tools") {
		globs := f.strings("tools")
		b.wait(c.atKey("tools"), func(ctx context.Context) (err error) {
			job.Keep, err = subagent.Keeping(ctx, acting, globs)
			return err
		})
	}
	if workflow.Replaying(c.L) {
		// The journal has the report; only the worktree that it names must be there again.
		if job.Worktree {
			b.wait(c, func(ctx context.Context) error { return subagent.Reopen(ctx, acting, job) })
		}
		return 0
	}
	return c.pushJSON(text.JSON(b.delegate(c, job)))
}
