package skills

import (
	"slices"
	"strings"
	"testing"

	"agentrc/internal/testkit"
	"agentrc/permissions"
	"agentrc/tools/tooltest"
)

func TestExpand(t *testing.T) {
	r := newRig(t)
	dir := r.Abs(".agents/skills/a")
	for _, c := range []struct{ body, args, want string }{
		{"Fix $ARGUMENTS.", ` "a b" c `, `Fix "a b" c.`},
		{"Fix $ARGUMENTS.", "", "Fix ."},
		{"$1 $ARGUMENTS[0] $2", `"a b" c`, "c a b $2"},
		{"$from to $to, $HOME", "x y", "x to y, $HOME"},
		{"$0", "a b", "a\n\nARGUMENTS: a b"},
		{"Design $1 ($2)", "login -y", "Design login (-y)"},
		{"```sql\nWHERE id = $1 \\$2\n```", "a b", "```sql\nWHERE id = $1 \\$2\n```\n\nARGUMENTS: a b"},
		{"```\ndiff $0 $1\n```", "a b", "```\ndiff a b\n```"},
		{"No places", "a", "No places\n\nARGUMENTS: a"},
		{`$10 $1.50 $1k $ARGUMENTS_FILE \$1 \$HOME $0. $1,`, "a b", `$10 $1.50 $1k $ARGUMENTS_FILE $1 \$HOME a. b,`},
		{"$0|$1", "$1 ${SKILL_DIR}", "$1|${SKILL_DIR}"},
		{"${SKILL_DIR} ${CLAUDE_SKILL_DIR} {baseDir} ${CLAUDE_PROJECT_DIR}", "", strings.Repeat(dir+" ", 3) + r.Workspace},
		{"$baseDir ${from} ${0} ${ARGUMENTS}", "x", "$baseDir ${from} ${0} x"},
		{"Status: !`git status`", "", "Status: !`git status`"},
	} {
		r.skill(dir, "x\narguments: [from, to]", c.body)
		got, err := expand(r.Library, "a", c.args)
		if intro, body, _ := strings.Cut(got, "\n\n"); err != nil || body != c.want || !strings.Contains(intro, dir) {
			t.Errorf("%q with %q: got %q, %v; want %q", c.body, c.args, got, err, c.want)
		}
	}
	if got, _ := expand(r.Library, "manage-skills", "make one"); !strings.Contains(got, "`$ARGUMENTS` is") || !strings.HasSuffix(got, "ARGUMENTS: make one") {
		t.Errorf("got %q", got)
	}
}

func TestWhoMayStartASkill(t *testing.T) {
	r := newRig(t)
	r.skill(".agents/skills/deploy", "x\ndisable-model-invocation: \"True\"", "Ship $0")
	r.skill(".agents/skills/lore", "x\nuser_invocable: no", "Know $ARGUMENTS in ${SKILL_DIR}")
	tooltest.Want(t, r.Call("activate_skill", tooltest.Args{"name": "deploy"}), true, "typing /deploy")
	tooltest.Want(t, r.Call("activate_skill", tooltest.Args{"name": "lroe"}), true, `did you mean "lore"?`)
	if _, err := expand(r.Library, "lore", ""); err == nil {
		t.Error("/lore was expanded")
	}
	if _, err := expand(r.Library, "deploy", ""); err != nil {
		t.Error(err)
	}
	result := r.Call("activate_skill", tooltest.Args{"name": "/lore"})
	tooltest.Want(t, result, false, "Know $ARGUMENTS in "+r.Abs(".agents/skills/lore"))
	if len(result.Pins) != 1 || result.Pins["skill:lore"] != result.Text {
		t.Errorf("the pins are %q", result.Pins)
	}
}

func TestListPagesByQuery(t *testing.T) {
	r := newRig(t)
	r.many(20)
	r.skill(".agents/skills/zebra", "Counts STRIPES", "x")
	r.OutputLimit = 2000
	if got := r.Call("list_skills", nil).Text; len(got) > r.OutputLimit || !strings.HasSuffix(got, "more; narrow the query]") {
		t.Errorf("got %q", got)
	}
	if got := r.Call("list_skills", tooltest.Args{"query": "stripes"}).Text; got != "zebra (project): Counts STRIPES" {
		t.Errorf("got %q", got)
	}
	tooltest.Want(t, r.Call("list_skills", tooltest.Args{"query": "okapi"}), false, "None of the 25")
}

