package permissions

import (
	"os"
	"strings"
	"testing"
)

// reasons maps the table's words to what the reason must say.
var reasons = map[string]string{
	"rule": "matches allow_commands", "norule": "no rule ", "shape": "only simple commands", "unclear": "cannot be checked",
	"denyrule": "matches deny_commands", "askrule": "matches ask_commands", "maybe": "may match",
	"destructive": "destructive: ", "option": "no wildcard approves", "dashfile": "taken for an option",
	"secret": "may hold secrets", "outside": "outside the workspace", "denydir": "deny_dir",
	"protect": " protect ", "git": "belongs to git", "config": "own configuration",
}

// setting is a mode, with or without a working sandbox.
type setting struct {
	mode    Mode
	sandbox bool
}

func (s setting) apply(q Query) Query {
	q.Mode, q.Sandbox = s.mode, func() bool { return s.sandbox }
	return q
}

// cells maps the table's words to decisions.
var cells = map[string]Decision{
	"allow": {Verdict: Allow}, "boxed": {Verdict: Allow, Confinement: Confined}, "reads": {Verdict: Allow, Confinement: ConfinedReadOnly},
	"ask": {Verdict: Ask}, "deny": {Verdict: Deny},
}

// row is one command of testdata/commands.txt.
type row struct {
	rules, command, reason string
	want                   map[setting]Decision
	lookalike              bool
}

func readTable(t testing.TB) []row {
	text, err := os.ReadFile("testdata/commands.txt")
	if err != nil {
		t.Fatal(err)
	}
	var rows []row
	var columns []string
	var rules string
	var lookalikes bool
	for line := range strings.SplitSeq(string(text), "\n") {
		switch keyword, rest, _ := strings.Cut(line, " "); keyword {
		case "":
		case "#", "lookalikes":
			lookalikes = keyword == "lookalikes"
		case "columns":
			columns = strings.Fields(rest)
		case "rules":
			rules = rest
		default:
			head, command, _ := strings.Cut(line, " | ")
			words := strings.Fields(head)
			if len(words) != len(columns)+1 || reasons[words[len(columns)]] == "" {
				t.Fatalf("bad row %q", line)
			}
			r := row{rules, strings.NewReplacer("⏎", "\n", "␍", "\r").Replace(command), reasons[words[len(columns)]], map[setting]Decision{}, lookalikes && words[0] == "allow"}
			for i, column := range columns {
				modes, sandbox := strings.CutPrefix(column, "+")
				want, known := cells[words[i]]
				if !known {
					t.Fatalf("bad row %q", line)
				}
				for mode := range strings.SplitSeq(modes, ",") {
					r.want[setting{Mode(mode), sandbox}] = want
				}
			}
			rows = append(rows, r)
		}
	}
	return rows
}

func settings() (all []setting) {
	for _, mode := range Modes() {
		all = append(all, setting{mode, false}, setting{mode, true})
	}
	return all
}

func TestAThirdOfTheTableIsHarmlessLookalikes(t *testing.T) {
	rows, harmless := readTable(t), 0
	for _, r := range rows {
		if r.lookalike {
			harmless++
		}
	}
	if len(rows) < 300 || 3*harmless < len(rows) {
		t.Errorf("%d of %d rows are harmless look-alikes; want a third of at least 300", harmless, len(rows))
	}
}

func TestCommandTable(t *testing.T) {
	w := newFixture(t)
	for _, r := range readTable(t) {
		policy := w.policy(r.rules)
		for _, s := range settings() {
			want, reason := r.want[s], ""
			if s.mode == ModeAsk && !s.sandbox {
				reason = r.reason
			}
			got := w.expect(policy, s.apply(run(r.command)), want.Verdict, reason)
			if got.Verdict == Allow && got.Confinement != want.Confinement || got.Verdict == Ask && s == (setting{ModeAuto, true}) && got.Confinement == Unconfined {
				t.Errorf("%+v, %q: confinement %d", s, r.command, got.Confinement)
			}
		}
	}
}
