package main

import (
	"bufio"
	"fmt"
	"image"
	"image/jpeg"
	"math"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/testkit"
	"agentrc/tools/tooltest"
)

func fileWorkloads() []workload {
	return []workload{
		{"Unsaved buffer", "lines", 2_000, func(*input) {}, []feature{
			{"`edit_file`", []via{viaACP}, func(t *trial) {
				saved := strings.Repeat("a line of the file as it was saved\n", t.n) + "theVeryEnd\n"
				t.write("open.txt", saved)
				long := time.Now().Add(-time.Hour)
				testkit.Must(t, os.Chtimes(t.path("open.txt"), long, long))
				t.buffer = "typed\n" + saved
				t.timeEdit("open.txt")
				t.holds(t.read("open.txt"), "typed")
			}},
		}},
		{"Repository", "files", 10_000, makeRepository, []feature{
			{"start", viaAll, func(t *trial) { t.timeStart("--mode", "auto") }},
			{"the first command ever", []via{viaREPL}, func(t *trial) {
				testkit.Must(t, os.RemoveAll(t.path(dataDir+"workspaces")))
				t.open("--mode", "auto")
				t.timed(t.changeByCommand)
			}},
			{"a session's first command", viaAll, func(t *trial) {
				t.openWarm()
				t.timed(t.changeByCommand)
			}},
			{"a later command", []via{viaREPL, viaACP}, func(t *trial) {
				t.openWarm()
				t.changeByCommand()
				t.timed(t.changeByCommand)
			}},
			{"`/diff`", viaPrompts, func(t *trial) {
				t.openWarm()
				t.changeByCommand()
				t.timed(func() { t.send("/diff", t.lastChange()) })
			}},
			{"`/undo`", viaPrompts, func(t *trial) {
				t.openWarm()
				t.changeByCommand()
				change := t.lastChange()
				t.timeUndo()
				t.wantNotIn(t.read("NEWS"), change)
			}},
			{"`list_files`", viaAll, func(t *trial) { t.timeUse("list_files", tooltest.Args{"pattern": "**/needle*.go"}, needleFile) }},
			{"`grep` for a rare word", viaAll, func(t *trial) {
				t.timeUse("grep", tooltest.Args{"pattern": "FindTheNeedle"}, needleFile)
			}},
			{"the same, with `context`", viaAll, func(t *trial) {
				t.timeUse("grep", tooltest.Args{"pattern": "FindTheNeedle", "context": 2}, "package internal")
			}},
			{"`grep` for a common pattern", []via{viaPrint}, func(t *trial) { t.timeUse("grep", tooltest.Args{"pattern": `func [A-Z]\w+\(`}, "func ") }},
			{"`grep` for a word in any case, with no `rg`", []via{viaLua}, grepWithoutRg(`(?i)func \w+needle\(`)},
			{"`grep` for a pattern with no literal text", []via{viaLua}, grepWithRg(`([A-Z][a-z]+){3}\W{3}`)},
			{"`grep` for that, with no `rg`", []via{viaLua}, grepWithoutRg(`([A-Z][a-z]+){3}\W{3}`)},
			{"the menu after `@`, in a folder with a tenth of them", []via{viaREPL}, func(t *trial) {
				t.timeKeys("@assets/", "> assets/")
			}},
			{"`fs.glob`", []via{viaLua}, func(t *trial) {
				t.timed(func() { t.holds(t.lua(`print(fs.glob("**/needle*.go")[1])`), needleFile) })
			}},
			{"a subagent in a worktree, and `agent.apply`", []via{viaLua}, func(t *trial) {
				name := fmt.Sprint("new-", t.serial)
				t.open("--mode", "auto")
				t.model.Push(writes(name, "from the worktree\n"))
				t.timed(func() { t.lua(`assert(agent.apply(agent.run("go", { worktree = true }).patch))`) })
				t.holds(t.read(name), "from the worktree")
			}},
		}},
		// The code tools take 50,000 files at most.
		{"Smaller repository", "files", 1000, makeRepository, []feature{
			{"`repo_map`", []via{viaREPL, viaLua}, func(t *trial) {
				t.needs("ast-grep")
				t.timeUse("repo_map", tooltest.Args{"query": "needle"}, "FindTheNeedle")
			}},
			{"`ast_grep`", []via{viaPrint}, func(t *trial) {
				t.needs("ast-grep")
				t.timeUse("ast_grep", tooltest.Args{"pattern": "func FindTheNeedle() {}", "language": "go"}, needleFile)
			}},
		}},
		{"One line", "MB", 5, func(in *input) { in.write("bundle.js", in.oneLine(in.n*1e6)+"theVeryEnd(0)") }, []feature{
			// A script gets a file whole, which the larger one is too large for.
			{"`read_file`", []via{viaREPL, viaPrint, viaACP}, func(t *trial) { t.timeUse("read_file", tooltest.Args{"path": "bundle.js"}, "function") }},
			{"`grep`", viaAll, func(t *trial) { t.timeUse("grep", tooltest.Args{"pattern": "theVeryEnd"}, "bundle.js:1") }},
			{"`grep` in any case", []via{viaPrint}, func(t *trial) { t.timeUse("grep", tooltest.Args{"pattern": "(?i)theveryend"}, "bundle.js:1") }},
			{"`edit_file`", viaAll, func(t *trial) { t.timeEdit("bundle.js") }},
			{"`@path`", []via{viaREPL}, func(t *trial) {
				t.open()
				t.timed(func() { t.turn("explain @bundle.js please") })
				t.holds(string(t.last().Body), t.read("bundle.js")[:8])
			}},
		}},
		{"Source file", "kB", 500, func(in *input) { in.write("big.go", in.code(in.n*1000)+"theVeryEnd(0)\n") }, []feature{
			{"`read_file` of its end", viaAll, func(t *trial) {
				t.timeUse("read_file", tooltest.Args{"path": "big.go", "offset": strings.Count(t.read("big.go"), "\n")}, "theVeryEnd")
			}},
			{"`edit_file`", viaAll, func(t *trial) { t.timeEdit("big.go") }},
			{"the same, with the wrong indentation", viaAll, func(t *trial) {
				t.write("copy.go", t.read("big.go")+"func last() {\n\tone()\n\ttwo()\n}\n")
				t.timeUse("edit_file", tooltest.Args{"path": "copy.go", "old_string": "  one()\n  two()", "new_string": "  both()"})
				t.holds(t.read("copy.go"), "\tboth()")
			}},
			{"the same, as 20 `edits`", viaAll, func(t *trial) {
				content, edits := t.read("big.go"), []tooltest.Args{}
				for i := range 20 {
					content += fmt.Sprintf("before(%d)\n", i)
					edits = append(edits, tooltest.Args{"old_string": fmt.Sprintf("before(%d)", i), "new_string": "after()"})
				}
				t.write("copy.go", content)
				t.timeUse("edit_file", tooltest.Args{"path": "copy.go", "edits": edits})
				t.wantCount(t.read("copy.go"), "after()", 20)
			}},
			{"an edit that misses", []via{viaPrint}, func(t *trial) {
				t.timeUse("edit_file", tooltest.Args{"path": "big.go", "old_string": t.code(400), "new_string": ""}, "old_string")
			}},
			{"`edit_file` of every function", viaAll, func(t *trial) {
				t.write("copy.go", t.read("big.go"))
				t.timeUse("edit_file", tooltest.Args{"path": "copy.go", "old_string": "return nil", "new_string": "return done()", "replace_all": true})
				t.holds(t.read("copy.go"), "return done()")
			}},
		}},
		{"Notebook", "cells with a plot", 30, nil, []feature{
			{"`read_file`", viaAll, func(t *trial) {
				t.writeNotebook()
				t.timeUse("read_file", tooltest.Args{"path": "study.ipynb"}, "plot(0)")
			}},
			{"`edit_file`", viaAll, func(t *trial) {
				t.writeNotebook()
				t.timeUse("edit_file", tooltest.Args{"path": "study.ipynb", "old_string": "plot(7)", "new_string": "draw(7)"})
				t.holds(t.read("study.ipynb"), "draw(7)")
			}},
		}},
		{"Photograph", "megapixels", 2, makePhotograph, []feature{
			{"`read_file`", viaPrompts, func(t *trial) {
				t.timeUse("read_file", tooltest.Args{"path": "photo.jpg"})
				if len(t.last().Images) != 1 {
					t.Fatalf("%d images", len(t.last().Images))
				}
			}},
		}},
		{"New file", "kB", 50, widenWindow, []feature{
			{"`write_file`", viaAll, func(t *trial) {
				name := fmt.Sprintf("new%d.go", t.serial)
				t.timeUse("write_file", tooltest.Args{"path": name, "content": t.code(t.n*1000) + "theVeryEnd"})
				t.holds(t.read(name), "theVeryEnd")
			}},
		}},
		{"Patch", "files", 50, widenWindow, []feature{
			{"`apply_patch`", viaAll, func(t *trial) {
				t.timeUse("apply_patch", tooltest.Args{"patch": t.patch()})
				t.holds(t.read(fmt.Sprintf("src/f%d.go", t.n-1)), "// patched")
			}},
			{"the same, until its diff is shown for approval", []via{viaREPL}, func(t *trial) {
				t.open()
				t.model.Push(call("apply_patch", "patch", t.patch()))
				var shown string
				t.timed(func() {
					t.screen.press("go" + termtest.Enter)
					shown = t.screen.await(fmt.Sprintf("src/f%d.go", t.n-1))
				})
				if t.holds(shown, "patched"); !strings.Contains(shown, "n  No") {
					t.screen.await("n  No")
				}
				t.screen.send("n", "done")
			}},
			{"the same, then `verify` with `keep_tests`", []via{viaPrint}, func(t *trial) {
				t.write("~/verify.lua", `verify { "touch verified", keep_tests = true }`)
				testkit.Must(t, os.RemoveAll(t.path("verified")))
				patch := t.patch()
				t.open("--mode", "auto", "--rc", t.path("~/verify.lua"))
				t.timed(func() { t.use("apply_patch", tooltest.Args{"patch": patch}) })
				if !t.exists("verified") {
					t.Fatal("nothing was verified")
				}
			}},
			{"`/diff`", viaPrompts, func(t *trial) {
				t.open("--mode", "auto")
				t.use("apply_patch", tooltest.Args{"patch": t.patch()})
				t.timed(func() { t.send("/diff", fmt.Sprintf("src/f%d.go", t.n-1)) })
			}},
			{"`/undo`", viaPrompts, func(t *trial) {
				t.open("--mode", "auto")
				t.use("apply_patch", tooltest.Args{"patch": t.patch()})
				t.holds(t.read("src/f0.go"), "// patched")
				t.timeUndo()
				t.wantNotIn(t.read("src/f0.go"), "// patched")
			}},
		}},
	}
}

