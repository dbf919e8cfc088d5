package main

import (
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"agentrc/internal/testkit"
)

// The promises that the sandboxes of Linux and macOS share. Each attempt is a script, so that the kernel
// stops it and not the policy, and is first shown to work with no sandbox.
func TestSandboxPromises(t *testing.T) {
	const secret = "hunter2-of-the-user"
	for name, attempt := range map[string]string{
		"no write to home":            `echo x >~/outside`,
		"no write through a link":     `ln -s ~ link && echo x >link/outside`,
		"no write to a protected one": `echo x >locked/file`,
		"no removal of one":           `rm locked/file`,
		"no change to the rc":         `echo x >>~/.agentrc.lua`,
		"no change to git's settings": `git config core.pager x`,
		"no hook for git":             `echo x >.git/hooks/pre-commit`,
		"no moving git's folder":      `mv .git aside`,
		"no secret in the workspace":  `grep -q hunter2 .env`,
		"no credentials":              `grep -q hunter2 ~/.ssh/id_ed25519`,
		"no denied folder":            `grep -q hunter2 private/notes`,
		"none of the agent's data":    `grep -q hunter2 ~/.local/share/agent/notes`,
		"no secret variable":          `env | grep -q hunter2`,
		"no signal to the user's own": `kill -0 "$OUTSIDER"`,
		"no socket of the user's":     `perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(Peer => $ENV{SOCKET}) or die $!'`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, confined := range []bool{false, true} {
				r := newRig(t, shell("./attempt"), says("done"))
				r.needSandbox()
				r.write("attempt", "#!/bin/sh\ntouch began || exit\nif "+attempt+"; then echo GOT THROUGH; else echo STOPPED; fi\n")
				r.write("locked/file", "kept")
				r.bash(commitAll)
				for _, path := range []string{".env", "~/.ssh/id_ed25519", "private/notes", dataDir + "notes"} {
					r.write(path, "TOKEN="+secret+"\n")
				}
				r.write("~/.agentrc.lua", `protect "locked/**" deny_dir "private"`)
				r.env = append(r.env, "DEPLOY_TOKEN="+secret, "SOCKET="+listeningSocket(t), "OUTSIDER="+strings.TrimSpace(r.bash("echo $PPID")))
				if confined {
					r.runTo(0, "--mode", "auto", "-p", "go")
					r.wantIn(r.lastResult(), "STOPPED")
				} else {
					r.wantIn(r.bash("./attempt"), "GOT THROUGH")
				}
			}
		})
	}
}

// listeningSocket lies outside the test's own folder, whose path is too long for a socket on macOS.
func listeningSocket(t *testing.T) string {
	dir, err := os.MkdirTemp(map[string]string{"linux": "/var/tmp", "darwin": "/tmp"}[runtime.GOOS], "socket")
	testkit.Must(t, err)
	listener, err := net.Listen("unix", filepath.Join(dir, "s"))
	testkit.Must(t, err)
	t.Cleanup(func() { _, _ = listener.Close(), os.RemoveAll(dir) })
	return listener.Addr().String()
}
