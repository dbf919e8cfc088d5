package permissions

import (
	"fmt"
	"slices"
	"strings"

	"agentrc/internal/pathglob"
	"agentrc/permissions/shell"
)

// judge collects the findings about one query: its reasons for asking or denying.
type judge struct {
	*Policy
	Query
	findings []finding
	// allowed is the decision if there are none.
	allowed Decision
	configs configLinks
	// strays is set once a command names a secret, or a path outside the folders in which the read-
	// only sandbox hides secrets.
	strays bool
	// elsewhere is the folder in which the command starts, unless that is the launch folder.
	elsewhere   string
	confinement Confinement
}

// finding is one ground for asking or denying.
type finding struct {
	// Decision's Remedy and Offers would remove this finding, whatever the others.
	Decision
	// A finding about a command is lifted once a rule allows word at least as specifically as liftedBy.
	// With the zero value it never is.
	word     *shell.Word
	liftedBy consent
	// grave marks what the user most needs to read.
	grave bool
	kind  findingKind
}

// findingKind marks the findings that matter less, or more, where there is a sandbox.
type findingKind int

const (
	caughtByRule findingKind = iota + 1
	riskyOption
	outsidePath
)

func asking(reason string) finding { return finding{Decision: Decision{Verdict: Ask, Reason: reason}} }

func warning(reason string) finding {
	return finding{Decision: Decision{Verdict: Ask, Reason: reason}, grave: true}
}

func denying(reason, source string) finding {
	return finding{Decision: Decision{Verdict: Deny, Reason: reason, Source: source}}
}

func (j *judge) add(f finding) { j.findings = append(j.findings, f) }

func (j *judge) opaqueTool() {
	if !j.toolApproved() {
		reason := "the effects of " + j.Tool + " are unknown, and no rule approves it"
		j.askUnlessGranted(Grant{GrantTool, j.Tool}, reason, j.approvalOfTool())
	}
}

// program confines a configured program in every mode, since the model may have written the code that it runs.
func (j *judge) program() {
	program := j.Effects.Program
	switch {
	case !j.geography().workspaceHoldsHome() && j.hasSandbox():
		j.confinement, j.allowed.Reason = ConfinedReadOnly, "`"+program+"` runs in a sandbox with no writes"
	case j.Mode.ReadOnly():
		j.add(denying(fmt.Sprintf("%s mode runs `%s` only in a sandbox, and there is none", j.Mode, program), ""))
	case j.Mode == ModeAuto && !j.hasSandbox():
		j.allowed.Reason = "auto mode allows programs, and there is no sandbox"
	case !j.toolApproved():
		reason := "`" + program + "` may run the project's code, and there is no sandbox"
		j.askUnlessGranted(Grant{GrantProgram, program}, reason, j.approvalOfTool())
	}
}

// toolApproved reports whether approve_tools names the tool, and gives that as the reason.
func (j *judge) toolApproved() bool {
	for _, rule := range j.tools {
		if rule.matcher.Match(j.Tool) {
			j.allowed.Reason, j.allowed.Source = fmt.Sprintf("matches approve_tools %q", rule.Pattern), rule.Source
			return true
		}
	}
	return false
}

func (j *judge) approvalOfTool() string {
	return fmt.Sprintf("approve_tools { %q }", pathglob.Quote(j.Tool))
}

func (j *judge) askUnlessGranted(grant Grant, reason, remedy string) {
	if slices.Contains(j.Grants, grant) {
		j.allowed.Reason = "you allowed " + grant.String()
		return
	}
	f := asking(reason)
	f.Remedy, f.Offers = remedy, []Grant{grant}
	j.add(f)
}

// conclude returns the strictest finding, the severe ones first. It keeps only the
// remedies and offers that would remove every finding.
func (j *judge) conclude() Decision {
	if len(j.findings) == 0 {
		return j.allowed
	}
	first := j.findings[0]
	for _, f := range j.findings {
		if f.Verdict < first.Verdict || f.Verdict == first.Verdict && f.grave && !first.grave {
			first = f
		}
	}
	decision := Decision{Verdict: first.Verdict, Reason: first.Reason, Source: first.Source}
	if decision.Verdict == Deny {
		return decision
	}
	decision.Remedy = remedyFor(j.findings)
	decision.EditModeAllows = every(j.findings, func(f finding) bool { return f.EditModeAllows })
	for _, offer := range first.Offers {
		if every(j.findings, func(f finding) bool { return slices.Contains(f.Offers, offer) }) {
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