const needleFile = "services/search/internal/needle.go"

func grepWithRg(pattern string) func(*trial) {
	return func(t *trial) {
		t.needs("rg")
		t.timeUse("grep", tooltest.Args{"pattern": pattern}, needleFile)
	}
}

func grepWithoutRg(pattern string) func(*trial) {
	return func(t *trial) {
		t.hide("rg")
		t.timeUse("grep", tooltest.Args{"pattern": pattern}, needleFile)
	}
}

// makeRepository commits files of 2 kB on average in a tree of uneven depth, and adds ignored ones.
func makeRepository(in *input) {
	in.bash("git init -q -b main")
	importer := exec.Command("git", "-c", "core.compression=1", "fast-import", "--quiet")
	importer.Dir, importer.Env = in.project, in.env
	pipe, err := importer.StdinPipe()
	testkit.Must(in, err)
	testkit.Must(in, importer.Start())
	stream := bufio.NewWriter(pipe)
	fmt.Fprint(stream, "commit refs/heads/main\ncommitter test <test@example.com> 0 +0000\ndata 0\n")
	add := func(name, content string) {
		fmt.Fprintf(stream, "M 644 inline %s\ndata %d\n%s\n", name, len(content), content)
	}
	add(".gitignore", "node_modules/\n*.log\n/build\n.env\n")
	add("NEWS", "")
	add(needleFile, "package internal\n\nfunc FindTheNeedle() {}\n")
	folders := []string{"services", "web", "tools", "libs", "docs"}
	for i := range in.n * 9 / 10 {
		if in.random.IntN(10) == 0 {
			parent := in.pick(folders...)
			for strings.Count(parent, "/") > 5 {
				parent = path.Dir(path.Dir(parent))
			}
			folders = append(folders, parent+"/"+in.word())
			if in.random.IntN(50) == 0 {
				add(folders[len(folders)-1]+"/.gitignore", in.fill("*._\n/_-out/\n"))
			}
		}
		extension := in.pick(".go", ".go", ".ts", ".ts", ".py", ".md")
		content := in.source(extension, in.around(1800))
		if extension == ".go" {
			content = in.fill("package _\n\n") + content
		}
		add(fmt.Sprint(folders[len(folders)-1], "/", in.word(), i, extension), content)
	}
	for i := range in.n / 10 {
		add(fmt.Sprintf("assets/%s-%d.svg", in.word(), i), in.fill(`<svg id="_"><title>_ _</title></svg>`))
	}
	testkit.Must(in, stream.Flush())
	testkit.Must(in, pipe.Close())
	testkit.Must(in, importer.Wait())
	for i := range in.n / 20 {
		in.write(fmt.Sprintf("web/node_modules/p%d/f%d.js", i/20, i), in.source(".ts", 500))
	}
	// Files from the second in which the index was written would all look changed to git.
	in.bash("git reset -q --hard && sleep 1 && git status --short && sync")
}

