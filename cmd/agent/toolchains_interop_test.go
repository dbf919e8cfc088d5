//go:build interop && linux

package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agentrc/internal/testkit"
)

// job is everyday work with one toolchain.
type job struct {
	name string
	// files and then setup make the user's home and project. $INSTALLED is the folder of make interop.
	files files
	setup string
	// path names the folders of home that lead PATH.
	path []string
	// install downloads from the registry, and work follows it. Each can be run again.
	install, work string
	// uninstall makes install start afresh in the project.
	uninstall string
	// want is in what work prints.
	want []string
}

// The toolchains lie in home as their version managers lay them out. Only the shims are stand-ins.
const (
	place = `place() { mkdir -p "${@: -1}"; cp -al "$@" 2>/dev/null || cp -af "$@"; }
		`
	nvmBin = ".nvm/versions/node/v22/bin"
	nvm    = `place "$INSTALLED"/{bin,lib} ~/.nvm/versions/node/v22
		`
	pyenv = `place "$INSTALLED"/toolchains/{bin,lib} ~/.pyenv/versions/3
		mkdir ~/.pyenv/shims
		echo 3 >~/.pyenv/version
		echo '#!/bin/sh
			exec ~/.pyenv/versions/"$(cat ~/.pyenv/version)/bin/${0##*/}" "$@"' >~/.pyenv/shims/python
		chmod +x ~/.pyenv/shims/python
		`
	rustup = `place "$INSTALLED"/toolchains/{bin,lib} ~/.rustup/toolchains/stable
		mkdir ~/.cargo/bin
		echo 'default_toolchain = "stable"' >~/.rustup/settings.toml
		echo '#!/bin/sh
			exec ~/.rustup/toolchains/"$(cut -d\" -f2 ~/.rustup/settings.toml)/bin/${0##*/}" "$@"' >~/.cargo/bin/rustup
		chmod +x ~/.cargo/bin/rustup
		for name in cargo rustc rustdoc; do ln -s rustup ~/.cargo/bin/$name; done
		`
)

