// Package subagent hands work to agents that have a context of their own.
package subagent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"agentrc/agent"
	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/llm"
	"agentrc/internal/text"
	"agentrc/permissions"
	"agentrc/tools"
)

// ErrUnaskedEdit is why work counts as unfinished although the model has stopped.
var ErrUnaskedEdit = errors.New("an edit needed approval, and nobody could be asked")

// Job is work for one subagent.
type Job struct {
	agent.ChildParams
	Prompt string
	// Schema, if set, is a JSON Schema that the answer must fit.
	Schema json.RawMessage
	// Dir, if set, is the absolute folder to work in.
	Dir string
	// Worktree isolates the work in a copy of the repository.
	Worktree bool
}

// Report is how a job ended.
type Report struct {
	OK    bool            `json:"ok"`
	Stop  event.Stop      `json:"stop"`
	Text  string          `json:"text"`
	Value json.RawMessage `json:"value,omitempty"`
	Error string          `json:"error,omitempty"`
	Steps int             `json:"steps"`
	Usage llm.Usage       `json:"usage"`
	// Patch and Dir are set for a job in a worktree.
	Patch *string `json:"patch,omitempty"`
	Dir   string  `json:"dir,omitempty"`
}

// Run carries a job out. A job that fails gives a report; the error is for one
// that could not begin or was interrupted.
func Run(ctx context.Context, parent *agent.Agent, job Job) (Report, error) {
	var schema *Schema
	if job.Schema != nil {
		var err error
		schema, err = NewSchema(job.Schema)
		if err != nil {
			return Report{}, fmt.Errorf("schema is not a valid JSON Schema: %w", err)
		}
		job.Prompt += "\n\n" + schema.instruction()
	}
	tree, err := job.locate(ctx, parent)
	if err != nil {
		return Report{}, err
	}
	job.MaxSteps = cmp.Or(job.MaxSteps, parent.Live().Options().MaxSteps)
	child, err := parent.Child(job.ChildParams)
	if err != nil {
		return Report{}, err
	}
	defer child.Close()

	if err := job.begin(ctx, child); err != nil {
		return Report{}, err
	}
	unaskedBefore := child.Recorder().Conversation().UnaskedEdits
	output := schema.Output()
	output.Note = "" // its prompt has that already
	outcome, value := schema.Decode(child.Run(ctx, output))
	if ctx.Err() != nil {
		return Report{}, ctx.Err()
	}
	conversation := child.Recorder().Conversation()
	if outcome.Err == nil && conversation.UnaskedEdits.UnfinishedSince(unaskedBefore) {
		outcome.Stop, outcome.Err = event.Unmet, ErrUnaskedEdit
	}
	report := Report{
		OK:    outcome.Err == nil,
		Stop:  outcome.Stop,
		Text:  cmp.Or(outcome.Answer, outcome.LastText),
		Value: value,
		Steps: conversation.Replies,
		Usage: conversation.Usage,
	}
	if outcome.Err != nil {
		report.Error = outcome.Err.Error()
	}
	if tree != nil {
		patch, err := tree.Patch(ctx)
		report.Patch, report.Dir = &patch, tree.Dirs().Dir
		return report, err
	}
	return report, nil
}

// begin gives the child its prompt, unless it goes on from a log that has it.
func (j *Job) begin(ctx context.Context, child *agent.Agent) error {
	if !slices.ContainsFunc(j.Past, isPrompt) {
		child.Inbox().Send(agent.Message{Text: j.Prompt})
		return nil
	}
	if !slices.ContainsFunc(j.Past, isUnaskedEdit) {
		return nil
	}
	// The log's open calls must have their results before anything else is said.
	if err := child.Gate().AnswerOpenCalls(ctx); err != nil {
		return err
	}
	return child.Recorder().AddNote("The run has been restarted, perhaps with more rights. " +
		"Try again the edits that were refused for want of approval.")
}

func isPrompt(ev event.Event) bool {
	_, is := ev.Data.(event.Prompt)
	return is
}

func isUnaskedEdit(ev event.Event) bool {
	end, is := ev.Data.(event.CallEnd)
	return is && end.IsUnaskedEdit()
}

// ToolFilter returns the filter that keeps the tools whose names match one of the
// globs. A glob that matches none of the parent's is an error.
func ToolFilter(ctx context.Context, parent *agent.Agent, globs []string) (func(tools.Spec) bool, error) {
	kept, err := parent.Tools(ctx).Matching(globs)
	return func(spec tools.Spec) bool { return slices.Contains(kept, spec.Name) }, err
}

// CheckMode refuses a name that is no mode.
func CheckMode(name string) (permissions.Mode, error) {
	err := config.New().Set(config.Setting{Name: "mode", Value: text.JSON(name)})
	return permissions.Mode(name), errors.Unwrap(err)
}
