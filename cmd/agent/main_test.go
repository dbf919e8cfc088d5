package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"agentrc/agent/llm/llmtest"
	"agentrc/tools/lsp/lsptest"
	"agentrc/tools/mcp/mcptest"
)

// TestMain puts the real program on PATH, with a small MCP server beside it.
func TestMain(m *testing.M) {
	programs := map[string]func(){"agent": main, "faulty-agent": faultyMain, "crashing-agent": crashingMain, "mcp-test": mcptest.Main, "lsp-test": lsptest.Main}
	maps.Copy(programs, systemPrograms)
	testscript.Main(heedingSignals{m}, programs)
}

// heedingSignals keeps the programs that tests start from inheriting an ignored signal, as under nohup.
type heedingSignals struct{ *testing.M }

func (m heedingSignals) Run() int {
	for _, ignorable := range []os.Signal{os.Interrupt, syscall.SIGHUP} {
		if signal.Ignored(ignorable) {
			signal.Notify(make(chan os.Signal, 1), ignorable)
		}
	}
	return m.M.Run()
}

// systemPrograms are those that only one system's tests have.
var systemPrograms = map[string]func(){}

// isolated points every provider at url, and every folder into home.
func isolated(home, url string) []string {
	return []string{
		"HOME=" + home, "GORACE=atexit_sleep_ms=0",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
		"OPENAI_BASE_URL=" + url + "/v1", "CODEX_BASE_URL=" + url + "/v1", "CODEX_ISSUER=" + url, "ANTHROPIC_BASE_URL=" + url,
		"OPENROUTER_BASE_URL=" + url + "/v1", "GOOGLE_BASE_URL=" + url + "/v1", "OLLAMA_HOST=" + url, "CUSTOM_BASE_URL=" + url + "/v1",
		"LMSTUDIO_BASE_URL=" + url + "/v1", "LLAMACPP_BASE_URL=" + url + "/v1", "VLLM_BASE_URL=" + url + "/v1",
		"AGENT_PROVIDER=custom", "BROWSER=true",
	}
}

type serverKey struct{}

// TestScripts runs the stories in testdata/script. Each starts in $WORK/project,
// with $WORK/home as its home, and has these commands beside testscript's own:
//
//	model STEP...     add steps, in JSON, to the model's script
//	status N CMD...   run a command that must end with status N
//	sent [N]          print the model's Nth or last request to stdout
//	requests N        check how many requests there have been
//	extends           check that each request extends the one before
func TestScripts(t *testing.T) { runScripts(t, "testdata/script") }

func runScripts(t *testing.T, dir string) {
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: dir, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			server := llmtest.Start()
			env.Values[serverKey{}] = server
			env.Defer(func() {
				server.Close()
				if violations := server.Violations(); len(violations) > 0 {
					env.T().Fatal("the model's server refused a request: ", violations)
				}
			})
			home := filepath.Join(env.WorkDir, "home")
			env.Cd = filepath.Join(env.WorkDir, "project")
			env.Vars = append(append(env.Vars, isolated(home, server.URL)...), "MODEL_URL="+server.URL, "EXAMPLES="+examples)
			return errors.Join(os.MkdirAll(home, 0o700), os.MkdirAll(env.Cd, 0o700))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"model": modelCommand, "status": statusCommand, "sent": sentCommand, "requests": requestsCommand, "extends": extendsCommand,
		},
	})
}

func serverOf(ts *testscript.TestScript) *llmtest.Server {
	return ts.Value(serverKey{}).(*llmtest.Server)
}

func number(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}

func modelCommand(ts *testscript.TestScript, _ bool, args []string) {
	for _, arg := range args {
		var step llmtest.Step
		decoder := json.NewDecoder(strings.NewReader(arg))
		decoder.DisallowUnknownFields()
		ts.Check(decoder.Decode(&step))
		serverOf(ts).Push(step)
	}
}

func statusCommand(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if want := number(ts, args[0]); got != want {
		ts.Fatalf("status %d, want %d", got, want)
	}
}

func sentCommand(ts *testscript.TestScript, _ bool, args []string) {
	requests := serverOf(ts).Requests()
	n := len(requests)
	if len(args) > 0 {
		n = number(ts, args[0])
	}
	if n < 1 || n > len(requests) {
		ts.Fatalf("there are %d requests", len(requests))
	}
	request, out := requests[n-1], ts.Stdout()
	fmt.Fprintf(out, "api: %s\nmodel: %s\ntools: %s\nimages: %d\n", request.API, request.Model, strings.Join(request.ToolNames, " "), len(request.Images))
	for name, values := range request.Header {
		fmt.Fprintf(out, "header: %s: %s\n", name, values[0])
	}
	for label, texts := range map[string][]string{
		"system": {request.System}, "user": request.UserTexts, "result": request.ToolResults, "reasoning": request.Reasoning,
	} {
		for _, text := range texts {
			fmt.Fprintf(out, "%s: %s\n", label, strings.ReplaceAll(text, "\n", " | "))
		}
	}
	fmt.Fprintf(out, "body: %s\n", request.Body)
}

func requestsCommand(ts *testscript.TestScript, _ bool, args []string) {
	if got, want := len(serverOf(ts).Requests()), number(ts, args[0]); got != want {
		ts.Fatalf("%d requests, want %d", got, want)
	}
}

func extendsCommand(ts *testscript.TestScript, _ bool, _ []string) {
	requests := serverOf(ts).Requests()
	for i := 1; i < len(requests); i++ {
		if !requests[i].Extends(requests[i-1]) {
			ts.Fatalf("request %d does not extend the one before:\n%s\n%s", i+1, requests[i-1].Body, requests[i].Body)
		}
	}
}