func jobs() []job {
	node := files{
		"~/.npmrc": "registry=" + registryURL + "/npm/\n",
		"package.json": `{"name": "app", "version": "1.0.0",
			"scripts": {"build": "mkdir -p dist && cp app.js dist", "test": "node --test app.test.js"}}`,
		"app.js":      `console.log("answer", require("dep").answer, "from", process.execPath)`,
		"app.test.js": `require("node:test")("loads", () => { require("./dist/app") })`,
	}
	python := files{
		"~/.config/pip/pip.conf": "[global]\nindex-url = " + registryURL + "/python/\ntrusted-host = " + registryHost + "\n",
		"~/.config/uv/uv.toml":   "[[index]]\nurl = '" + registryURL + "/python/'\ndefault = true\n",
		"pyproject.toml":         "[project]\nname = 'app'\nversion = '1'\nrequires-python = '>=3.9'\n",
		"test_app.py": "import dep, sys, unittest\nclass Test(unittest.TestCase):\n" +
			"  def test(self): print('answer', dep.answer, 'from', sys.base_prefix)\n",
	}
	return []job{{
		name: "go",
		files: files{
			"~/.config/go/env": "GOPROXY=" + registryURL + "/go\nGOSUMDB=off\nGOFLAGS=-modcacherw\n",
			"go.mod":           "module example.com/app\n\ngo 1.22\n",
			"main.go":          `package main; import "example.com/dep"; func main() { println("answer", dep.Answer) }`,
			"main_test.go":     `package main; import "testing"; func TestRuns(*testing.T) { main() }`,
		},
		// The user has built Go programs before, so the standard library is in the cache.
		setup:     `go telemetry off; go env -w GOCACHE="$BUILD_CACHE"`,
		install:   "go get example.com/dep@v1.0.0",
		uninstall: "go mod edit -droprequire example.com/dep && rm -f go.sum",
		work:      "go build -o dist/app . && dist/app && go test -count=1 ./...",
		want:      []string{"answer 42", "ok  \texample.com/app"},
	}, {
		name: "npm", files: node, setup: nvm, path: []string{nvmBin},
		install:   "npm install dep",
		uninstall: "rm -rf node_modules package-lock.json",
		work:      "npm run build && npm test",
		want:      []string{"answer 42", "/.nvm/", "pass 1"},
	}, {
		name: "pnpm", files: node, path: []string{nvmBin},
		setup: nvm + `place "$INSTALLED/web/node_modules/pnpm" ~/` + nvmBin + `/../lib/node_modules
			ln -s ../lib/node_modules/pnpm/bin/pnpm.cjs ~/` + nvmBin + `/pnpm`,
		install:   "pnpm add dep",
		uninstall: "rm -rf node_modules pnpm-lock.yaml",
		work:      "pnpm run build && pnpm test",
		want:      []string{"answer 42", "/.nvm/", "pass 1"},
	}, {
		name: "pip", files: python, setup: pyenv, path: []string{".pyenv/shims"},
		install:   "python -m venv .venv && .venv/bin/pip install dep",
		uninstall: "rm -rf .venv",
		work:      ".venv/bin/python -m compileall -q test_app.py && .venv/bin/python -m unittest",
		want:      []string{"answer 42", "/.pyenv/", "OK"},
	}, {
		name: "uv", files: python, path: []string{".pyenv/shims", ".local/bin"},
		setup:     pyenv + `place "$INSTALLED/toolchains/bin/uv" ~/.local/bin`,
		install:   "uv add dep",
		uninstall: "rm -rf .venv uv.lock",
		work:      "uv run python -m compileall -q test_app.py && uv run python -m unittest",
		want:      []string{"answer 42", "/.pyenv/", "OK"},
	}, {
		name: "cargo", setup: rustup, path: []string{".cargo/bin"},
		files: files{
			"~/.cargo/config.toml": "[source.crates-io]\nreplace-with = 'mirror'\n" +
				"[source.mirror]\nregistry = 'sparse+" + registryURL + "/cargo/'\n" +
				"[target.'cfg(unix)']\nlinker = 'cc'\n",
			"Cargo.toml":  "[package]\nname = 'app'\nversion = '1.0.0'\nedition = '2021'\n[dependencies]\ndep = '1'\n",
			"src/main.rs": `fn main() { println!("answer {}", dep::ANSWER) } #[test] fn runs() { main() }`,
		},
		install:   "cargo fetch",
		uninstall: "rm -f Cargo.lock",
		work:      "cargo run && cargo test && rustc --print sysroot",
		want:      []string{"answer 42", "/.rustup/", "1 passed"},
	}, {
		name: "maven", path: []string{".sdkman/candidates/maven/current/bin"},
		files: files{
			"~/.m2/settings.xml": "<settings><mirrors><mirror><id>mirror</id><mirrorOf>*</mirrorOf>" +
				"<url>" + registryURL + "/maven</url></mirror></mirrors></settings>",
		},
		setup: `cp -r "$INSTALLED/maven-project/"{pom.xml,src} .
			place "$INSTALLED"/toolchains/opt/maven/* ~/.sdkman/candidates/maven/3
			ln -s 3 ~/.sdkman/candidates/maven/current`,
		install:   "mvn -B -q package",
		uninstall: "rm -rf target",
		work:      "mvn -B package && ls target",
		want:      []string{"Tests run: 1, Failures: 0", "app-1.jar"},
	}, {
		name: "commit", path: []string{".local/bin"},
		files: files{
			"~/hooks/.pre-commit-hooks.yaml": "- {id: greet, name: greet, entry: greet, language: script, verbose: true}\n",
			"~/hooks/greet":                  "#!/bin/sh\necho the hook ran\n",
		},
		// The hook's repository is out of the sandbox's sight, so only the user's cache can supply it.
		setup: `mkdir -p ~/.local/bin
			ln -s "$INSTALLED"/toolchains/bin/{pre-commit,git-lfs} ~/.local/bin
			(cd ~/hooks; git init -q; git add .; git commit -qm hooks; git tag v1)
			echo "repos: [{repo: $HOME/hooks, rev: v1, hooks: [{id: greet}]}]" >.pre-commit-config.yaml
			git lfs install
			git lfs track '*.bin'
			pre-commit install --install-hooks`,
		work: "echo $RANDOM >>data.bin && git add -A && git commit -m 'Add data' && git show HEAD:data.bin && git lfs fsck",
		want: []string{"the hook ran", "oid sha256:", "fsck OK"},
	}}
}

// installed is the folder that make interop fills.
func (r *rig) installed() string {
	r.Helper()
	program, err := exec.LookPath("llama-server")
	testkit.Must(r, err)
	return filepath.Dir(filepath.Dir(program))
}

// prepare does what the user did before starting the agent.
func (r *rig) prepare(j job) {
	r.Helper()
	buildCache, err := exec.Command("go", "env", "GOCACHE").Output()
	testkit.Must(r, err)
	var path []string
	for _, folder := range j.path {
		path = append(path, r.path("~/"+folder))
	}
	r.env = append(r.env,
		"PATH="+strings.Join(append(path, r.getenv("PATH")), ":"),
		"INSTALLED="+r.installed(),
		"BUILD_CACHE="+strings.TrimSpace(string(buildCache)),
		// Java takes home from the system's list of users.
		"MAVEN_OPTS=-XX:TieredStopAtLevel=1 -Duser.home="+r.home+" "+r.getenv("MAVEN_OPTS"))
	for name, content := range j.files {
		r.write(name, content)
	}
	r.write(".gitignore", "node_modules\ndist\ntarget\n.venv\n__pycache__\n")
	r.bash("git init -q\n" + place + j.setup)
}