// openWarm opens the interface in a workspace in which the agent has run a command before.
func (t *trial) openWarm() {
	if !t.exists("~/warm") {
		t.model.Push(shell("echo >> NEWS"), says("done"))
		t.exec("--mode", "auto", "-p", "go")
		t.write("~/warm", "")
	}
	t.open("--mode", "auto")
}

func (t *trial) lastChange() string { return fmt.Sprintf("change%dof%dx", t.turns, t.serial) }

func (t *trial) changeByCommand() {
	t.turns++
	change := t.lastChange()
	t.turns--
	t.use("execute_command", tooltest.Args{"command": "echo " + change + " >> NEWS"})
	t.holds(t.read("NEWS"), change)
}

// timeUndo leaves out the time for which the REPL will take no answer.
func (t *trial) timeUndo() {
	if t.via != viaREPL {
		t.timed(func() { t.send("/undo", "Undo is done") })
		return
	}
	var shown string
	t.timed(func() {
		t.screen.press("/undo" + termtest.Enter)
		shown = t.screen.await("Undo?")
	})
	if !strings.Contains(shown, "n  No") { // the choices wait for the reader
		t.screen.await("n  No")
	}
	asking := t.took
	t.timed(func() { t.send("y", "Undo is done") })
	t.took += asking
}

