//go:build interop

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agentrc/agent/llm/llmtest"
)

// inAuto runs each command in one session, where it must succeed unasked, and returns all that they printed.
func (r *rig) inAuto(commands ...string) string {
	r.Helper()
	var steps []llmtest.Step
	for _, command := range commands {
		steps = append(steps, shell(command+" && echo it worked"))
	}
	results := r.unattended("auto", steps...)
	for _, result := range results {
		r.wantIn(result, "it worked")
		r.wantNotIn(result, "unsandboxed")
	}
	return strings.Join(results, "")
}

func TestAutoBuildsTestsAndCommitsAGoModule(t *testing.T) {
	r := newRig(t)
	// The dependency is one of the agent's own, so it has been downloaded.
	found, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/spf13/pflag").Output()
	if err != nil {
		t.Fatal(err)
	}
	modules, version, _ := strings.Cut(strings.TrimSpace(string(found)), "/github.com/spf13/pflag@")
	sums, err := os.ReadFile("../../go.sum")
	if err != nil {
		t.Fatal(err)
	}
	r.env = append(r.env, "GOMODCACHE="+modules)
	r.write("go.sum", string(sums))
	r.write("go.mod", "module example.com/app\n\ngo 1.22\n\nrequire github.com/spf13/pflag "+version+"\n")
	r.write("main.go", "package main\n\nimport \"github.com/spf13/pflag\"\n\nfunc main() { pflag.Parse(); println(\"got\", pflag.Arg(0)) }\n")
	r.write("main_test.go", `package main

import ("net"; "os"; "testing")

func TestListen(t *testing.T) {
	for network, address := range map[string]string{"tcp": "localhost:0", "unix": t.TempDir() + "/s"} {
		listener, err := net.Listen(network, address)
		if err == nil { _, err = net.Dial(network, listener.Addr().String()) }
		if err != nil { t.Error(err) }
	}
	if _, err := os.ReadFile("testdata/server.key"); err != nil { t.Error(err) }
}
`)
	r.write("testdata/server.key", "a key for tests\n")
	r.write(".gitignore", "/app\n")
	r.bash("git init -q; git add testdata; git commit -qm first")
	r.write(".env", "TOKEN=hunter2\n")
	r.wantIn(r.inAuto("go build -o app . && ./app there", "go test ./...", "git add -A && git commit -m 'Add the app'"), "got there", "ok  \texample.com/app")
	if got := r.bash("git log -1 --format=%s; git status --short"); got != "Add the app\n?? .env\n" {
		t.Errorf("got %q", got)
	}
}

func TestAutoBuildsTestsAndServesAnNpmProject(t *testing.T) {
	r := newRig(t)
	// The packages that are installed for the MCP server include express.
	server, err := exec.LookPath("mcp-server-filesystem")
	if err != nil {
		t.Fatal(err)
	}
	r.bash("cp -a '" + filepath.Dir(filepath.Dir(server)) + "' node_modules; git init -q")
	r.env = append(r.env, "npm_config_update_notifier=false")
	r.write("~/.npmrc", "//example.test/:_authToken=hunter2\n")
	r.write(".gitignore", "node_modules\ndist\n")
	r.write("package.json", `{"name": "app", "version": "1.0.0", "files": ["dist"], "scripts": {
		"build": "mkdir -p dist && cp app.js dist", "test": "node --test app.test.js", "dev": "node -e \"require('./dist/app').listen(3000)\""}}`)
	r.write("app.js", `module.exports = require("express")().get("/", (request, response) => response.send("hello from express"))`)
	r.write("app.test.js", `require("node:test")("answers", async () => {
		const server = require("./app").listen(0)
		require("node:assert").equal((await fetch("http://localhost:" + server.address().port)).status, 200)
		server.close()
	})`)
	r.wantIn(r.inAuto(
		"npm run build", "npm test", `npm pack --pack-destination "$TMPDIR"`,
		`npm run dev >"$TMPDIR/dev.log" 2>&1 & true`,
		`until node -e 'fetch("http://localhost:3000").then(r => r.text()).then(console.log)' 2>/dev/null; do sleep 0.1; done`,
		"git add -A && git commit -m 'Add the app'",
	), "pass 1", "app-1.0.0.tgz", "hello from express")
}
