package permissions

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"agentrc/permissions/shell"
)

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

// wrappers each hold a line at LINE, or quoted at QUOTED.
var wrappers = []string{
	"ls && {\nLINE\n}", "ls; LINE", "LINE\nls", "ls || LINE", "(\nLINE\n)", "ls | (\nLINE\n)", "echo \"$(\nLINE\n)\"",
	"if ls; then\nLINE\nfi", "sh -c QUOTED", "env A=1 bash -ec QUOTED", "eval QUOTED", "sudo -u a timeout 5 sh -c QUOTED",
	"xargs sh -c QUOTED", `find . -exec sh -c QUOTED \;`, "bash <<< QUOTED",
}

func wrap(r *rand.Rand, line string) string {
	return strings.NewReplacer("LINE", line, "QUOTED", shell.Quote(line)).Replace(pick(r, wrappers))
}

func TestWrappingNeverLoosens(t *testing.T) {
	w := newFixture(t)
	rows := slices.DeleteFunc(readTable(t), func(r row) bool {
		// A line with a syntax error spoils whatever is wrapped around it.
		return r.want[setting{mode: ModeAsk}].Verdict == Allow || !strings.HasPrefix(r.rules, "chain=*") || strings.HasSuffix(r.command, "(")
	})
	for seed := range uint64(1000) {
		r := rand.New(rand.NewPCG(seed, 0))
		row := pick(r, rows)
		line := row.command
		for range 1 + r.IntN(4) {
			line = wrap(r, line)
		}
		for _, s := range []setting{{mode: ModeAsk}, pick(r, settings())} {
			if d := w.policy(row.rules).Decide(s.apply(run(line))); d.Verdict > row.want[s].Verdict {
				t.Fatalf("seed %d, %+v: %q is loosened to %s (%s) as %q", seed, s, row.command, d.Verdict, d.Reason, line)
			}
		}
	}
}

// randomQuery is a command of the table or a use of a file, under rules of the table.
func randomQuery(r *rand.Rand, w workspaceFixture, rows []row) (q Query, rules string) {
	paths := []string{"README.md", ".env", "~/notes.txt", "~/other/a.txt", "otherlink", "private/a.txt", "/etc/hosts", "dist/a"}
	row := pick(r, rows)
	switch q = run(row.command); r.IntN(10) {
	case 0:
		q = w.read(pick(r, paths))
		q.Effects.Reads = append(q.Effects.Reads, w.abs(pick(r, paths)))
	case 1:
		q = w.write(pick(r, Modes()), pick(r, paths))
	case 2:
		q.Effects.UnknownEffects, q.Effects.Reads = r.IntN(2) == 0, []string{w.abs(pick(r, paths))}
	case 3:
		q = run(row.command + pick(r, []string{" && ", " | ", "; "}) + pick(r, rows).command)
	}
	if r.IntN(3) == 0 && q.Effects.Command != "" {
		q = pick(r, settings()).apply(q)
		q.Effects.Unsandboxed = r.IntN(3) == 0
	}
	return q, pick(r, []string{"", row.rules, pick(r, rows).rules})
}

func TestRestrictingRulesNeverLoosen(t *testing.T) {
	w, rows := newFixture(t), readTable(t)
	more := []string{"deny=*", "deny=git *", "deny=rm -rf *", "deny=* .env", "deny=cat *.md", "ask=ls *", "ask=* -c *", "denydir=src", "protect=**/a*"}
	for seed := range uint64(1000) {
		r := rand.New(rand.NewPCG(seed, 1))
		q, rules := randomQuery(r, w, rows)
		q.Grants = w.policy(rules).Decide(q).Offers
		added := pick(r, more)
		if before, after := w.policy(rules).Decide(q), w.policy(rules+";; "+added).Decide(q); after.Verdict > before.Verdict {
			t.Fatalf("seed %d: %s loosens %+v from %+v to %+v", seed, added, q, before, after)
		}
	}
}

// follow applies a remedy as a user would.
func follow(w workspaceFixture, remedy string, q *Query, rules *Rules) {
	for _, match := range regexp.MustCompile(`("(?:[^"\\]|\\.)*")|--allow-dir '?([^' ]+)|--mode edit`).FindAllStringSubmatch(remedy, -1) {
		pattern, _ := strconv.Unquote(match[1])
		switch {
		case match[2] != "":
			rules.AllowDirs = append(rules.AllowDirs, Rule{Pattern: match[2]})
		case match[1] == "":
			q.Mode = ModeEdit
		case pattern == q.Tool:
			rules.ApproveTools = append(rules.ApproveTools, Rule{Pattern: pattern})
		default:
			w.must(CheckCommandPattern(pattern))
			rules.AllowCommands = append(rules.AllowCommands, Rule{
				Pattern: pattern, Chains: strings.Contains(remedy, "chains = true"), Unsandboxed: strings.Contains(remedy, "sandbox = false"),
			})
		}
	}
}

func TestEveryWayOutLeadsToAllow(t *testing.T) {
	w, rows := newFixture(t), readTable(t)
	offers, remedies := 0, 0
	for seed := range uint64(2000) {
		q, text := randomQuery(rand.New(rand.NewPCG(seed, 2)), w, rows)
		policy := w.policy(text)
		d := policy.Decide(q)
		for _, offer := range d.Offers {
			offers++
			granted := q
			granted.Grants = []Grant{offer}
			if after := policy.Decide(granted); after.Verdict != Allow {
				t.Fatalf("seed %d: %+v with %v: %+v", seed, q, offer, after)
			}
		}
		if d.Remedy == "" {
			continue
		}
		remedies++
		rules := w.rules(text)
		follow(w, d.Remedy, &q, &rules)
		policy, err := NewPolicy(w.Dirs, rules)
		w.must(err)
		if after := policy.Decide(q); after.Verdict != Allow {
			t.Fatalf("seed %d: %+v with %s: %+v", seed, q, d.Remedy, after)
		}
	}
	if offers < 500 || remedies < 500 {
		t.Errorf("only %d offers and %d remedies were tried", offers, remedies)
	}
}

func FuzzDecide(f *testing.F) {
	w := newFixture(f)
	for _, r := range readTable(f) {
		f.Add(r.command)
	}
	policy := w.policy("chain=*;; deny=git push *;; ask=rm -rf *")
	f.Fuzz(func(t *testing.T, line string) {
		d := policy.Decide(run(line))
		if d.Reason == "" {
			t.Error("no reason")
		}
		for _, offer := range d.Offers {
			if policy.Decide(run(line, offer)).Verdict != Allow {
				t.Errorf("the offer %v does not allow it", offer)
			}
		}
		// A line that is allowed is complete, so what follows it is a command of its own.
		if d.Verdict == Allow && !strings.HasSuffix(line, `\`) && policy.Decide(run(line+"\n\ngit push")).Verdict != Deny {
			t.Error("it hides a denied command after it")
		}
		if pattern, err := (&shell.Compiler{Home: w.Home}).Compile(line); err == nil {
			if parsed, err := shell.Parse(line, w.Dir, w.Home); err == nil {
				for _, c := range parsed.Commands {
					if _, allows := pattern.Allows(c); allows && pattern.Catches(c) != shell.Yes {
						t.Errorf("as a pattern it allows %s, but does not deny it", c)
					}
				}
			}
		}
	})
}