func TestReadStaysInTheSkillsFolder(t *testing.T) {
	for _, dir := range []string{".agents/skills/a", "~/.agents/skills/a"} {
		r := newRig(t)
		r.skill(dir, "x", "body")
		r.Put(dir+"/ref/more.md", "MORE")
		r.Put(dir+"/logo.png", "\x89PNG\x00")
		for _, name := range []string{dir + "/server.key", dir + "/../b/x.md", "beside.md"} {
			r.Put(name, "PRIVATE")
		}
		r.link(dir+"/out.md", "beside.md")
		r.link(dir+"/up", ".")
		r.link(dir+"/alias.md", dir+"/server.key")
		read := func(file string, failed bool, want string) {
			t.Helper()
			tooltest.Want(t, r.Call("read_skill", tooltest.Args{"name": "a", "file": file}), failed, want)
		}
		read("", false, "---\nbody\n\n[Other files of this skill: alias.md, logo.png, out.md, ref/more.md, up]")
		read("ref/more.md", false, "MORE")
		read(r.Abs(dir+"/ref/more.md"), false, "MORE")
		read("ref", false, ": ref/more.md]")
		read("more.md", true, "ref/more.md")
		read("logo.png", true, "not text")
		for file, why := range map[string]string{
			"../b/x.md": "not a path within", r.Abs("beside.md"): "not a path within", "server.key": "secret", "alias.md": "secret",
			"out.md": "outside the skill's folder", "up/beside.md": "outside the skill's folder", "up": "outside the skill's folder",
		} {
			read(file, true, why)
		}
		tooltest.Want(t, r.Call("read_skill", tooltest.Args{"name": "agent-lua", "file": "x"}), true, "only its SKILL.md")
	}
}

func TestOnlyWritingAsks(t *testing.T) {
	r := newRig(t)
	policy, err := permissions.NewPolicy(r.Dirs, permissions.Rules{})
	testkit.Must(t, err)
	for _, tool := range r.Bench.Tools {
		for _, scope := range []string{"user", "project"} {
			name := tool.Spec().Name
			action, err := r.Prepare(name, r.Fitting(name, tooltest.Args{"name": "a", "content": "Do it.", "scope": scope}))
			testkit.Must(t, err)
			mode, want := permissions.ModeRead, permissions.Allow
			if name == "write_skill" {
				mode, want = permissions.ModeAuto, permissions.Ask
				if diff, err := action.Preview(); !strings.Contains(diff, "+Do it.") {
					t.Errorf("the preview is %q, %v", diff, err)
				}
			}
			if got := policy.Decide(permissions.Query{Tool: name, Effects: action.Effects, Mode: mode}); got.Verdict != want {
				t.Errorf("%s: %+v", name, got)
			}
		}
	}
}

func TestWrite(t *testing.T) {
	r := newRig(t)
	write := func(failed bool, want string, pairs ...string) {
		t.Helper()
		args := tooltest.Args{"name": "a", "content": "New."}
		for pair := range slices.Chunk(pairs, 2) {
			args[pair[0]] = pair[1]
		}
		tooltest.Want(t, r.Call("write_skill", args), failed, want)
	}
	write(false, "Created ~/.agents/skills/a/SKILL.md")
	write(false, "Created .agents/skills/a/SKILL.md", "scope", "project", "content", "Ours.")
	write(false, "Created .agents/skills/a/ref/x.md", "file", "ref/x.md")
	write(false, ".agents/skills/a/SKILL.md is used instead", "scope", "user", "content", "Mine.")
	r.Put(".claude/skills/b/SKILL.md", "---\nbroken")
	write(true, "you have not read it", "name", "b")
	r.Seen.Exempt = true
	write(false, "Replaced the content of .claude/skills/b/SKILL.md", "name", "b")
	r.Seen.Exempt = false
	write(false, "Created ~/.agents/skills/agent-lua/SKILL.md", "name", "agent-lua")

	r.Call("read_skill", tooltest.Args{"name": "b"})
	r.Put(".claude/skills/b/SKILL.md", "By hand.")
	write(true, "changed since you last read it", "name", "b")
	write(true, "never ends", "content", "---\ndescription: x")
	write(true, "not a path within", "file", "../b.lua")
	write(true, `did you mean "project"?`, "scope", "projet")
	for _, name := range []string{"", "..", "../c", "c/d", ".c", "c d", "c.lua", strings.Repeat("c", maxName+1)} {
		write(true, "cannot name a skill", "name", name)
	}
	r.want([]string{"a: Ours.", "agent-lua: New.", "b: By hand."})
	r.restart(false)
	write(true, "does not load the project's skills", "scope", "project")
}

func expand(l *Library, name, args string) (string, error) {
	in, err := l.Invoke(name, args)
	if err != nil {
		return "", err
	}
	return in.Message(nil)
}
