package host_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/proc"
	"agentrc/lua/host"
	"agentrc/lua/vm"
)

// newState returns a state with the host functions, whose home is the folder home in its own.
func newState(t testing.TB) *vm.VM {
	t.Helper()
	dir := t.TempDir()
	environ := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(dir, "home"), "OPENAI_API_KEY=secret"}
	launcher := proc.NewLauncher(dir, environ)
	v := vm.New(vm.Options{Dir: dir, Environ: environ, Launcher: launcher})
	t.Cleanup(launcher.Close)
	t.Cleanup(v.Close)
	if err := v.Do(t.Context(), func(L *lua.LState) error { host.Install(v, L); return nil }); err != nil {
		t.Fatal(err)
	}
	return v
}

// evaluate returns the results of source, joined by "|".
func evaluate(ctx context.Context, v *vm.VM, source string) (string, error) {
	var texts []string
	err := v.Do(ctx, func(L *lua.LState) error {
		chunk, err := v.Load(L, "rc.lua", []byte(source))
		if err != nil {
			return err
		}
		results, err := v.Call(L, chunk)
		for _, result := range results {
			texts = append(texts, result.String())
		}
		return err
	})
	return strings.Join(texts, "|"), err
}

// expect runs each source in turn, and compares its results or its error.
func expect(t *testing.T, v *vm.VM, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		got, err := evaluate(t.Context(), v, c[0])
		if err != nil {
			got = err.Error()
		}
		if got != c[1] {
			t.Errorf("%s\n got %.300q\nwant %q", c[0], got, c[1])
		}
	}
}

func TestEnvAndCwd(t *testing.T) {
	v := newState(t)
	expect(t, v, [][2]string{
		{`return env.OPENAI_API_KEY, env.UNSET, json.encode(env)`, "secret|nil|{}"},
		{`env.LEVEL = 3; return env.LEVEL, os.getenv "LEVEL", sh "echo -n $LEVEL"`, "3|3|3"},
		{`env.LEVEL = {}`, "rc.lua:1: env: LEVEL must be a string, not a table"},
		{`return cwd()`, v.Cwd()},
	})
}

func TestSh(t *testing.T) {
	expect(t, newState(t), [][2]string{
		{`return sh "echo out; echo err >&2"`, "out\n"},
		{`return sh { "printf", "%s,", "a b", "$(echo x); *", 0.1 + 0.2, "" }`, "a b,$(echo x); *,0.3,,"},
		{`return sh "cat", sh("cat", { stdin = "a\0b" }), sh { "cat", stdin = "inline" }`, "|a\x00b|inline"},
		{`sh "mkdir home sub; touch home/h sub/s"; return sh("ls", { cwd = "sub" }), sh("ls", { cwd = "~" })`, "s\n|h\n"},
		{`return sh "echo -n $OPENAI_API_KEY", sh("echo -n $OPENAI_API_KEY", { env = { OPENAI_API_KEY = env.OPENAI_API_KEY } })`, "|secret"},
		{`return json.encode(sh.try "echo o; echo e >&2; exit 3")`, `{"code":3,"ok":false,"stderr":"e\n","stdout":"o\n"}`},
		{`return json.encode(sh.try { "true" })`, `{"code":0,"ok":true,"stderr":"","stdout":""}`},
		{`local r = sh.try { "no-such-program" }; return r.ok, r.code`, "false|127"},
		{`local r = sh.try("sleep 60", { timeout = 0.01 }); return r.ok, r.timed_out`, "false|true"},
		{`return #select(2, pcall(sh, "seq 100000 >&2; false")) < 5000`, "true"},

		{"\nreturn sh {\n 'sh', '-c', 'echo 5% >&2; exit 2' }", `rc.lua:2: sh: "sh -c echo 5% >&2; exit 2" exited with status 2: 5%`},
		{`sh "echo FAIL; false"`, `rc.lua:1: sh: "echo FAIL; false" exited with status 1: FAIL`},
		{`sh("sleep 60", { timeout = 0.01 })`, `rc.lua:1: sh: "sleep 60" timed out after 10ms`},
		{`sh { "no-such-program" }`, "rc.lua:1: sh: cannot run no-such-program: executable file not found in $PATH"},
		{`sh.try "cat /dev/zero"`, `rc.lua:1: sh.try: "cat /dev/zero" printed more than 64 MB; send its output to a file`},
		{`sh()`, "rc.lua:1: sh: the command must be a string or a list of strings, not nil"},
		{`sh {}`, "rc.lua:1: sh: the list names no program"},
		{`sh { "echo", nil, "x" }`, "rc.lua:1: sh: item 2 of the command must be a string, not nil"},
		{`return sh { "echo", "-n", "x", nil }`, "x"},
		{`sh { "echo", "a\0" }`, "rc.lua:1: sh: the command holds a NUL byte; pass such text as stdin"},
		{`sh("ls", "-l")`, "rc.lua:1: sh: the options must be a table, not a string"},
		{`sh.try("ls", { timout = 1 })`, `rc.lua:1: sh.try: unknown option "timout"; did you mean "timeout"?`},
		{`sh("ls", { timeout = "1" })`, "rc.lua:1: sh: timeout must be a number of seconds, not a string"},
		{`sh("ls", { timeout = 0 })`, "rc.lua:1: sh: timeout must be more than 0 seconds"},
		{`sh("ls", { env = { "A=1" } })`, `rc.lua:1: sh: env takes names and values, as in { NAME = "value" }`},
		{`sh("ls", { env = { A = true } })`, "rc.lua:1: sh: env.A must be a string, not a boolean"},
	})
}

