package config

import (
	"slices"
	"strings"

	"agentrc/permissions"
	"agentrc/tools"
)

// TurnSettings hold from a skill's message to the end of its turn.
type TurnSettings struct {
	Model string
	TurnRules
}

// TurnRules are the settings that bear on calls, a subagent's too.
type TurnRules struct {
	// Tools, unless it is nil, has globs of the only tools that the model may call.
	Tools         []permissions.Rule
	AllowCommands []permissions.Rule
}

// Refusal says why the model may not call a tool in this turn, or returns false if it may.
func (r TurnRules) Refusal(tool string) (permissions.Decision, bool) {
	fixed := tool == tools.ExitPlanTool || tool == tools.SearchTool
	if r.Tools == nil || fixed || slices.ContainsFunc(r.Tools, naming(tool)) {
		return permissions.Decision{}, false
	}
	refusal := permissions.Decision{Reason: r.Limit()}
	if len(r.Tools) > 0 {
		refusal.Source = r.Tools[0].Source
	}
	return refusal, true
}

// Limit says which tools work, where Tools is set.
func (r TurnRules) Limit() string {
	if len(r.Tools) == 0 {
		return "no tool works in this turn"
	}
	var globs []string
	for _, rule := range r.Tools {
		globs = append(globs, rule.Pattern)
	}
	return "only these tools work in this turn: " + strings.Join(globs, ", ")
}

// Turn returns the rules of the present turn.
func (l *Live) Turn() TurnRules {
	main := l.Main()
	main.mu.Lock()
	defer main.mu.Unlock()
	return main.turn
}

// SetTurn sets them.
func (l *Live) SetTurn(rules TurnRules) {
	main := l.Main()
	main.mu.Lock()
	defer main.mu.Unlock()
	main.turn = rules
}
