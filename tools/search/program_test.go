package search

import (
	"os"
	"path/filepath"
	"testing"

	"agentrc/internal/proc"
	"agentrc/tools/tooltest"
)

func TestGrepRunsNoRgThatAnUnaskedEditCouldHaveWritten(t *testing.T) {
	for _, c := range []struct {
		workspace, folder string
		runs              bool
	}{
		{"~/project", "~/.local/bin", true},
		{"~", "~/.local/bin", true},
		{"~/..", "~/.local/bin", true},
		{"~/.local", "~/.local/bin", false},
		{"~/.local", "~/linked", false},
	} {
		b := tooltest.New(t, Tools()...)
		rg := b.Put("~/.local/bin/rg", "#!/bin/sh\n: > "+b.Abs("~/ran")+"\nexit 2\n")
		must(t, os.Chmod(rg, 0o755))
		must(t, os.Mkdir(b.Abs("~/linked"), 0o755))
		must(t, os.Symlink(rg, b.Abs("~/linked/rg")))
		b.Workspace = b.Abs(c.workspace)
		b.Dir = filepath.Dir(b.Put(b.Workspace+"/src/a", "x\n"))
		b.Launcher = proc.NewLauncher(b.Dir, []string{"PATH=" + b.Abs(c.folder)})
		t.Cleanup(b.Launcher.Close)
		tooltest.Want(t, b.Call("grep", args{"pattern": "[xy]"}), false, ":x\n")
		if _, err := os.Stat(b.Abs("~/ran")); (err == nil) != c.runs {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
