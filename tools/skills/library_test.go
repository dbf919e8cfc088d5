package skills

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"agentrc/internal/testkit"
	"agentrc/tools/tooltest"
)

type rig struct {
	*tooltest.Bench
	*Library
	t testing.TB
}

func newRig(t testing.TB) *rig {
	r := &rig{Bench: tooltest.New(t), t: t}
	r.restart(true)
	return r
}

func (r *rig) restart(withProject bool) {
	r.Library = New(r.Dirs, withProject)
	r.Bench.Tools = r.Library.Tools()
}

func (r *rig) skill(dir, description, body string) {
	r.Put(dir+"/SKILL.md", "---\ndescription: "+description+"\n---\n"+body+"\n")
}

func (r *rig) link(name, to string) {
	testkit.Must(r.t, os.MkdirAll(filepath.Dir(r.Abs(name)), 0o755))
	testkit.Must(r.t, os.Symlink(r.Abs(to), r.Abs(name)))
}

// want checks the skills that are not bundled, as "name: description", and a part of each problem.
func (r *rig) want(skills []string, problems ...string) {
	r.t.Helper()
	listed, errs := r.List()
	var got []string
	for _, skill := range listed {
		if skill.Scope != Bundled {
			got = append(got, skill.Name+": "+skill.Description)
		}
	}
	all := fmt.Sprint(errors.Join(errs...))
	if !slices.Equal(got, skills) || len(errs) != len(problems) || slices.ContainsFunc(problems, func(part string) bool { return !strings.Contains(all, part) }) {
		r.t.Errorf("got %q with the problems\n%s\nwant %q with %q", got, all, skills, problems)
	}
}

func TestLaterScopesWin(t *testing.T) {
	r := newRig(t)
	r.Dir = r.Abs("sub")
	r.restart(true)
	for _, dir := range []string{"~/.claude", "~/.agents", "../.claude", "../.agents", ".claude", ".agents"} {
		r.skill(dir+"/skills/manage-skills", dir, "x")
		r.want([]string{"manage-skills: " + dir})
	}
	r.restart(false)
	r.want([]string{"manage-skills: ~/.agents"})
}

func TestChangesAreSeenWithoutARestart(t *testing.T) {
	r := newRig(t)
	r.want(nil)
	r.skill(".agents/skills/a", "one", "x")
	r.want([]string{"a: one"})
	r.skill(".agents/skills/a", "other", "x")
	var lists sync.WaitGroup
	for range 4 {
		lists.Go(func() { r.want([]string{"a: other"}) })
	}
	lists.Wait()
	testkit.Must(t, os.RemoveAll(r.Abs(".agents/skills/a")))
	r.want(nil)
}

func TestLayoutsAndEncodings(t *testing.T) {
	r := newRig(t)
	r.Put(".agents/skills/bom/SKILL.md", "\uFEFF---\r\ndescription: Use: often\r\n---\r\nbody\r\n")
	r.Put(".agents/skills/wide/SKILL.md", "\xff\xfeH\x00i\x00")
	r.Put(".agents/skills/lower/skill.md", "# Only a title\n```\ncode\n```")
	r.Put(".agents/skills/long/SKILL.md", "---\nnotes: "+strings.Repeat("é\n  ", headSize)+"\ndescription: late\n---\nx")
	r.Put(".agents/skills/titled/SKILL.md", "# Title\n"+strings.Repeat("\n", headSize)+"Prose.")
	r.skill(".agents/skills/two words", "spaced", "x")
	r.skill(".agents/skills/pack/skills/topic/deep", "nested", "x")
	r.skill(".agents/skills/a-pack/bom", "loses to the less deep", "x")
	r.skill(".agents/skills/bom/example", "part of another", "x")
	r.skill(".agents/skills/.old/a", "hidden", "x")
	r.Put(".agents/skills/a.lua", "return {}")
	r.link(".agents/skills/pack/loop", ".agents/skills")
	r.link(".claude/skills", ".agents/skills")
	r.want([]string{"bom: Use: often", "deep: nested", "long: late", "lower: Only a title", "titled: Title", "two-words: spaced", "wide: Hi"})
}

func TestABrokenSkillIsOnlyAProblem(t *testing.T) {
	r := newRig(t)
	r.skill("~/.agents/skills/open", "the user's", "x")
	r.Put(".agents/skills/open/SKILL.md", "---\ndescription: x\nbody")
	r.Put(".agents/skills/empty/SKILL.md", "")
	r.Put(".agents/skills/binary/SKILL.md", "\x00\x01")
	r.Put(".agents/skills/huge/SKILL.md", strings.Repeat("x", maxMain+1))
	r.Put(".agents/skills/folder/SKILL.md/x", "")
	r.skill(".agents/skills/flag", "x\ndisable-model-invocation: maybe", "x")
	r.Put(".agents/skills/pipe/x", "")
	testkit.Must(t, syscall.Mkfifo(r.Abs(".agents/skills/pipe/SKILL.md"), 0o600))
	r.link("~/.agents/skills/gone", "~/nowhere")
	r.want([]string{"open: the user's"},
		".agents/skills/open/SKILL.md: its front matter never ends", "empty/SKILL.md: it has no instructions", "binary/SKILL.md: it is not text",
		"huge/SKILL.md: it is over 256 KiB", "folder/SKILL.md: it is not a regular", "pipe/SKILL.md: it is not a regular",
		`must be true or false, not "maybe"`, "~/.agents/skills/gone: it is a link that leads nowhere")
	tooltest.Want(t, r.Call("activate_skill", tooltest.Args{"name": "flag"}), true, "true or false")
	tooltest.Want(t, r.Call("read_skill", tooltest.Args{"name": "flag"}), false, "maybe")
	tooltest.Want(t, r.Call("list_skills", nil), false, "Not loaded: .agents/skills/empty/SKILL.md", "open (user): the user's")
}

