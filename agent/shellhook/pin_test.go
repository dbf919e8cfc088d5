package shellhook_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"agentrc/agent/shellhook"
	"agentrc/internal/testkit"
	"agentrc/tools/tooltest"
)

func TestScripts(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"h/a.sh", "h/b.sh", "h/guard", "my dir/[x].sh", "~/own.sh", "bash"} {
		r.putScript(name, "")
	}
	for _, name := range []string{"h/c.py", "h/d.js", "h/plain", "h/f.jq", "log.txt", "TODO", "package.json", ".env", "src/main.ts"} {
		r.Put(name, "")
	}
	testkit.Must(t, os.Symlink("../h", r.Abs("src/link")))
	for _, c := range []struct {
		hook any
		want string
	}{
		{`./h/a.sh`, "h/a.sh"},
		{`h/guard --log log.txt`, "h/guard"},
		{`"$CLAUDE_PROJECT_DIR"/h/a.sh && $CLAUDE_PROJECT_DIR/h/b.sh; "${CLAUDE_PROJECT_DIR}/h/a.sh"`, "h/a.sh h/b.sh"},
		{`"${CLAUDE_PROJECT_DIR:-.}/h/a.sh" | ${UNSET:-$PWD}/h/b.sh`, "h/a.sh h/b.sh"},
		{`"$(git rev-parse --show-toplevel)/h/a.sh"; $(pwd)/h/b.sh`, "h/a.sh h/b.sh"},
		{r.Abs("h/a.sh"), "h/a.sh"},
		{`"my dir/[x].sh"`, "my dir/[x].sh"},
		{`my\ dir/\[x\].sh`, "my dir/[x].sh"},
		{`src/link/../h/a.sh`, "h/a.sh"},
		{`~/../work/h/a.sh`, "h/a.sh"},
		{`uv run --env-file .env h/c.py --chat`, "h/c.py"},
		{`A=1 timeout 5 /usr/bin/env python3.12 -u h/plain log.txt`, "h/plain"},
		{`python3 -m h.c`, "h/c.py"},
		{`node --require=./h/d.js -e 1`, "h/d.js"},
		{`. h/plain`, "h/plain"},
		{`bash < h/a.sh; cat h/b.sh | sh`, "h/a.sh h/b.sh"},
		{`bash -lc '"$CLAUDE_PROJECT_DIR"/h/a.sh x'; eval "sh h/plain"`, "h/a.sh h/plain"},
		{`cd "$CLAUDE_PROJECT_DIR/h" && ./a.sh`, "h/a.sh"},
		{`export d="$CLAUDE_PROJECT_DIR/h"; s=$d/plain; [ -f "$s" ] && sh "$s"`, "h/plain"},
		{`for s in h/*.sh; do "$s"; done`, "h/a.sh h/b.sh"},
		{`flock log.txt h/guard; echo "$(jq -f h/f.jq)"`, "h/f.jq h/guard"},
		{object{"command": "node", "args": []string{"${CLAUDE_PROJECT_DIR}/h/d.js", "log.txt"}}, "h/d.js"},

		{`jq . >> log.txt; date | tee -a log.txt; cat TODO; echo >h/a.sh`, ""},
		{`[ -f src/main.ts ] && prettier --write src/*.ts package.json; du . TODO`, ""},
		{`bash ~/own.sh; /bin/sh -c true; ./h/missing.sh; ./h`, ""},
	} {
		scripts := parse(t, hooksFile("Stop", "", c.hook)).Scripts(r.Dirs, r.Dir)
		if got := strings.ReplaceAll(strings.Join(scripts, " "), r.Dir+"/", ""); got != c.want {
			t.Errorf("%v: got %q, want %q", c.hook, got, c.want)
		}
	}
	nested := parse(t, hooksFile("Stop", "", "./a.sh; ../src/main.ts")).Scripts(r.Dirs, r.Abs("h"))
	wantText(t, "for a subfolder", strings.Join(nested, " "), r.Abs("h/a.sh")+" "+r.Abs("src/main.ts"))
}

func TestOnlyTrustedBytesRun(t *testing.T) {
	const changed, added = "h/a.sh has changed since it was trusted", "h/new.sh did not exist when the hooks were trusted"
	const loop = `for s in h/*.sh; do "$s"; done`
	remove := func(r *rig) { testkit.Must(r.t, os.Remove(r.Abs("h/a.sh"))) }
	add := func(r *rig) { r.putScript("h/new.sh", "touch ran") }
	for name, c := range map[string]struct {
		command string
		change  func(*rig)
		want    string
	}{
		"saved again":       {"h/a.sh", func(r *rig) { r.putScript("h/a.sh", "touch ran #1") }, ""},
		"another's changed": {"h/a.sh >>log.txt", func(r *rig) { r.putScript("other.sh", "true"); r.Put("log.txt", "x") }, ""},
		"edited":            {"h/a.sh", func(r *rig) { r.putScript("h/a.sh", "touch ran #2") }, changed},
		"removed":           {"[ ! -f h/a.sh ] || h/a.sh", remove, changed},
		"removed from loop": {loop, remove, changed},
		"added":             {"sh h/new.sh; h/a.sh", add, added},
		"added to loop":     {loop, add, added},
		"now a pipe":        {"sh h/a.sh", func(r *rig) { remove(r); testkit.Must(r.t, syscall.Mkfifo(r.Abs("h/a.sh"), 0o600)) }, changed},
		"link to outside": {"h/new.sh", func(r *rig) {
			testkit.Must(r.t, os.Symlink(r.putScript("~/own.sh", "touch ran"), r.Abs("h/new.sh")))
		}, added},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.putScript("h/a.sh", "touch ran #1")
			r.options.Pinned = map[string][]byte{r.putScript("other.sh", ""): []byte(r.Get("other.sh"))}
			content := hooksFile("PreToolUse", "", c.command)
			for _, path := range parse(t, content).Scripts(r.Dirs, r.Dir) {
				r.options.Pinned[path] = []byte(r.Get(path))
			}
			c.change(r.start(content))
			result := r.call(bash("echo hi"))
			if c.want == "" {
				tooltest.Want(t, result, false, "hi")
			} else {
				tooltest.Want(t, result, true, c.want, "agent trust")
			}
			if r.ran() != (c.want == "") {
				t.Errorf("the script ran: %v", r.ran())
			}
		})
	}
}

func TestOwnFileIsNotPinned(t *testing.T) {
	r := newRig(t).start(hooksFile("PreToolUse", "", "./new.sh"))
	r.putScript("new.sh", "echo mine >&2; exit 2")
	wantText(t, "the verdict", r.judge(bash("echo")), "deny: mine")
}

func BenchmarkLoad(b *testing.B) {
	for _, count := range []int{10, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			r, hooks := newRig(b), make([]any, count)
			for i := range hooks {
				hooks[i] = `python3 "$CLAUDE_PROJECT_DIR"/` + filepath.Base(r.Put(fmt.Sprint(i, ".py"), "")) + " --check"
			}
			content := hooksFile("PreToolUse", "Edit|Write", hooks...)
			for b.Loop() {
				file := parse(b, content)
				file.Scripts(r.Dirs, r.Dir)
				file.Hooks(nil, shellhook.Options{})
			}
		})
	}
}
