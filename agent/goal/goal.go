// Package goal keeps the agent working until a judge confirms that
// the user's condition is met.
package goal

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"
	"unicode/utf8"

	"agentrc/agent/config"
	"agentrc/agent/event"
	"agentrc/agent/hook"
	"agentrc/agent/session"
	"agentrc/tools"
)

const maxCondition = 4000

// Agent is what this package needs of an agent.
type Agent interface {
	Env() *tools.Env
	Recorder() *session.Recorder
	Hooks() *hook.Runner
	Live() *config.Live
}

// Verdict says whether a condition is met, and why.
type Verdict struct {
	Met    bool
	Reason string
}

// Judge weighs the work so far. model is the user's choice for that, or empty.
type Judge func(ctx context.Context, condition, model string) (Verdict, error)

// Hooks returns the hooks that pursue a goal. They come after any other check of the work.
func Hooks(a Agent, judge Judge) []hook.Hook {
	check := func(ctx context.Context, _ hook.Input) (hook.Result, error) { return evaluate(ctx, a, judge) }
	pauseIfStopped := func(context.Context, hook.Input) (hook.Result, error) { return pause(a) }
	return []hook.Hook{
		{
			Event: hook.BeforeStop, Source: "/goal", BuiltIn: true, Run: check,
			Timeout: time.Hour, Required: true, MaxRepeats: math.MaxInt,
		},
		{Event: hook.TurnEnd, Source: "/goal", BuiltIn: true, Run: pauseIfStopped},
		{Event: hook.SessionStart, Source: "/goal", BuiltIn: true, Run: pauseIfStopped}, // after a kill
	}
}

// Command carries out /goal. It returns text for the user, or gives send the message that starts the work.
func Command(ctx context.Context, a Agent, args string, send func(message string)) (string, error) {
	recorder := a.Recorder()
	goal := recorder.Conversation().Goal
	_, used := recorder.Meter().Usage()
	tokens := used.Prompt() + used.Output
	switch {
	case goal.Condition == "" && (args == "" || args == "pause" || args == "resume" || args == "clear"):
		return "There is no goal. Set one with /goal CONDITION.", nil
	case args == "":
		age, verdict := time.Since(goal.Since).Round(time.Second), cmp.Or(goal.Reason, "none yet")
		return fmt.Sprintf("Goal (%s): %s\nSet %v ago; %d turns and %d tokens since. Last verdict: %s",
			goal.State, goal.Condition, age, goal.Turns, tokens-goal.TokensBefore, verdict), nil
	case args == "clear":
		return "The goal is cleared.", recorder.Record(event.Goal{})
	case args == "pause":
		goal.State = event.GoalPaused
		return "The goal is paused.", recorder.Record(goal)
	case args == "resume":
		goal.State, goal.TurnsBefore = event.GoalActive, goal.Turns
	case utf8.RuneCountInString(args) > maxCondition:
		return "", fmt.Errorf("a goal may have %d characters", maxCondition)
	default:
		condition, err := a.Hooks().RunPromptHooks(ctx, args, hook.ByUser)
		if err != nil {
			return "", err
		}
		condition = a.Env().Launcher.Secrets.Mask(condition)
		goal = event.Goal{Condition: condition, State: event.GoalActive, Since: time.Now(), TokensBefore: tokens}
	}
	if err := recorder.Record(goal); err != nil {
		return "", err
	}
	send("Work until this is true, and show the evidence: " + goal.Condition)
	return "", nil
}

// evaluate asks the judge whether an active goal is met, and begins another turn if it is not.
func evaluate(ctx context.Context, a Agent, judge Judge) (hook.Result, error) {
	recorder := a.Recorder()
	goal := recorder.Conversation().Goal
	if goal.State != event.GoalActive {
		return hook.Result{}, nil
	}
	defer recorder.Progress("checking the goal")()
	options := a.Live().Options()
	verdict, err := judge(ctx, goal.Condition, options.EvaluatorModel)
	if err != nil {
		return hook.Result{}, err
	}
	reason := a.Env().Launcher.Secrets.Mask(cmp.Or(verdict.Reason, "no reason was given"))
	goal.Turns++
	goal.Reason = reason
	var result hook.Result
	switch {
	case verdict.Met:
		goal.State = event.GoalAchieved
		result.Notice = "The goal is met: " + reason
	case goal.Turns-goal.TurnsBefore >= options.GoalTurns:
		result.Deny = true
		result.Reason = fmt.Sprintf("the goal is not met after %d turns: %s", options.GoalTurns, reason)
	default:
		result.Notice = "The goal is not met yet: " + reason
		result.Prompt = result.Notice + "\nGo on until this is true: " + goal.Condition
		result.NewTurn = true
	}
	// The user may have paused or cleared it meanwhile.
	if recorder.Conversation().Goal.State != event.GoalActive {
		return hook.Result{}, nil
	}
	return result, recorder.Record(goal)
}

// pause suspends an active goal, so that the user's next message does not set it off again.
func pause(a Agent) (hook.Result, error) {
	goal := a.Recorder().Conversation().Goal
	if goal.State != event.GoalActive {
		return hook.Result{}, nil
	}
	goal.State = event.GoalPaused
	return hook.Result{Notice: "The goal is paused; /goal resume goes on."}, a.Recorder().Record(goal)
}
