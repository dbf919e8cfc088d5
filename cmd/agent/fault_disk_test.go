package main

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/testkit"
)

// mounted is a shell that has mounts of its own, which bind root as they do anyone.
// Its rig reads and writes the files that the shell sees.
type mounted struct {
	*rig
	in  io.Writer
	out *bufio.Reader
}

func (r *rig) withMounts(mounts []string, program ...string) *exec.Cmd {
	if runtime.GOOS != "linux" {
		r.Skip("only bubblewrap can make such mounts")
	}
	testkit.NeedSandbox(r, exec.Command("bwrap", "--dev-bind", "/", "/", "true").Run())
	cmd := exec.Command("bwrap", append(append([]string{"--dev-bind", "/", "/", "--die-with-parent"}, mounts...), program...)...)
	cmd.Dir, cmd.Env = r.project, r.env
	return cmd
}

func (r *rig) mount(mounts ...string) mounted {
	cmd := r.withMounts(mounts, "bash")
	in, err := cmd.StdinPipe()
	testkit.Must(r, err)
	out, err := cmd.StdoutPipe()
	testkit.Must(r, err)
	testkit.Must(r, cmd.Start())
	r.Cleanup(func() { _, _ = in.Close(), cmd.Wait() })
	inside := *r
	m := mounted{&inside, in, bufio.NewReader(out)}
	root, _ := m.sh("printf /proc/$$/root")
	m.home, m.project = root+r.home, root+r.project
	return m
}

// sh returns both streams of a line as one.
func (m mounted) sh(line string) (output string, status int) {
	m.Helper()
	fmt.Fprintf(m.in, "{ %s\n} </dev/null 2>&1; printf '\\0%%d\\0' $?\n", line)
	output, _ = m.out.ReadString(0)
	number, err := m.out.ReadString(0)
	testkit.Must(m, err)
	status, err = strconv.Atoi(strings.TrimSuffix(number, "\x00"))
	testkit.Must(m, err)
	return strings.TrimSuffix(output, "\x00"), status
}

// want runs a line that must end with a status, and say some things.
func (m mounted) want(status int, line string, said ...string) string {
	m.Helper()
	output, got := m.sh(line)
	if got != status {
		m.Fatalf("%s: status %d, want %d:\n%s", line, got, status, output)
	}
	m.wantIn(output, said...)
	return output
}

const smallDisk = 2 << 20

func smallDiskAt(dir string) []string {
	return []string{"--size", strconv.Itoa(smallDisk), "--tmpfs", dir}
}

// fill leaves some pages free on the small disk at dir, until the file dir/filler is removed.
func (m mounted) fill(dir string, pages int) {
	m.Helper()
	m.want(1, fmt.Sprintf("head -c %d /dev/zero >%s/filler", smallDisk+1, dir), "No space left")
	m.want(0, fmt.Sprintf("truncate -s -%d %s/filler", pages*os.Getpagesize(), dir))
}

// The disk runs out a page later each time, until the work is done.
func TestAFullDiskLosesNothing(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ disk, dir, prompt string }{
		{"home", "~", "round 2 from 1"}, {"project", ".", "round 2 from 1"}, {"home", "~", "/undo"}, {"project", ".", "/undo"},
	} {
		t.Run(c.disk+" "+c.prompt, func(t *testing.T) {
			t.Parallel()
			r := newRigWith(t, llmtest.StartFunc(playRound))
			r.env = append(r.env, "PATH="+r.home+":"+os.Getenv("PATH"))
			m := r.mount(smallDiskAt(map[string]string{"home": r.home, "project": r.project}[c.disk])...)
			m.write("~/mark", "#!/bin/sh\n")
			m.write("~/.agentrc.lua", `allow_commands "mark *"; set { mode = "edit" }`)
			for name, content := range generation(0) {
				m.write(name, content)
			}
			m.want(0, "agent --session s -p 'round 1 from 0'")
			saved := t.TempDir()
			m.want(0, "cp -a ~/.local . "+saved)
			goal := map[bool]int{true: 0, false: 2}[c.prompt == "/undo"]

			for pages := 0; ; pages++ {
				m.fill(c.dir, pages)
				output, status := m.sh(fmt.Sprintf("agent --session s -p '%s'", c.prompt))
				m.want(0, "rm "+c.dir+"/filler")
				files, full := m.tree("."), strings.Contains(output+m.read(sessionLog), "no space left on device")
				done := maps.Equal(files, generation(goal))
				if !done && !maps.Equal(files, generation(1)) || status > 1 || !full && (status != 0 || !done) {
					t.Fatalf("with %d pages: status %d, %s\n%q", pages, status, output, files)
				}
				// With room again, the log is sound and agrees with the files.
				m.wantNotIn(m.want(0, "agent --session s -p /compact"), "damaged", "killed")
				turns := strings.Count(m.read(sessionLog), `"kind":"prompt"`) - strings.Count(m.read(sessionLog), `"kind":"undone"`)
				if turns > 0 {
					m.want(0, fmt.Sprintf("agent --session s -p '/undo %d'", turns))
				}
				if files := m.tree("."); !maps.Equal(files, generation(0)) {
					t.Fatalf("with %d pages, after %s\nan undo of it all leaves %q", pages, output, files)
				}
				if !full && pages == 0 {
					t.Fatal("the disk was not full")
				} else if !full {
					t.Logf("%d pages are enough", pages)
					return
				}
				m.want(0, fmt.Sprintf("rm -r ~/.local ./* && cp -a %s/.local ~ && cp -a %[1]s/* .", saved))
			}
		})
	}
}

