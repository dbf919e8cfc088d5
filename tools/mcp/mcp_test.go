package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"agentrc/internal/fingerprint"
	"agentrc/internal/proc"
	"agentrc/internal/testkit"
	"agentrc/tools"
	"agentrc/tools/tooltest"
)

type args = tooltest.Args

var must, want = testkit.Must, tooltest.Want

func server(manner string) Server {
	self, _ := os.Executable()
	return Server{Name: "s", Command: self, Env: map[string]string{"MCP_TEST_SERVER": manner, "GORACE": "atexit_sleep_ms=0"}, Source: "rc.lua:3"}
}

func script(name, line string) Server {
	return Server{Name: name, Command: "bash", Args: []string{"-c", line}}
}

func optionsOf(b *tooltest.Bench) Options {
	b.DataDir = b.Abs("~/data")
	return Options{Dirs: b.Dirs, Launcher: b.Launcher}
}

func open(t *testing.T, b *tooltest.Bench, servers ...Server) (set *Set, problems []error) {
	set = NewSet(servers, optionsOf(b))
	t.Cleanup(set.Close)
	b.Tools, problems = set.Tools(t.Context())
	return set, problems
}

func connect(t *testing.T, servers ...Server) *tooltest.Bench {
	t.Helper()
	b := tooltest.New(t)
	_, problems := open(t, b, servers...)
	must(t, errors.Join(problems...))
	return b
}

func names(found []tools.Tool) string {
	var all []string
	for _, tool := range found {
		all = append(all, tool.Spec().Name)
	}
	return strings.Join(all, " ")
}

func TestRealServerGetsNoCredentials(t *testing.T) {
	t.Setenv("OURS", "inherited by mistake")
	b := tooltest.New(t)
	b.Launcher = proc.NewLauncher(b.Dir, []string{"OPENAI_API_KEY=withheld", "PLAIN=passed"})
	declared := server("real")
	declared.Env["GROQ_API_KEY"] = "given"
	if _, problems := open(t, b, declared); problems != nil || names(b.Tools) != "mcp_s__echo mcp_s__getenv" {
		t.Fatalf("got %s, %v", names(b.Tools), problems)
	}
	action, err := b.Prepare("mcp_s__echo", args{"text": "a"})
	if spec := b.Tools[0].Spec(); err != nil || !action.Effects.UnknownEffects || spec.Source != "rc.lua:3" || spec.Description != "Return the text." {
		t.Errorf("got %+v, %+v, %v", spec, action.Effects, err)
	}
	want(t, b.Call("mcp_s__echo", args{"text": "日本\n"}), false, "日本\n")
	for name, value := range map[string]string{"OURS": "[unset]", "OPENAI_API_KEY": "[unset]", "PLAIN": "passed", "GROQ_API_KEY": "given"} {
		want(t, b.Call("mcp_s__getenv", args{"name": name}), false, value)
	}
}

func TestEveryEraWithNoiseAndARepeatingCursor(t *testing.T) {
	for _, manner := range []string{"legacy", "modern"} {
		b := connect(t, server(manner))
		if got := names(b.Tools); got != "mcp_s__deaf mcp_s__die mcp_s__hang mcp_s__refuse mcp_s__reply" {
			t.Errorf("%s: got %s", manner, got)
		}
		if fingerprint.StampAt(b.Abs("probed")) != "" {
			t.Error("a server that ignores the probe was kept waiting for")
		}
	}
	if got := connect(t, server("toolless")).Tools; got != nil {
		t.Errorf("got %v", got)
	}
}

func TestSchemasAreKeptAsSent(t *testing.T) {
	b := tooltest.New(t)
	_, problems := open(t, b, server("odd"))
	if got := fmt.Sprint(problems); got != `[rc.lua:3: MCP server "s": tool "array" is left out: its input schema has the type "array", not object]` {
		t.Errorf("problems: %s", got)
	}
	for i, schema := range []string{oddSchema, `{"type":"object","properties":{}}`, `{"type":"object","required":true}`} {
		if got := string(b.Tools[i].Spec().Schema()); got != schema {
			t.Errorf("got %s, want %s", got, schema)
		}
	}
}