func (t *trial) timeEdit(name string) {
	content := t.read(name)
	old, next := content[strings.LastIndex(content, "theVeryEnd"):], fmt.Sprintf("theVeryEnd(%d)\n", t.serial)
	t.timeUse("edit_file", tooltest.Args{"path": name, "old_string": old, "new_string": next})
	t.holds(t.read(name), next)
}

// patch writes files, and returns a patch with three hunks for each.
func (t *trial) patch() string {
	var patch strings.Builder
	for i := range t.n {
		name, content := fmt.Sprintf("src/f%d.go", i), t.code(6000)
		t.write(name, content)
		lines := slices.Collect(strings.Lines(content))
		fmt.Fprintf(&patch, "--- a/%s\n+++ b/%[1]s\n", name)
		for _, at := range []int{10, 40, 70} {
			fmt.Fprintf(&patch, "@@ -%d,7 +%[1]d,7 @@\n %s-%s+// patched\n %s", at+1, strings.Join(lines[at:at+3], " "), lines[at+3], strings.Join(lines[at+4:at+7], " "))
		}
	}
	return patch.String()
}

func (t *trial) writeNotebook() {
	const cell = `{"cell_type": "code", "execution_count": 1, "metadata": {}, "source": ["plot(%d)"],
		"outputs": [{"output_type": "display_data", "metadata": {}, "data": {"image/png": %q}}]}`
	var cells []string
	for i := range t.n {
		cells = append(cells, fmt.Sprintf(cell, i, strings.Repeat("iVBO", 5000)))
	}
	t.write("study.ipynb", `{"cells": [`+strings.Join(cells, ",\n")+`], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}`)
}

// makePhotograph draws gradients with some grain.
func makePhotograph(in *input) {
	side := int(math.Sqrt(float64(in.n) * 1e6))
	picture := image.NewRGBA(image.Rect(0, 0, side, side))
	for i := range picture.Pix {
		picture.Pix[i] = byte((i/4%side+i%4*i/4/side)*200/side + in.random.IntN(12))
	}
	var encoded strings.Builder
	testkit.Must(in, jpeg.Encode(&encoded, picture, nil))
	in.write("photo.jpg", encoded.String())
}

func (w *writer) oneLine(size int) string {
	return repeat(size, func() string { return w.fill("function _(_,_){return _._(_)||{_:'_'}};") })
}

func (t *trial) needs(program string) {
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(err)
	}
}

// hide takes one program off the PATH, by putting links to its neighbours in their folder's place.
func (t *trial) hide(program string) {
	folders := filepath.SplitList(os.Getenv("PATH"))
	for i, folder := range folders {
		if _, err := exec.LookPath(filepath.Join(folder, program)); err != nil {
			continue
		}
		folders[i] = t.TempDir()
		neighbours, err := os.ReadDir(folder)
		testkit.Must(t, err)
		for _, entry := range neighbours {
			if name := entry.Name(); name != program {
				testkit.Must(t, os.Symlink(filepath.Join(folder, name), filepath.Join(folders[i], name)))
			}
		}
	}
	t.env = append(t.env, "PATH="+strings.Join(folders, ":"))
}
