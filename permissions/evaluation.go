package permissions

import (
	"fmt"
	"slices"
	"strings"

	"agentrc/internal/pathglob"
	"agentrc/permissions/shell"
)

// evaluation collects the findings about one query: its reasons for asking or denying.
type evaluation struct {
	*Policy
	Query
	findings []finding
	// allowed is the decision if there are none.
	allowed Decision
	configs configLinks
	// namesUnsafePath is set once a command names a secret, or a path outside the folders
	// in which the read-only sandbox hides secrets.
	namesUnsafePath bool
	// otherDir is the folder in which the command starts, unless that is the launch folder.
	otherDir    string
	confinement Confinement
	uncovered   string
	// guessing is set if the command is only a guess at what another runs.
	guessing bool
}

// finding is one ground for asking or denying.
type finding struct {
	// Decision's Remedy and Offers would remove this finding, whatever the others.
	Decision
	// A finding about a command is lifted once a rule allows word at least as specifically as liftedBy.
	// With the zero value it never is.
	word     *shell.Word
	liftedBy specificity
	// severe marks what the user most needs to read.
	severe bool
	kind   findingKind
}

// findingKind marks the findings that matter less, or more, where there is a sandbox.
type findingKind int

const (
	caughtByRule findingKind = iota + 1
	riskyOption
	outsidePath
	// undoable is harm that stays in the sandbox, where a held command's changes can be taken back.
	undoable
	// unchecked is a part of the line that cannot be checked.
	unchecked
)

func asking(reason string) finding { return finding{Decision: Decision{Verdict: Ask, Reason: reason}} }

func routine(reason string) finding {
	return finding{Decision: Decision{Verdict: Ask, Reason: reason, Routine: true}}
}

func warning(reason string) finding {
	return finding{Decision: Decision{Verdict: Ask, Reason: reason}, severe: true}
}

func (f finding) as(kind findingKind) finding {
	f.kind = kind
	return f
}

func denying(reason, source string) finding {
	return finding{Decision: Decision{Verdict: Deny, Reason: reason, Source: source}}
}

func (e *evaluation) add(f finding) { e.findings = append(e.findings, f) }

func (e *evaluation) unknownTool() {
	if !e.toolApproved() {
		reason := "the effects of " + e.Tool + " are unknown, and no rule approves it"
		e.askUnlessGranted(Grant{GrantTool, e.Tool}, reason, e.approvalOfTool())
	}
}

// program confines a configured program in every mode, since the model may have written the code that it runs.
func (e *evaluation) program() {
	program := e.Effects.Program
	switch {
	case !e.resolved().workspaceHoldsHome() && e.hasSandbox():
		e.confinement, e.allowed.Reason = ConfinedReadOnly, "`"+program+"` runs in a sandbox with no writes"
	case e.Mode.ReadOnly():
		e.add(denying(fmt.Sprintf("%s mode runs `%s` only in a sandbox, and there is none", e.Mode, program), ""))
	case e.Mode == ModeAuto && !e.hasSandbox():
		e.allowed.Reason = "auto mode allows programs, and there is no sandbox"
	case !e.toolApproved():
		reason := "`" + program + "` may run the project's code, and there is no sandbox"
		e.askUnlessGranted(Grant{GrantProgram, program}, reason, e.approvalOfTool())
	}
}

// toolApproved reports whether approve_tools names the tool, and gives that as the reason.
func (e *evaluation) toolApproved() bool {
	for _, rule := range e.tools {
		if rule.matcher.Match(e.Tool) {
			e.allowed.Reason, e.allowed.Source = fmt.Sprintf("matches approve_tools %q", rule.Pattern), rule.Source
			return true
		}
	}
	return false
}

func (e *evaluation) approvalOfTool() string {
	return fmt.Sprintf("approve_tools { %q }", pathglob.Quote(e.Tool))
}

func (e *evaluation) askUnlessGranted(grant Grant, reason, remedy string) {
	if slices.Contains(e.Grants, grant) {
		e.allowed.Reason = "you allowed " + grant.String()
		return
	}
	f := asking(reason)
	f.Routine = grant.Kind != GrantProgram && grant.Kind != GrantSearch
	f.Remedy, f.Offers = remedy, []Grant{grant}
	e.add(f)
}

// decision returns the strictest finding, the severe ones first. It keeps only the
// remedies and offers that would remove every finding.
func (e *evaluation) decision() Decision {
	if len(e.findings) == 0 {
		return e.allowed
	}
	first := e.findings[0]
	for _, f := range e.findings {
		saysMore := f.severe && !first.severe || first.Routine && !f.Routine
		if f.Verdict < first.Verdict || f.Verdict == first.Verdict && saysMore {
			first = f
		}
	}
	decision := Decision{Verdict: first.Verdict, Reason: first.Reason, Source: first.Source, Routine: first.Routine}
	if decision.Verdict == Deny {
		return decision
	}
	decision.Remedy = remedyFor(e.findings)
	decision.EditModeAllows = every(e.findings, func(f finding) bool { return f.EditModeAllows })
	for _, offer := range first.Offers {
		if every(e.findings, func(f finding) bool { return slices.Contains(f.Offers, offer) }) {
			decision.Offers = append(decision.Offers, offer)
		}
	}
	return decision
}

// maxRemedies is how many flags and rules a remedy may consist of.
const maxRemedies = 4

// remedyFor joins the findings' remedies, or is empty if one of them has none.
func remedyFor(findings []finding) string {
	var remedies []string
	for _, f := range findings {
		if !slices.Contains(remedies, f.Remedy) {
			remedies = append(remedies, f.Remedy)
		}
		if f.Remedy == "" || len(remedies) > maxRemedies {
			return ""
		}
	}
	return strings.Join(remedies, " and ")
}

func every(findings []finding, holds func(finding) bool) bool {
	return !slices.ContainsFunc(findings, func(f finding) bool { return !holds(f) })
}
