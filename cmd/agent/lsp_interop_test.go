//go:build interop

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agentrc/internal/testkit"
)

const byteOrderMark = "\xef\xbb\xbf"

// inAndOutOfTheSandbox gives each run a project whose path needs escapes in a URI.
func inAndOutOfTheSandbox(t *testing.T, story func(r *rig, flags ...string)) {
	for name, flags := range map[string][]string{"sandbox": {"--mode", "auto"}, "none": {"--mode", "auto", "--no-sandbox"}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.project = r.path("my 100%25 café")
			r.write("~/.agentrc.lua", `enable_tool { "lsp_*", "ast_edit" }`)
			story(r, flags...)
		})
	}
}

// byCommand is the result of a refactoring that a server gives as a command, which runs only in the sandbox.
func byCommand(flags []string, want string) string {
	if slices.Contains(flags, "--no-sandbox") {
		return "^no action there has the title"
	}
	return want
}

func (r *rig) compiles(argv ...string) {
	r.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = r.project, os.Environ()
	if out, err := cmd.CombinedOutput(); err != nil {
		r.Errorf("%q: %v\n%s", argv, err, out)
	}
}

func (r *rig) holds(name, want string) {
	r.Helper()
	if got := r.read(name); got != want {
		r.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func TestRealGopls(t *testing.T) {
	inAndOutOfTheSandbox(t, func(r *rig, flags ...string) {
		r.write("go.mod", "module example.com/shop\n\ngo 1.24\n")
		r.write("price/price.go", byteOrderMark+"package price; func Twice() int { return 2 * Total(1) }\r\n\r\n// Total adds the tax.\r\nfunc Total(net int) int { return net + 1 }\r\n")
		r.write("main.go", "package main\n\nimport \"example.com/shop/price\"\n\nfunc main() {\n\tprintln(\"😀é\", price.Total(2))\n}\n")
		r.converse([]exchange{
			{"lsp_diagnostics", `{"path":"main.go"}`, `^gopls finds no problems`},
			{"lsp_definition", `{"path":"main.go","line":6,"column":22}`, `^price/price.go:4:6: func Total\(net int\)`},
			{"lsp_references", `{"path":"main.go","line":6,"symbol":"price.Total"}`, `^main.go:6:22: .*\nprice/price.go:1:46: .*\nprice/price.go:4:6: [^\n]*$`},
			{"lsp_hover", `{"path":"main.go","line":6,"symbol":"Total"}`, `func price.Total\(net int\) int.*adds the tax`},
			{"lsp_symbols", `{"path":"price/price.go"}`, `^1:21 function Twice.*\n4:6 function Total`},
			{"lsp_symbols", `{"path":"main.go","query":"Twice"}`, `^price/price.go:1:21: function Twice`},
			{"execute_command", `{"command":"printf 'package price\\n\\nvar Made = Total(3)\\n' > price/made.go"}`, ``},
			{"lsp_rename", `{"path":"main.go","line":6,"symbol":"Total","new_name":"Gross"}`, `^Changed main.go.\nChanged price/made.go.\nChanged price/price.go.$`},
			{"lsp_rename", `{"path":"main.go","line":6,"symbol":"Gross","new_name":"Twice"}`, `conflicts`},
			{"edit_file", `{"path":"main.go","old_string":"(2))","new_string":"(2), errors.New(\"\"))"}`, `\nNew errors:\nmain.go:6:32: error: undefined: errors$`},
			{"edit_file", `{"path":"main.go","old_string":"func main","new_string":"// It runs.\nfunc main"}`, `^Edited main.go at line 5.$`},
			{"lsp_code_actions", `{"path":"main.go","line":7}`, `Add import: "errors" \[quickfix\]`},
			{"lsp_code_actions", `{"path":"main.go","line":7,"apply":"Add import: \"errors\""}`, `^Changed main.go.$`},
			{"lsp_code_actions", `{"path":"price/made.go","line":3,"symbol":"Gross","apply":"Inline call to Gross"}`, `^Changed price/made.go.$`},
			{"lsp_code_actions", `{"path":"price/made.go","line":3,"apply":"Extract declarations to new file"}`, byCommand(flags, `Created price/made.1.go`)},
			{"lsp_diagnostics", `{"path":"main.go"}`, `^gopls finds no problems`},
			{"execute_command", `{"command":"mv price/price.go price/price.txt"}`, ``},
			{"lsp_diagnostics", `{"path":"main.go"}`, `error: undefined: price.Gross`},
			{"execute_command", `{"command":"mv price/price.txt price/price.go"}`, ``},
			{"lsp_diagnostics", `{"path":"main.go"}`, `^gopls finds no problems`},
			{"apply_patch", `{"patch":"--- /dev/null\n+++ b/x/x.go\n@@ -0,0 +1,2 @@\n+package x\n+import _ \"example.com/shop/absent\"\n"}`, `New errors:\nx/x.go:2:\d+: error: could not import`},
			{"ast_edit", `{"path":"x","pattern":"package x","replacement":"package x; var","dry_run":false}`, `New errors:\nx/x.go:\d+:\d+: error: expected`},
			{"delete_file", `{"path":"x/x.go"}`, `^Deleted x/x.go.$`},
		}, flags...)
		r.wantIn(r.read("price/price.go"), byteOrderMark+"package price", "\r\n// Gross adds the tax.\r\nfunc Gross(net int) int { return net + 1 }\r\n")
		r.wantIn(r.read("main.go"), `println("😀é", price.Gross(2)`)
		r.compiles("go", "vet", "./...")
	})
}

func TestRealTypeScriptLanguageServer(t *testing.T) {
	inAndOutOfTheSandbox(t, func(r *rig, flags ...string) {
		r.write("tsconfig.json", `{"compilerOptions":{"strict":true,"noEmit":true,"lib":["es2022"],"module":"preserve"}}`)
		r.write("price.ts", "/** Adds the tax. */\r\nexport function total(net: number) { return net + 1; }\r\nexport const rate = 1;\r\n")
		r.write("odd.ts", byteOrderMark+"import { total } from './price';\nexport const odd = ['\u2028',\n  total(1)];\n")
		r.write("main.ts", "import { total } from './price';\nexport const shown = ['😀é', total(2)];\n")
		r.converse([]exchange{
			{"lsp_diagnostics", `{"path":"main.ts"}`, `^typescript finds no problems`},
			{"lsp_definition", `{"path":"main.ts","line":2,"column":29}`, `^price.ts:2:17: export function total`},
			{"lsp_references", `{"path":"main.ts","line":2,"symbol":"total"}`, `^main.ts:1:10: .*\nmain.ts:2:29: .*\nodd.ts:1:10: .*\nodd.ts:3:3: .*\nprice.ts:2:17: [^\n]*$`},
			{"lsp_hover", `{"path":"main.ts","line":2,"symbol":"total"}`, `total\(net: number\): number.*Adds the tax`},
			{"lsp_symbols", `{"path":"price.ts"}`, `^2:17 function total\n3:14 constant rate$`},
			{"lsp_symbols", `{"path":"main.ts","query":"rate"}`, `^price.ts:3:14: \w+ rate`},
			{"execute_command", `{"command":"mkdir new; echo \"import { total } from '../price'; total(3);\" > new/made.ts"}`, ``},
			{"lsp_rename", `{"path":"price.ts","line":2,"symbol":"total","new_name":"gross"}`, `^Changed main.ts.\nChanged new/made.ts.\nChanged odd.ts.\nChanged price.ts.$`},
			{"edit_file", `{"path":"main.ts","old_string":"(2)]","new_string":"(2), rate]"}`, `\nNew errors:\nmain.ts:2:39: error: Cannot find name 'rate'.$`},
			{"edit_file", `{"path":"main.ts","old_string":"export","new_string":"\nexport"}`, `^Edited main.ts at line 2.$`},
			{"lsp_code_actions", `{"path":"main.ts","line":3}`, `Update import from "./price" \[quickfix\]`},
			{"lsp_code_actions", `{"path":"main.ts","line":3,"apply":"Update import from \"./price\""}`, `^Changed main.ts.$`},
			{"lsp_code_actions", `{"path":"main.ts","line":3,"apply":"Convert named export to default export"}`, byCommand(flags, `^Changed main.ts.$`)},
			{"write_file", `{"path":"late.ts","content":"import { x } from './dep';\nexport const y: number = x;\n"}`, `New errors:\nlate.ts:1:19: error: Cannot find module`},
			{"execute_command", `{"command":"echo \"export const x = '';\" > dep.ts"}`, ``},
			{"lsp_diagnostics", `{"path":"late.ts"}`, `^late.ts:2:14: error: Type 'string'[^\n]*$`},
			{"execute_command", `{"command":"echo 'export const x = 11;' > dep.ts"}`, ``},
			{"lsp_diagnostics", `{"path":"late.ts"}`, `^typescript finds no problems`},
			{"execute_command", `{"command":"rm dep.ts"}`, ``},
			{"lsp_diagnostics", `{"path":"late.ts"}`, `Cannot find module`},
		}, flags...)
		testkit.Must(r, os.Remove(r.path("late.ts")))
		r.holds("odd.ts", byteOrderMark+"import { gross } from './price';\nexport const odd = ['\u2028',\n  gross(1)];\n")
		r.holds("price.ts", "/** Adds the tax. */\r\nexport function gross(net: number) { return net + 1; }\r\nexport const rate = 1;\r\n")
		r.compiles("tsc")
	})
}

func TestRealTypeScriptRenamesThroughImportsAndExports(t *testing.T) {
	r := newRig(t)
	r.write("~/.agentrc.lua", `enable_tool "lsp_*"`)
	r.write("tsconfig.json", `{"compilerOptions":{"strict":true,"noEmit":true,"module":"preserve"},"include":["src"]}`)
	r.write("node_modules/@s/dep/index.d.ts", "export declare const dep: number;\n")
	r.write("src/price.ts", "function total(n: number) { return n; }\nexport { total };\n")
	r.write("src/index.ts", "export { total } from './price';\n")
	r.write("src/main.ts", "import { total } from './index';\nimport { dep } from '@s/dep';\nimport { late } from '@s/late';\n({ total }).total(dep + late);\n")
	r.write("script.ts", "import { total } from './src/price';\n")
	r.converse([]exchange{
		{"lsp_diagnostics", `{"path":"src/main.ts"}`, `Cannot find module '@s/late'`},
		{"execute_command", `{"command":"cd node_modules/@s; mkdir late; echo 'export const late = 1' > late/index.d.ts"}`, ``},
		{"lsp_diagnostics", `{"path":"src/main.ts"}`, `finds no problems`},
		{"lsp_rename", `{"path":"src/main.ts","line":1,"symbol":"total","new_name":"gross"}`, `Changed src/price.ts.\n\[total is still in script.ts. [^\n]*$`},
		{"lsp_rename", `{"path":"src/main.ts","line":4,"symbol":"dep","new_name":"own"}`, `^Changed src/main.ts.$`},
	}, "--mode", "auto")
	r.holds("src/price.ts", "function gross(n: number) { return n; }\nexport { gross };\n")
	r.holds("src/index.ts", "export { gross } from './price';\n")
	r.holds("src/main.ts", "import { gross } from './index';\nimport { dep as own } from '@s/dep';\nimport { late } from '@s/late';\n({ total: gross }).total(own + late);\n")
	r.compiles("tsc")
}

func TestRealGoplsQuotesNoDeniedFile(t *testing.T) {
	inAndOutOfTheSandbox(t, func(r *rig, flags ...string) {
		r.write("go.mod", "module example.com/shop\n\ngo 1.24\n")
		r.write("vault/vault.go", "package vault\n\nconst Key = \"private\"\n\nfunc Get() string { return \"private\" }\n")
		r.write("main.go", "package main\n\nimport \"example.com/shop/vault\"\n\nconst key = vault.Key\n\nvar got = vault.Get()\n")
		r.converse([]exchange{
			{"lsp_hover", `{"path":"main.go","line":5,"symbol":"key"}`, `const key`},
			{"lsp_code_actions", `{"path":"main.go","line":7,"symbol":"Get","apply":"Inline call to Get"}`, `^no action`},
			{"edit_file", `{"path":"main.go","old_string":"key =","new_string":"key int ="}`, `^Edited`},
		}, append(flags, "--deny-dir", "vault")...)
		r.wantNotIn(strings.Join(r.last().ToolResults, "\n"), "private")
	})
}

// It says nothing while it looks for the project's files, so the rename comes first.
func TestRealPyright(t *testing.T) {
	inAndOutOfTheSandbox(t, func(r *rig, flags ...string) {
		r.write("lib.py", "def total(n: int) -> int:\n    return n\n")
		r.write("main.py", "from lib import total\nprint('😀', total(1))\n")
		r.converse([]exchange{
			{"lsp_rename", `{"path":"lib.py","line":1,"symbol":"total","new_name":"gross"}`, `^Changed lib.py.\nChanged main.py.$`},
			{"edit_file", `{"path":"main.py","old_string":"(1)","new_string":"('a')"}`, `\nNew errors:\nmain.py:2:18: error: Argument of type`},
			{"execute_command", `{"command":"echo 'def gross(n: str): pass' > lib.py"}`, ``},
			{"lsp_diagnostics", `{"path":"main.py"}`, `^pyright finds no problems`},
			{"execute_command", `{"command":"echo 'x = 1' > made.py; echo 'from made import x; print(x)' >> main.py"}`, ``},
			{"lsp_diagnostics", `{"path":"main.py"}`, `^pyright finds no problems`},
			{"execute_command", `{"command":"python3 -m venv --without-pip .venv; echo 'import late; print(late.x)' >> main.py"}`, ``},
			{"lsp_diagnostics", `{"path":"main.py"}`, `Import "late" could not be resolved`},
			{"execute_command", `{"command":"cd .venv/lib/*/site-packages; echo 'x = 1' > late.py"}`, ``},
			{"lsp_diagnostics", `{"path":"main.py"}`, `^pyright finds no problems`},
		}, flags...)
	})
}

// useRust puts first on PATH the toolchain that rust-analyzer belongs to.
func (r *rig) useRust() {
	program, err := exec.LookPath("rust-analyzer")
	testkit.Must(r, err)
	program, err = filepath.EvalSymlinks(program)
	testkit.Must(r, err)
	path := filepath.Dir(program) + ":" + os.Getenv("PATH")
	r.write("~/.agentrc.lua", fmt.Sprintf(`lsp "rust-analyzer" { timeout = 300, env = { PATH = %q, CARGO_NET_OFFLINE = "true" } }`, path))
	r.write("Cargo.toml", "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n")
}

// Only cargo check finds a borrow error.
func TestRealRustAnalyzer(t *testing.T) {
	inAndOutOfTheSandbox(t, func(r *rig, flags ...string) {
		r.project = r.path("../my café") // Rust's linker cannot write below a folder with a % in its name
		r.useRust()
		r.write("Cargo.lock", "# This file is automatically @generated by Cargo.\n# It is not intended for manual editing.\nversion = 4\n\n[[package]]\nname = \"shop\"\nversion = \"0.1.0\"\n")
		r.write("build.rs", "fn main() {}\n")
		r.write("src/price.rs", "pub fn total(_: String) {}\n")
		r.write("src/main.rs", "mod price;\nfn main() {\n    let s = String::new();\n    price::total(s);\n    drop(s);\n}\n")
		const main, moved = `{"path":"src/main.rs"}`, `^src/main.rs:5:10: error: use of moved value`
		r.converse([]exchange{
			{"lsp_diagnostics", main, moved},
			{"lsp_diagnostics", main, moved},
			{"execute_command", `{"command":"echo '// the end' >> src/main.rs"}`, ``},
			{"lsp_diagnostics", main, moved},
			{"lsp_diagnostics", `{"path":"src/price.rs"}`, `cargo check finds errors in src/main.rs, which can hide others\]$`},
			{"execute_command", `{"command":"sed -i 's/total(s)/total(s.clone())/' src/main.rs"}`, ``},
			{"lsp_diagnostics", main, `^rust-analyzer finds no problems`},
			{"execute_command", `{"command":"echo 'pub fn total(_: u8) {}' > src/price.rs"}`, ``},
			{"lsp_diagnostics", main, `^src/main.rs:4:18: error: [^\n]*(\n[^\n]*: hint: [^\n]*)*$`},
			{"execute_command", `{"command":"echo 'pub fn total(_: String) {}' > src/price.rs"}`, ``},
			{"lsp_rename", `{"path":"src/price.rs","line":1,"symbol":"total","new_name":"gross"}`, `^Changed src/main.rs.\nChanged src/price.rs.`},
			{"lsp_diagnostics", main, `^rust-analyzer finds no problems`},
			{"edit_file", `{"path":"src/main.rs","old_string":"s.clone()","new_string":"s"}`, `\nNew errors:\nsrc/main.rs:5:10: error: use of moved|has not answered yet`},
			{"lsp_diagnostics", main, moved},
			{"execute_command", `{"command":"echo 'fn main() { panic!() }' > build.rs"}`, ``},
			{"lsp_diagnostics", main, `may not have checked all of src/main.rs: .*build scripts`},
		}, flags...)
	})
}

func TestRealRustAnalyzerSaysWhenCargoCannotCheck(t *testing.T) {
	for name, spoil := range map[string]string{
		"no manifest": "rm Cargo.toml", "broken manifest": "echo oops >> Cargo.toml", "no lock file in the sandbox": "true",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.useRust()
			r.write("src/main.rs", "fn main() {}\n")
			r.converse([]exchange{
				{"execute_command", `{"command":"` + spoil + `"}`, ``},
				{"lsp_diagnostics", `{"path":"src/main.rs"}`, `\[rust-analyzer may not have checked all of src/main.rs: `},
			}, "--mode", "auto")
			t.Log(r.last().ToolResults[1])
		})
	}
}