func TestRealToolchainsWorkInAuto(t *testing.T) {
	for _, j := range jobs() {
		t.Run(j.name, func(t *testing.T) {
			r := newRig(t)
			requests := r.serveRegistry()
			r.prepare(j)
			r.write("~/diary", "private\n")
			// Home is hidden, so this shows that the commands are confined.
			commands := []string{"! ls ~ | grep diary", j.work}
			wantQuestions := 0
			if j.install != "" {
				commands = []string{commands[0], j.install, j.work}
				wantQuestions = 1
			}
			for _, command := range commands {
				r.model.Push(shell(command + " && echo it worked"))
			}
			r.model.Push(says("Done."))

			e := r.ide("--mode", "auto")
			e.willAnswer("a")
			e.open().say("go")
			results := r.last().ToolResults
			for _, result := range results {
				r.wantIn(result, "it worked")
				r.wantNotIn(result, "sandbox")
			}
			if t.Failed() {
				return
			}
			r.wantIn(results[len(results)-1], j.want...)
			if len(e.questions()) != wantQuestions {
				t.Fatalf("want %d questions, got %s", wantQuestions, asJSON(e.questions()))
			}
			if j.install != "" {
				r.wantIn(asJSON(e.questions()), "connect to "+registryHost)
				if requests.Load() == 0 {
					t.Error("the registry was not asked")
				}
			}
			e.quit()

			// The next session has what this one installed, and nobody to ask for the registry.
			r.wantIn(r.inAuto(j.work), j.want...)
		})
	}
}

// The user and the agent take turns in one project, and each must be able to use what the other installed.
func TestRealToolchainsWorkInTurnWithTheUser(t *testing.T) {
	for _, j := range jobs() {
		t.Run(j.name, func(t *testing.T) {
			r := newRig(t)
			r.serveRegistry()
			r.prepare(j)
			r.write("~/.agentrc.lua", fmt.Sprintf(`sandbox { hosts = { %q } }`, registryHost))
			both := strings.TrimPrefix(j.install+" && "+j.work, " && ")
			r.bash(both)
			before := r.bash("ls -A")
			r.wantNotIn(strings.ToLower(r.inAuto(both)), "failed to")
			if j.install != "" {
				r.wantNotIn(strings.ToLower(r.inAuto(j.uninstall+" && "+both)), "failed to")
			}
			r.wantText(r.bash("ls -A"), before)
			r.wantIn(r.bash(both), j.want...)
		})
	}
}

// viteJob builds, and then starts the dev server and waits for its first page.
func viteJob() job {
	return job{
		name: "vite",
		files: files{
			"package.json": `{"type": "module", "scripts": {"dev": "vite", "build": "vite build"}}`,
			"index.html":   `<script type="module" src="/main.ts"></script>`,
			"main.ts":      `const word: string = "first"; console.log(word)`,
		},
		setup: nvm + `cp -a "$INSTALLED/web/node_modules" .`,
		path:  []string{nvmBin},
		work: `npm run build && node --input-type=module -e '
			const server = await (await import("vite")).createServer({ server: { port: 0, host: "127.0.0.1" } })
			await server.listen()
			const page = await fetch(server.resolvedUrls.local[0] + "main.ts")
			process.exit(page.ok ? 0 : 1)'`,
	}
}

func TestTheUserReachesARealViteServer(t *testing.T) {
	r := newRig(t)
	r.serveRegistry()
	r.prepare(viteJob())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	testkit.Must(t, listener.Close())
	get := func(path string) string {
		response, err := http.Get("http://localhost:" + port + path)
		if err != nil {
			return ""
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		return string(body)
	}
	r.model.Push(
		shell("npm run build"),
		shell(fmt.Sprintf("npm run dev -- --strictPort --port %s >/tmp/dev.log 2>&1 &", port)),
		shell("until grep Local /tmp/dev.log; do sleep 0.1; done"),
		says("Up."),
		shell("sed -i s/first/second/ main.ts"),
		says("Changed."))
	e := r.ide("--mode", "auto")
	pane := e.open()
	pane.say("serve")
	r.wantIn(r.last().ToolResults[0], "built in")
	testkit.Eventually(t, "the page is served", func() bool { return strings.Contains(get("/"), "/@vite/client") })
	r.wantIn(get("/main.ts"), `const word = "first"`)
	pane.say("change it")
	testkit.Eventually(t, "the change is served", func() bool { return strings.Contains(get("/main.ts"), "second") })
	if len(e.questions()) > 0 {
		t.Errorf("it asked %s", asJSON(e.questions()))
	}
	e.quit()
	testkit.Eventually(t, "the server ends with the agent", func() bool { return get("/") == "" })
}
