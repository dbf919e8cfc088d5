package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"agentrc/agent/llm/llmtest"
	"agentrc/internal/testkit"
	"agentrc/tools/mcp/mcptest"
)

// manualPages lists every page, from the top of the checkout.
func manualPages(t *testing.T) (pages []string) {
	for _, glob := range []string{"../../*.md", "../../docs/*.md", "../../dev/*.md", "../../examples/README.md"} {
		found, err := filepath.Glob(glob)
		testkit.Must(t, err)
		for _, page := range found {
			pages = append(pages, strings.TrimPrefix(page, "../../"))
		}
	}
	return pages
}

// standIns take the place of the outside programs that the manual's commands name.
var standIns = map[string]string{
	"npx":  "exec mcp-test",
	"jq":   `grep -o '"changed":\[[^]]*\]'`,
	"acpx": `echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":1}}' | $2`,
	// The test visits the address.
	"browser": `echo "$1" >~/opening && mv ~/opening ~/opened`,
}

func obliging(request *llmtest.Request) llmtest.Step {
	switch task := taskOf(request); {
	case strings.Contains(task, "Is it met?"):
		return says(`{"met": true, "reason": "it passes"}`)
	case strings.Contains(task, "safe to deploy"):
		return says(`{"safe": true}`)
	}
	return says("done")
}

// newReader is someone with a changed repository. Any address that they type leads to an MCP server on loopback.
func newReader(t *testing.T) (r *rig, atHome func(line string) string) {
	r = newRigWith(t, llmtest.StartFunc(obliging))
	for name, script := range standIns {
		r.write("~/bin/"+name, "#!/bin/sh\n"+script+"\n")
	}
	r.env = append(r.env, "PATH="+r.path("~/bin")+":"+os.Getenv("PATH"), "BROWSER="+r.path("~/bin/browser"), "DOCS_TOKEN=t")
	r.write("README.md", "one\n")
	r.write("~/.agentrc.lua", "\ndeny_commands { 'git push *' }")
	r.bash(commitAll + "; echo two >>README.md")
	remote := httptest.NewServer(mcptest.Guard(server.NewStreamableHTTPServer(mcptest.New())))
	t.Cleanup(remote.Close)
	go func() {
		for ; t.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
			if address := strings.TrimSpace(r.read("~/opened")); address != "" {
				if page, err := http.Get(address); err == nil {
					page.Body.Close()
				}
				return
			}
		}
	}()
	return r, func(line string) string {
		line = strings.Replace(line, "go run ./cmd/agent", "agent", 1)
		line = strings.Replace(line, "--mode auto", "--mode auto --no-sandbox", 1) // not every machine has one
		return regexp.MustCompile(`https?://[^\s"']+`).ReplaceAllString(line, remote.URL+"/mcp")
	}
}

func TestDocsCommandsRun(t *testing.T) {
	t.Parallel()
	for _, page := range slices.DeleteFunc(manualPages(t), func(page string) bool { return slices.Contains(followedPages, page) }) {
		blocks := regexp.MustCompile("(?s)```(sh|bash|console|json)\n(.*?)```").FindAllStringSubmatch(readDoc(t, page), -1)
		if blocks == nil {
			continue
		}
		t.Run(page, func(t *testing.T) {
			r, atHome := newReader(t)
			for _, block := range blocks {
				switch kind, snippet := block[1], block[2]; kind {
				case "json":
					r.loadJSON(snippet)
				case "console":
					r.followAll(atHome(snippet))
				default:
					for line := range strings.Lines(snippet) {
						if !checkOutsideCommand(t, line) {
							r.bash("set -o pipefail; " + atHome(line))
						}
					}
				}
			}
		})
	}
}

func (r *rig) loadJSON(snippet string) {
	if !json.Valid([]byte(snippet)) && !json.Valid([]byte("{"+snippet+"}")) {
		r.Errorf("not JSON:\n%s", snippet)
	}
	for key, file := range map[string]string{`"hooks"`: "hooks.json", `"mcpServers"`: "mcp.json"} {
		if strings.Contains(snippet, key) {
			r.write("~/.config/agent/"+file, snippet)
			r.wantIn(r.runTo(0, "check"), file+":")
		}
	}
}

// checkOutsideCommand reports whether a line is one that a test must not run, since
// it starts the tests themselves or needs the network. What it names here must exist.
func checkOutsideCommand(t *testing.T, line string) bool {
	line, _, _ = strings.Cut(line, " #")
	switch words := strings.Fields(line); {
	case len(words) < 1:
	case words[0] == "make":
		checkMakeTarget(t, words[1])
	case strings.HasPrefix(words[0], "dev/"):
		readDoc(t, words[0])
	case strings.HasPrefix(line, "go test"):
		checkTestNames(t, words)
	default:
		return slices.Contains([]string{"npm", "python", "sudo"}, words[0]) || strings.Contains(line, "predictions")
	}
	return true
}

func checkMakeTarget(t *testing.T, target string) {
	if !regexp.MustCompile("(?m)^" + target + ":").MatchString(readDoc(t, "Makefile")) {
		t.Errorf("the Makefile has no target %s", target)
	}
}

func checkTestNames(t *testing.T, words []string) {
	var sources string
	for _, word := range words {
		if strings.HasPrefix(word, "./") {
			tests, _ := filepath.Glob("../../" + word + "/*_test.go")
			for _, test := range tests {
				sources += readDoc(t, strings.TrimPrefix(test, "../../"))
			}
		}
	}
	for i, word := range words {
		if kind := map[string]string{"-run": "Test", "-bench": "Benchmark"}[word]; kind != "" && i+1 < len(words) {
			for name := range strings.SplitSeq(strings.Trim(words[i+1], "'-^$"), "|") {
				if name, _, _ = strings.Cut(name, "/"); !regexp.MustCompile(`func ` + kind + `\w*` + name).MatchString(sources) {
					t.Errorf("%s: nothing matches %q", words, name)
				}
			}
		}
	}
}

func TestDocsNameOnlyTargetsAndTestsThatExist(t *testing.T) {
	for _, page := range manualPages(t) {
		for _, match := range regexp.MustCompile("`(make [a-z][^`]*|go test [^`]*-(?:run|bench) [^`]*)`").FindAllStringSubmatch(readDoc(t, page), -1) {
			if strings.HasPrefix(match[1], "make") || strings.Contains(match[1], "./") {
				checkOutsideCommand(t, match[1])
			}
		}
	}
}
