package permissions

import (
	"fmt"
	"slices"

	"agentrc/permissions/shell"
)

func (j *judge) addAbout(word *shell.Word, liftedBy consent, f finding) {
	f.word, f.liftedBy = word.Typed(), liftedBy
	j.add(f)
}

func (j *judge) command() {
	others := j.findings
	j.findings = nil
	line, err := shell.Parse(j.Effects.Command, j.workingFolder(), j.dirs.Home)
	if err != nil {
		j.add(denying(err.Error(), ""))
		j.findings = slices.Concat(others, j.findings)
		return
	}
	j.catch(line, j.deny, Deny, "deny_commands")
	j.catch(line, j.ask, Ask, "ask_commands")
	for _, concern := range line.Concerns {
		if concern.Destructive {
			j.addAbout(concern.Word, exactly, warning(destructive+concern.Text))
		}
	}
	j.arguments(line.Paths)
	if line.Unclear != "" {
		j.add(asking("what the command runs cannot be checked: " + line.Unclear))
	}
	for _, concern := range line.Concerns {
		if !concern.Destructive {
			f := asking(concern.Text + ", which no wildcard approves")
			f.kind = riskyOption
			j.addAbout(concern.Word, spelledOut, f)
		}
	}
	j.findings = slices.Concat(others, j.confine(line, j.findings))
}

// catch adds the surest match of any rule with any command of the line.
func (j *judge) catch(line *shell.Line, rules []compiled[*shell.Pattern], verdict Verdict, list string) {
	sawMaybe := false
	for _, c := range line.Commands {
		for _, rule := range rules {
			certainty := rule.matcher.Catches(c)
			switch {
			case certainty == shell.Yes:
				j.add(caught(verdict, fmt.Sprintf("matches %s %q", list, rule.Pattern), rule.Source))
				return
			case certainty == shell.Maybe && !sawMaybe:
				sawMaybe = true
				reason := fmt.Sprintf("may match %s %q once its words are expanded", list, rule.Pattern)
				j.add(caught(Ask, reason, rule.Source))
			}
		}
	}
}

func caught(verdict Verdict, reason, source string) finding {
	return finding{kind: caughtByRule, Decision: Decision{Verdict: verdict, Reason: reason, Source: source}}
}

// settle returns the findings that no rule or grant lifts, each with the grants and the rule that would.
func (j *judge) settle(line *shell.Line, found []finding, terms approval) []finding {
	terms.elsewhere = j.elsewhere
	approved := terms.with(line, j.allow, j.Grants)
	open := approved.leaves(line, found)
	if len(open) == 0 {
		j.allowed.Reason, j.allowed.Source = approved.reason, approved.source
		return nil
	}
	candidates := []Grant{approved.exactGrant(line)}
	if len(line.Simple) == 1 && line.Simple[0].Prefix() != "" && len(line.Concerns) == 0 {
		candidates = append(candidates, Grant{GrantPrefix, line.Simple[0].Prefix()})
	}
	offers := slices.DeleteFunc(candidates, func(grant Grant) bool {
		return len(approved.with(line, nil, []Grant{grant}).leaves(line, found)) > 0
	})
	remedy := j.commandRemedy(line, found, approved)
	for i := range open {
		open[i].Offers, open[i].Remedy = slices.Concat(offers, open[i].Offers), remedy
	}
	return open
}