func TestLinks(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{".env", "~/notes/SKILL.md", "~/notes/inner/SKILL.md", "~/.ssh/config", "denied/SKILL.md"} {
		r.Put(name, "PRIVATE")
	}
	r.link(".agents/skills/secret/SKILL.md", ".env")
	r.link(".agents/skills/file/SKILL.md", "~/notes/SKILL.md")
	r.link(".agents/skills/folder", "~/notes")
	r.link(".agents/skills/denied", "denied")
	r.link(".claude", "~/elsewhere")
	r.link("~/elsewhere/skills", "~/notes")
	r.link("~/.agents/skills/key/SKILL.md", "~/.ssh/config")
	secret := r.Hidden
	r.Hidden = func(path string) bool { return secret(path) || strings.HasPrefix(path, r.Abs("denied")) }

	r.skill("docs/inside", "in the workspace", "x")
	r.link(".agents/skills/inside", "docs/inside")
	r.skill("~/dotfiles/whole", "a linked folder", "x")
	r.link("~/.agents/skills/whole", "~/dotfiles/whole")
	r.skill("~/dotfiles/each", "linked files", "x")
	r.Put("~/dotfiles/each/more.md", "MORE")
	r.link("~/.agents/skills/each/SKILL.md", "~/dotfiles/each/SKILL.md")
	r.link("~/.agents/skills/each/more.md", "~/dotfiles/each/more.md")

	r.want([]string{"each: linked files", "inside: in the workspace", "whole: a linked folder"},
		"secret/SKILL.md: it leads to a secret", "file/SKILL.md: it leads outside", "skills/folder: it leads outside",
		"skills/denied: it leads to a secret or into a denied", ".claude/skills: it leads outside", "key/SKILL.md: it leads to a secret")
	tooltest.Want(t, r.Call("read_skill", tooltest.Args{"name": "each", "file": "more.md"}), false, "MORE")
	for _, name := range []string{"secret", "file", "folder", "denied", "inner", "key"} {
		for _, call := range [][2]string{{"activate_skill"}, {"read_skill"}, {"read_skill", "."}, {"read_skill", "missing"}} {
			if result := r.Call(call[0], tooltest.Args{"name": name, "file": call[1]}); !result.Failed && call[1] != "." || strings.Contains(result.Text, "PRIVATE") {
				t.Errorf("%s of %s gave %+v", call, name, result)
			}
		}
		if text, err := expand(r.Library, name, ""); err == nil {
			t.Errorf("/%s gave %q", name, text)
		}
	}
}

func TestTheUsersOwnAreNeverAProjects(t *testing.T) {
	r := newRig(t)
	r.skill("~/elsewhere/a", "mine", "x")
	r.link(".agents/skills/a", "~/elsewhere/a")
	r.link("~/.agents", ".agents")
	r.want([]string{"a: mine"})
}

func (r *rig) many(count int) {
	for i := range count {
		r.skill(fmt.Sprintf("~/.agents/skills/skill-%03d", i), strings.Repeat("Does süch things. ", 15), strings.Repeat("A line of instructions.\n", 400))
	}
}

func TestIndex(t *testing.T) {
	r := newRig(t)
	if index := r.Index(2000); len(index) >= 150 || strings.Count(index, "\n") != 2 || strings.Contains(index, "…") {
		t.Errorf("the bundled skills take %d bytes: %q", len(index), index)
	}
	r.many(30)
	r.skill(".agents/skills/zebra", "the project's", "x")
	r.skill(".agents/skills/deploy", "x\ndisable-model-invocation: true", "x")
	for budget, want := range map[int]string{20_000: "things.\nskill-001", 3000: "…\nskill-029: Does", 600: "skill-029 (list_skills", 150: "more (list_skills"} {
		index := r.Index(budget)
		if len(index) > budget || !strings.Contains(index, want) || !strings.Contains(index, "zebra") || strings.Contains(index, "deploy") {
			t.Errorf("within %d, want %q; got %d bytes: %q", budget, want, len(index), index)
		}
	}
}

func BenchmarkIndexOf200(b *testing.B) {
	r := newRig(b)
	r.many(200)
	for _, name := range []string{"first", "again"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if name == "first" {
					r.restart(true)
				}
				r.Index(4000)
			}
		})
	}
}

func BenchmarkIndexOfNone(b *testing.B) {
	r := newRig(b)
	b.ReportAllocs()
	for b.Loop() {
		New(r.Dirs, true).Index(4000)
	}
}
