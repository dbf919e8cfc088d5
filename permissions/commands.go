package permissions

import (
	"cmp"
	"fmt"
	"slices"

	"agentrc/permissions/shell"
)

func (e *evaluation) addAbout(word *shell.Word, liftedBy specificity, f finding) {
	f.word, f.liftedBy = word.Typed(), liftedBy
	e.add(f)
}

func (e *evaluation) command() {
	others := e.findings
	e.findings = nil
	line, err := shell.Parse(e.Effects.Command, e.workingFolder(), e.dirs.Home)
	if err != nil {
		e.add(denying(err.Error(), ""))
		e.findings = slices.Concat(others, e.findings)
		return
	}
	e.catch(line, e.deny, Deny, "deny_commands")
	e.catch(line, e.ask, Ask, "ask_commands")
	for _, concern := range line.Concerns {
		if concern.Destructive {
			f := warning(destructive + concern.Text)
			if e.Mode == ModeAuto && e.staysInSandbox(concern.Reach) {
				f.kind = undoable
			}
			e.addAbout(concern.Word, exactly, f)
		}
	}
	e.arguments(line.Paths)
	if line.Unclear != "" {
		e.add(asking("what the command runs cannot be checked: " + line.Unclear).as(unchecked))
	}
	for _, concern := range line.Concerns {
		if !concern.Destructive {
			e.addAbout(concern.Word, spelledOut, asking(concern.Text+", which no wildcard approves").as(riskyOption))
		}
	}
	e.findings = slices.Concat(others, e.confine(line, e.findings))
}

// catch adds the surest match of any rule with any command of the line.
func (e *evaluation) catch(line *shell.Line, rules []compiled[*shell.Pattern], verdict Verdict, list string) {
	sawMaybe := false
	for _, c := range line.Commands {
		for _, rule := range rules {
			certainty := rule.matcher.Catches(c)
			switch {
			case certainty == shell.Yes:
				e.add(caught(verdict, rule.WithReason(fmt.Sprintf("matches %s %q", list, rule.Pattern)), rule.Source))
				return
			case certainty == shell.Maybe && !sawMaybe:
				sawMaybe = true
				reason := fmt.Sprintf("may match %s %q once its words are expanded", list, rule.Pattern)
				e.add(caught(Ask, rule.WithReason(reason), rule.Source))
			}
		}
	}
}

func caught(verdict Verdict, reason, source string) finding {
	return finding{kind: caughtByRule, Decision: Decision{Verdict: verdict, Reason: reason, Source: source}}
}

// applyApproval returns the findings that no rule or grant lifts, each with the grants and the rule that would.
func (e *evaluation) applyApproval(line *shell.Line, found []finding, terms approval) []finding {
	terms.otherDir = e.otherDir
	if !terms.exempting && e.staysInWorkspace(cmp.Or(e.otherDir, e.dirs.Dir), line.LeadingCd()) {
		terms.cd = line.Simple[0]
	}
	approved := terms.with(line, e.allow, e.Grants)
	open := approved.remaining(line, found)
	if len(open) == 0 {
		e.allowed.Reason, e.allowed.Source = approved.reason, approved.source
		return nil
	}
	exact := line.Text
	// The next call may end in other filters. But a yes to `cat .env | wc -l` is none to `cat .env`.
	if len(line.Stems) > 0 && len(found) == 0 {
		exact = line.Stems[0]
	}
	candidates := []Grant{approved.exactGrant(exact)}
	if sole := approved.soleCommand(line); sole != nil && sole.Prefix() != "" && len(line.Concerns) == 0 {
		candidates = append(candidates, Grant{GrantPrefix, sole.Prefix()})
	}
	offers := slices.DeleteFunc(candidates, func(grant Grant) bool {
		return len(approved.with(line, nil, []Grant{grant}).remaining(line, found)) > 0
	})
	remedy := e.commandRemedy(line, found, approved)
	for i := range open {
		open[i].Offers, open[i].Remedy = slices.Concat(offers, open[i].Offers), remedy
	}
	return open
}
