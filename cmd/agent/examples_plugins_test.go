package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/testkit"
)

func examplePlugins(t *testing.T) (names []string) {
	entries, err := os.ReadDir("../../examples/plugins")
	testkit.Must(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (r *rig) examplePlugin(name string) string { return r.example(filepath.Join("plugins", name)) }

// usePlugin loads an example by its path. options is the inside of a Lua table.
func (r *rig) usePlugin(name, options string) {
	r.write("~/.agentrc.lua", r.read("~/.agentrc.lua")+
		`plugin "`+name+`" { path = "`+r.examplePlugin(name)+`", `+options+" }\n")
}

func TestExamplePluginsPassTheirTests(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, name := range examplePlugins(t) {
		r.wantIn(r.runTo(0, "test", r.examplePlugin(name)), "  ok ", " 0 failed")
		r.wantIn(readDoc(t, "examples/README.md"), "](plugins/"+name+")")
	}
}

func TestExamplePluginsInstallSideBySide(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("Hello."))
	r.bash("mkdir -p ~/src/examples; cp -R '" + r.example("plugins") + "' ~/src/examples; cd ~/src; " + commitAll)
	complaint := r.lastError(exitFailure, "plugin", "add", r.path("~/src"), "--folder", "examples/typo")
	r.wantIn(complaint, "has no folder examples/typo")
	for _, name := range examplePlugins(t) {
		added := r.runTo(0, "plugin", "add", r.path("~/src"), "--folder", "examples/plugins/"+name, "--trust")
		r.wantIn(added, "Installed "+name+" at ")
	}
	r.runTo(0, "-p", "/style terse")
	stdout, stderr, status := r.run("-p", "hello")
	if stdout != "Hello.\n" || status != 0 || strings.Contains(stderr, "arning") {
		t.Errorf("status %d:\n%s%s", status, stdout, stderr)
	}
	r.wantIn(taskOf(r.last()), "as few words")
}

// A plugin's own test stubs commands, files and the clock. Here they are real.
func TestExamplePluginsDriveALiveSession(t *testing.T) {
	t.Parallel()
	r := newRig(t, says("First answer."), says("THE-BRIEF"), says("Taken over."), says("Heard the file."))
	r.write("~/bin/notify-send", "#!/bin/sh\necho \"$2\" >>~/notified\n")
	r.env = append(r.env, "PATH="+r.path("~/bin")+":"+os.Getenv("PATH"))
	for _, name := range []string{"handoff", "trigger", "notify"} {
		r.usePlugin(name, "")
	}
	c := r.repl()
	c.say("OLD-TALK", "First answer.")
	c.say("/handoff go on", "Taken over.")
	r.wantIn(taskOf(r.last()), "THE-BRIEF", "Your task: go on")
	r.wantNotIn(taskOf(r.last()), "OLD-TALK")

	c.say("/trigger", "Each text")
	r.write("~/.agent-trigger", "FROM-OUTSIDE\n")
	c.WaitFor("Heard the file.")
	r.wantIn(taskOf(r.last()), "FROM-OUTSIDE")
	testkit.Eventually(t, "the notification", func() bool { return strings.Contains(r.read("~/notified"), "Done: Heard") })
	r.wantText(r.bash("ls -A ~ | grep -c agent-trigger || true"), "0\n")
}

func TestExampleIdleCompactCompactsAtThePrompt(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("word ", 500)
	r := newRig(t, says(long+"One."), says(long+"Two."), says("THE-SUMMARY"), says("Three."))
	r.runTo(0, "-p", "first")
	r.usePlugin("idle-compact", "minutes = 0.001, share = 0")
	c := r.repl("-c")
	c.Type("second" + termtest.Enter)
	c.WaitFor("Compacted")
	c.say("third", "Three.")
	r.wantIn(string(r.model.Requests()[3].Body), "THE-SUMMARY")
}