func TestResults(t *testing.T) {
	b := connect(t, server("legacy"))
	text, data := args{"type": "text", "text": "hello"}, args{"n": 9007199254740993}
	for _, c := range []struct {
		reply  args
		want   string
		images int
	}{
		{args{"content": []args{text, text}}, "hello\nhello", 0},
		{args{"content": []args{text}, "isError": true}, "hello", 0},
		{args{"content": []args{}}, "[no output]", 0},
		{args{"structuredContent": data}, `{"n":9007199254740993}`, 0},
		{args{"content": []args{text}, "structuredContent": data}, "hello\n" + `{"n":9007199254740993}`, 0},
		{args{"content": []args{text, text}, "structuredContent": args{"result": []string{"hello", "hello"}}}, "hello\nhello", 0},
		{args{"content": []args{{"type": "text", "text": `{"n": "\u00e9"}`}}, "structuredContent": args{"n": "é"}}, `{"n": "\u00e9"}`, 0},
		{args{"content": []args{{"type": "image", "mimeType": "image/jpeg", "data": smallPNG()}}}, "[png image, 2x1]", 1},
		{args{"content": slices.Repeat([]args{{"type": "image", "mimeType": "image/png", "data": smallPNG()}}, 9)},
			strings.Repeat("[png image, 2x1]\n", 8) + "[an image is left out: a result may have 8]", 8},
		{args{"content": []args{{"type": "image", "mimeType": "image/png", "data": "!!!!"}}}, "[an image is left out: illegal base64 data at input byte 0]", 0},
		{args{"content": []args{{"type": "resource", "resource": args{"uri": "a:b", "text": "body"}}}}, "[resource a:b]\nbody", 0},
		{args{"content": []args{{"type": "resource", "resource": args{"uri": "a:b", "blob": []byte("é,1")}}}}, "[resource a:b]\né,1", 0},
		{args{"content": []args{{"type": "resource", "resource": args{"uri": "a:b", "mimeType": "x/y", "blob": []byte("a\x00")}}}}, "[binary resource a:b (x/y) is left out]", 0},
		{args{"content": []args{{"type": "resource_link", "uri": "a:b", "name": "n"}}}, "[resource a:b] n", 0},
		{args{"content": []args{{"type": "audio", "mimeType": "audio/wav", "data": ""}}}, "[audio (audio/wav) is left out]", 0},
	} {
		if got := b.Call("mcp_s__reply", c.reply); got.Text != c.want || len(got.Images) != c.images || got.Failed != (c.reply["isError"] != nil) {
			t.Errorf("%v: got %+v", c.reply, got)
		}
	}
	want(t, b.Call("mcp_s__refuse", args{}), true, "bad arguments")
}