func TestShReleasesTheLockAndHonoursTheContext(t *testing.T) {
	v := newState(t)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	var running sync.WaitGroup
	running.Go(func() {
		if got, err := evaluate(ctx, v, `return pcall(sh.try, "touch started; sleep 60")`); !errors.Is(err, context.Canceled) {
			t.Errorf("got %q, %v", got, err)
		}
	})
	if _, err := evaluate(ctx, v, `while not fs.exists "started" do end`); err != nil {
		t.Error(err)
	}
	cancel()
	running.Wait()
}

func TestFS(t *testing.T) {
	v := newState(t)
	expect(t, v, [][2]string{
		{`fs.write("new/deep/a.txt", "\239\187\191a\r\n\0\255"); return fs.read "new/deep/a.txt"`, "\ufeffa\r\n\x00\xff"},
		{`fs.write("~/note", 1); return fs.read "home/note", fs.read(cwd() .. "/home/note")`, "1|1"},
		{`return fs.exists "new", fs.exists "~/note", fs.exists "absent", fs.exists "home/note/x", fs.exists ""`, "true|true|false|false|false"},
		{`sh "echo old > real; chmod 750 real; ln -s real link"; fs.write("link", "new"); return fs.read "real", sh "ls -l real":sub(1, 10), sh "readlink link"`, "new|-rwxr-x---|real\n"},
		{`fs.read "absent"`, "rc.lua:1: fs.read: absent: no such file or directory"},
		{`fs.read "new"`, "rc.lua:1: fs.read: new: it is a folder; list it with fs.glob"},
		{`sh "mkfifo pipe"; fs.read "pipe"`, "rc.lua:1: fs.read: pipe: it is not a regular file; read it with io.open"},
		{`local f = io.open("huge", "w"); f:seek("set", 2^28); f:write "x"; fs.read "huge"`, "rc.lua:1: fs.read: huge: it is larger than 256 MB; read it with io.lines"},
		{`fs.read()`, "rc.lua:1: fs.read: the path must be a string, not nil"},
		{`fs.write("", "x")`, "rc.lua:1: fs.write: the path is empty"},
		{`fs.write("real")`, "rc.lua:1: fs.write: the content must be a string, not nil"},
		{`return fs.read "real"`, "new"},
	})
}

func TestGlob(t *testing.T) {
	v := newState(t)
	expect(t, v, [][2]string{
		{`for name in ("b.go a.go .hidden.go c.md src/x.go src/deep/y.go .git/z.go home/h.go"):gmatch "%S+" do fs.write(name, "") end
		  sh "ln -s . loop; ln -s src linked"
		  function glob(pattern) return table.concat(fs.glob(pattern), " ") end`, ""},
		{`return glob "*.go"`, ".hidden.go a.go b.go"},
		{`return glob "**/?.go"`, "a.go b.go home/h.go src/deep/y.go src/x.go"},
		{`return glob "{src/deep,home}/*.go", glob "[a-c].md"`, "home/h.go src/deep/y.go|c.md"},
		{`return glob "src/*", glob "src/*/", glob "src/", glob "src/x.go"`, "src/deep src/x.go|src/deep|src|src/x.go"},
		{`return glob "./a.*", glob "src/../a.*", glob "~/*", glob "linked/*.go", glob ".git/*"`, "./a.go|src/../a.go|~/h.go|linked/x.go|.git/z.go"},
		{`return glob(cwd() .. "/*.md")`, v.Cwd() + "/c.md"},
		{`return json.encode(fs.glob "absent/*"), glob "a.go/*"`, "[]|"},
		{`return select(2, pcall(fs.glob, "[a")):match "^rc.lua:1: fs.glob: glob"`, "rc.lua:1: fs.glob: glob"},
	})
}