// It is declared, and it publishes its diagnostics.
func TestRealLuaLanguageServer(t *testing.T) {
	r := newRig(t)
	r.write("~/.agentrc.lua", `lsp "lua" { command = "lua-language-server", args = { "--logpath=/tmp/luals", "--metapath=/tmp/meta" }, extensions = { "lua" },
		settings = { Lua = { diagnostics = { globals = { "known" } } } } }`)
	r.write("a.lua", "print(known, unknown)\n")
	r.converse([]exchange{
		{"lsp_diagnostics", `{"path":"a.lua"}`, "^a.lua:1:14: warning: Undefined global `unknown`.$"},
		{"edit_file", `{"path":"a.lua","old_string":"unknown)","new_string":"unknown"}`, `\nNew errors:\na.lua:1:\d+: error: Missed symbol`},
	}, "--mode", "auto")
}

// BenchmarkCheckedEdit times edits of this project's own source in the sandbox, once gopls is warm.
func BenchmarkCheckedEdit(b *testing.B) {
	modules, err := exec.Command("go", "env", "GOMODCACHE").Output()
	testkit.Must(b, err)
	for _, c := range [][2]string{{"unchecked", ""}, {"gopls", `lsp "gopls" { timeout = 300 }`}} {
		b.Run(c[0], func(b *testing.B) {
			r := newRig(b)
			r.env = append(r.env, "GOMODCACHE="+strings.TrimSpace(string(modules)))
			r.write("~/.agentrc.lua", c[1])
			for _, dir := range []string{"tools", "permissions"} {
				testkit.Must(b, os.CopyFS(r.path(dir), os.DirFS("../../"+dir)))
			}
			for _, name := range []string{"go.mod", "go.sum"} {
				content, err := os.ReadFile("../../" + name)
				testkit.Must(b, err)
				r.write(name, string(content))
			}
			const edits = 20
			mark := func(name string) exchange { return exchange{"write_file", `{"path":"` + name + `","content":""}`, ""} }
			story := []exchange{mark("cold"), {"lsp_diagnostics", `{"path":"tools/files/edit.go"}`, "no problems|unknown tool"}, mark("warm")}
			for n := range edits {
				args := fmt.Sprintf(`{"path":"tools/files/edit.go","old_string":"step := 1","new_string":"_ = %d\n\tstep := 1"}`, n)
				story = append(story, exchange{"edit_file", args, `^Edited [^\n]*$`})
			}
			r.converse(append(story, mark("done")), "--mode", "auto")
			at := func(name string) time.Time {
				info, err := os.Stat(r.path(name))
				testkit.Must(b, err)
				return info.ModTime()
			}
			b.ReportMetric(at("warm").Sub(at("cold")).Seconds(), "s/first-check")
			b.ReportMetric(float64(at("done").Sub(at("warm")).Milliseconds())/edits, "ms/edit")
		})
	}
}