func TestCallsEnd(t *testing.T) {
	impatient := server("legacy")
	impatient.CallTimeout = 300 * time.Millisecond
	b := connect(t, impatient)
	want(t, b.Call("mcp_s__hang", args{}), true, "no answer within 300ms")
	testkit.Eventually(t, "the server is told", func() bool { return fingerprint.StampAt(b.Abs("cancelled")) != "" })
	b.Call("mcp_s__deaf", args{})
	want(t, b.Call("mcp_s__reply", args{"more than a pipe holds": strings.Repeat("x", 1<<20)}), true, "no answer within")

	b = connect(t, server("legacy"))
	action, err := b.Prepare("mcp_s__hang", args{})
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	if _, err := action.Run(ctx, b.ExecCtx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	want(t, b.Call("mcp_s__die", args{}), true, "exit status 7", "out of cheese", "may have taken effect")
	want(t, b.Call("mcp_s__reply", args{"structuredContent": "started afresh"}), false, "started afresh")
}

func TestBadServersCostOneLineEach(t *testing.T) {
	b := tooltest.New(t)
	silent := script("silent", "echo waiting >&2; echo $$ >pid; sleep 60")
	silent.Timeout = 500 * time.Millisecond
	set, problems := open(t, b,
		Server{Name: "missing", Command: "nonesuch"},
		script("crash", `seq 9999 >&2; printf 'bad \033[31mtoken\n' >&2; exit 3`),
		silent,
		script("flood", "cat /dev/zero"),
		server("real"))
	wanted := []string{
		`^MCP server "missing": cannot run nonesuch: executable file not found`,
		`^MCP server "crash": ended \(exit status 3\); stderr: [0-9 ]{500,600} 9999 bad \[31mtoken$`,
		`^MCP server "silent": no answer within 500ms; .*stderr: waiting$`,
		`^MCP server "flood": stopped: it sent a message of over 64 MB$`,
	}
	if len(problems) != len(wanted) || len(b.Tools) != 2 {
		t.Fatalf("got %s, %q", names(b.Tools), problems)
	}
	for i, pattern := range wanted {
		if !regexp.MustCompile(pattern).MatchString(problems[i].Error()) {
			t.Errorf("got %q, want %s", problems[i], pattern)
		}
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if again, _ := set.Tools(ended); names(again) != names(b.Tools) {
		t.Errorf("a later call gave %s", names(again))
	}
	set.Close()
	b.WantEnded("pid")
}

func TestCloseLeavesNoProcess(t *testing.T) {
	b := tooltest.New(t)
	wrapped := server("real")
	wrapped.Command, wrapped.Args = "bash", []string{"-c", `trap '' TERM; sleep 60 & echo $! >child; "$0"; :`, wrapped.Command}
	set := NewSet([]Server{wrapped, script("starting", "echo $$ >starting; sleep 60")}, optionsOf(b))
	set.Start()
	set.Start()
	b.PID("child")
	b.PID("starting")
	set.Close()
	b.WantEnded("child")
	b.WantEnded("starting")

	unused := NewSet([]Server{script("unused", "touch started")}, optionsOf(b))
	unused.Close()
	if _, problems := unused.Tools(t.Context()); len(problems) != 1 || fingerprint.StampAt(b.Abs("started")) != "" {
		t.Errorf("a closed set started its server: %v", problems)
	}
}

func TestNamesAreValidAndUnique(t *testing.T) {
	long, taken := strings.Repeat("x", 80), map[string]bool{}
	pairs := [][2]string{{"fs", "read"}, {"fs", "read"}, {"fs", "read"}, {"a.b", "c d"}, {"a_b", "c/d"}, {"日本", ""}, {"s", long + "1"}, {"s", long + "2"}}
	for i, pair := range pairs {
		if name := uniqueName(pair[0], pair[1], taken); !regexp.MustCompile(`^mcp_[a-zA-Z0-9_-]{1,60}$`).MatchString(name) || len(taken) != i+1 {
			t.Errorf("%q became %q", pair, name)
		}
	}
	if !taken["mcp_fs__read"] || !taken["mcp_a_b__c_d"] {
		t.Errorf("got %v", taken)
	}
}

func TestKeysInArgumentsAndPathsAreNotShown(t *testing.T) {
	const key = "k3y-0123456789-abcdefghij"
	for _, arguments := range [][]string{{"--api-key", key}, {"--token=" + key}, {"--header", "X-Api-Key: " + key}} {
		// The padding puts the start of the stderr that is kept within the first key.
		usage := script("s", fmt.Sprintf(`printf '%s %%%ds %%s' usage: "$*" >&2`, key, stderrKept-len(strings.Join(arguments, " "))-12))
		usage.Args = slices.Concat(usage.Args, []string{"name"}, arguments)
		_, problems := open(t, tooltest.New(t), usage)
		if got := fmt.Sprint(problems); strings.Contains(got, "fghij") || !strings.Contains(got, "[masked:") {
			t.Errorf("got %s", got)
		}
	}
	web := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "cannot POST "+r.URL.Path, http.StatusBadGateway)
	}))
	b, remote := tooltest.New(t), Server{Name: "s", URL: web.URL + "/v1/s/" + key + "/mcp?a=b"}
	kept := Server{Command: "nonesuch", Args: []string{"--auth", "--read-only-mode", "--ssh-key", "/home/me/id_ed25519"}}
	_, problems := open(t, b, remote, kept)
	wantError(t, problems[0], "cannot POST /v1/s/…/mcp")
	if got := remote.Target() + b.Launcher.Secrets.Mask(fmt.Sprint(kept.Args)); got != web.URL+"/v1/s/…/mcp"+fmt.Sprint(kept.Args) {
		t.Errorf("got %s", got)
	}
}