func TestAFullDiskKeepsTheSmallFiles(t *testing.T) {
	t.Parallel()
	r := newRig(t, call("remember", "title", "old", "body", "kept"), says("done"), call("remember", "title", "new", "body", "lost"))
	m := r.mount(smallDiskAt(r.home)...)
	m.write("~/.config/agent/settings.json", "{ \"bell\": false } // mine\n")
	m.write(".agentrc.lua", `skill "keep" { run = function(ctx) agent.store.set("k", ctx.args) end }`)
	m.want(0, "agent trust && agent -p go && agent -p '/keep old'")
	before := m.tree("~/")
	m.fill("~", 0)
	m.want(0, "agent --no-session -p go")
	m.wantIn(m.last().ToolResults[0], "no space left on device")
	m.want(1, "agent --no-session -p '/keep new'", "no space left on device")
	m.want(1, "agent -p go", "cannot write the session log", "no space left on device", "--no-session")
	m.write(".agentrc.lua", "")
	m.want(1, "agent trust", "no space left on device")
	after := m.tree("~/")
	for name, content := range before {
		if after[name] != content && !strings.Contains(name, "index") {
			t.Errorf("%s was %q, and is %q", name, content, after[name])
		}
	}
}

func TestAReadOnlyHome(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write("~/.agentrc.lua", `allow_commands "touch *"; set { mode = "edit" }`)
	r.run("--session", "s", "-p", "earlier")
	readOnly := []string{"--ro-bind", r.home, r.home}
	m := r.mount(readOnly...)
	m.want(0, "agent check && agent explain 'touch a' && agent sessions && agent sessions show s", "allow", "earlier")
	m.want(1, "agent -p go", "read-only file system", "--no-session")
	m.want(1, "agent -c -p go", "read-only file system")
	if requests := len(r.model.Requests()); requests != 1 {
		t.Errorf("%d requests were sent that no log holds", requests-1)
	}

	for i, way := range []string{"agent --no-session", "XDG_DATA_HOME=" + t.TempDir() + " agent"} {
		name := fmt.Sprint("made", i)
		r.model.Push(call("write_file", "path", name, "content", "x"), shell("touch "+name+".too"), call("remember", "title", "a", "body", "b"))
		m.want(0, way+" -p go", "done")
		if !r.exists(name) || !r.exists(name+".too") {
			t.Errorf("%s did no work: %q", way, r.last().ToolResults)
		}
		r.wantIn(r.last().ToolResults[2], "read-only file system")
	}

	c := console{termtest.Start(t, r.withMounts(readOnly, "agent"), 100, 40)}
	c.idle()
	c.say("go", "--no-session")
	c.WaitFor("the input history is not being saved")
	if status := c.quit(); status != 0 || !c.Restored() {
		t.Errorf("status %d, terminal restored: %v", status, c.Restored())
	}
}

func TestAWorkspaceDeletedInMidTurn(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"edit", "auto"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			var r *rig
			steps := []llmtest.Step{
				call("write_file", "path", "a", "content", "x"), shell("touch b"),
				call("read_file", "path", "a"), call("edit_file", "path", "a", "old_string", "x", "new_string", "y"),
				call("write_file", "path", "sub/c", "content", "x"), call("list_files"), call("grep", "pattern", "x"), shell("touch b"), shell("ls"),
			}
			r = newRigWith(t, llmtest.StartFunc(func(request *llmtest.Request) llmtest.Step {
				done := len(request.ToolResults)
				if done == 2 {
					if err := os.RemoveAll(r.project); err != nil {
						t.Error(err)
					}
				}
				return append(steps, says("done"))[done]
			}))
			if mode == "auto" {
				r.needSandbox()
			}
			r.bash("git init -q")
			r.write("~/.agentrc.lua", `allow_commands "touch *"`)
			if stdout, stderr, status := r.run("--session", "s", "--mode", mode, "-p", "go"); status != 0 || stdout != "done\n" {
				t.Fatalf("status %d, %q, %s", status, stdout, stderr)
			}
			for _, result := range r.last().ToolResults[2:] {
				r.wantIn(result, "no longer exists")
			}
			if r.exists(".") {
				t.Errorf("the workspace is back, with %q", r.tree("."))
			}

			r.project = t.TempDir()
			if _, stderr, status := r.run("--resume", "s", "-p", "again"); status != exitUsage {
				t.Errorf("status %d: %s", status, stderr)
			} else {
				r.wantIn(stderr, "pass -C")
			}
			if stdout, stderr, _ := r.run("--resume", "s", "-C", r.project, "-p", "again"); stdout != "done\n" {
				t.Errorf("%q, %s", stdout, stderr)
			}
		})
	}
}
