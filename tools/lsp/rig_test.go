package lsp

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"agentrc/internal/testkit"
	"agentrc/tools"
	"agentrc/tools/lsp/lsptest"
	"agentrc/tools/tooltest"
)

const bom = "\xef\xbb\xbf"

type args = tooltest.Args

func TestMain(m *testing.M) {
	if os.Getenv("LSP_TEST_SERVER") != "" {
		lsptest.Main()
		return
	}
	os.Exit(m.Run())
}

type rig struct {
	*tooltest.Bench
	t   testing.TB
	set *Set
}

// newRig hides the files that have secret in their names.
func newRig(t testing.TB, mode string, changes ...func(*Server)) *rig {
	program, err := os.Executable()
	testkit.Must(t, err)
	server := Server{
		Name: "toy", Command: program, Args: []string{mode}, Extensions: []string{"toy"}, Source: "rc.lua:1",
		Env:           map[string]string{"LSP_TEST_SERVER": "1", "GORACE": "atexit_sleep_ms=0"},
		waitsForIndex: mode == "pull", pullsAll: mode == "pull",
	}
	for _, change := range changes {
		change(&server)
	}
	set := NewSet([]Server{server})
	r := &rig{tooltest.New(t, set.Tools()...), t, set}
	r.ExecCtx.Hidden = func(path string) bool { return strings.Contains(strings.TrimPrefix(path, r.Workspace), "secret") }
	t.Cleanup(set.Close)
	return r
}

// call goes on as the gate would.
func (r *rig) call(name string, given args) tools.Result {
	r.t.Helper()
	result := r.Call(name, given)
	if result.Next == nil {
		return result
	}
	result, err := result.Next.Run(r.t.Context(), r.ExecCtx)
	if err != nil {
		return tools.Failure(err.Error())
	}
	return result
}

func (r *rig) gives(name string, given args, want string) {
	r.t.Helper()
	if got := r.call(name, given); got.Failed || got.Text != want {
		r.t.Errorf("%s %v: got failed=%v %q, want %q", name, given, got.Failed, got.Text, want)
	}
}

func (r *rig) fails(name string, given args, parts ...string) {
	r.t.Helper()
	tooltest.Want(r.t, r.call(name, given), true, parts...)
}

func (r *rig) holds(name, want string) {
	r.t.Helper()
	if got := r.Get(name); got != want {
		r.t.Errorf("%s holds %q, want %q", name, got, want)
	}
}

// hurry shortens the time-out of a server that has started, until undo is called.
func (r *rig) hurry(timeout time.Duration) (undo func()) {
	r.pid()
	r.set.servers[0].Timeout, r.set.slots[0].client.Timeout = timeout, timeout
	return func() { r.set.servers[0].Timeout = 0 }
}

// at names a symbol on the first line of a.toy.
func at(symbol string, more ...any) args {
	given := args{"path": "a.toy", "line": 1, "symbol": symbol}
	for i := 0; i < len(more); i += 2 {
		given[more[i].(string)] = more[i+1]
	}
	return given
}

// pid needs the word who in a.toy.
func (r *rig) pid() int {
	r.t.Helper()
	answer := r.call("lsp_hover", at("who")).Text
	found := regexp.MustCompile(`by process (\d+)`).FindStringSubmatch(answer)
	if found == nil {
		r.t.Fatal(answer)
	}
	pid, _ := strconv.Atoi(found[1])
	return pid
}
