package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"agentrc/internal/proc"
)

const (
	fetchTimeout   = 5 * time.Minute
	downloadPrefix = ".download-"
)

// Download is a plugin that has been fetched, and that nothing loads until it is installed.
type Download struct {
	Pin Pin
	// Dir holds its files.
	Dir string

	scratch  string
	launcher *proc.Launcher
}

// Fetch downloads the pin's commit or, if it has none, what its Rev names now. The caller closes the result.
func (s Store) Fetch(ctx context.Context, pin Pin) (*Download, error) {
	if err := os.MkdirAll(s.root(), 0o700); err != nil {
		return nil, err
	}
	s.sweep()
	scratch, err := os.MkdirTemp(s.root(), downloadPrefix)
	if err != nil {
		return nil, err
	}
	d := &Download{Pin: pin, Dir: filepath.Join(scratch, "files"), scratch: scratch, launcher: s.Launcher}
	if err := d.fetch(ctx); err != nil {
		d.Close()
		return nil, fmt.Errorf("cannot fetch %s: %w", pin.Source(), err)
	}
	return d, nil
}

// sweep removes the downloads that a kill has left. A younger one may be waiting for an answer.
func (s Store) sweep() {
	entries, _ := os.ReadDir(s.root())
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), downloadPrefix) && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(s.root(), entry.Name())) // the next fetch tries again
		}
	}
}

// Close removes what has not been installed.
func (d *Download) Close() {
	_ = os.RemoveAll(d.scratch) // or else a later sweep does
}

func (d *Download) fetch(ctx context.Context) error {
	if err := os.Mkdir(d.Dir, 0o755); err != nil {
		return err
	}
	if _, err := d.offline(ctx, "init", "--quiet", "--template="); err != nil {
		return err
	}
	commit, err := d.fetchCommit(ctx, cmp.Or(d.Pin.Commit, d.Pin.Rev, "HEAD"))
	if err != nil {
		return err
	}
	if d.Pin.Commit != "" && commit != d.Pin.Commit {
		return fmt.Errorf("it gave the commit %s in place of %s", commit, d.Pin.Commit)
	}
	d.Pin.Commit = commit
	tree := commit + ":" + d.Pin.Folder
	if _, err = d.offline(ctx, "read-tree", "--reset", "-u", tree); err == nil {
		return nil
	}
	if kind, _ := d.offline(ctx, "cat-file", "-t", tree); kind != "tree" && ctx.Err() == nil {
		return fmt.Errorf("its commit %s has no folder %s", d.Pin.Short(), d.Pin.Folder)
	}
	return fmt.Errorf("the files of commit %s cannot be checked out: %w", d.Pin.Short(), err)
}

func (d *Download) fetchCommit(ctx context.Context, rev string) (string, error) {
	found := "FETCH_HEAD"
	err := d.online(ctx, "--depth=1", "--", d.Pin.URL, rev)
	// No server looks up an abbreviated commit, and some do not look up a whole one.
	if err != nil && isHex(rev) {
		found = rev
		err = d.online(ctx, "--", d.Pin.URL, "refs/heads/*:refs/fetched/heads/*", "refs/tags/*:refs/fetched/tags/*")
	}
	if err != nil {
		return "", err
	}
	commit, err := d.offline(ctx, "rev-parse", "--verify", "--quiet", found+"^{commit}")
	if err != nil {
		return "", cmp.Or(ctx.Err(), fmt.Errorf("it has no commit %s", rev))
	}
	return commit, nil
}

// online fetches with the user's own settings, which hold credentials and proxies.
func (d *Download) online(ctx context.Context, args ...string) error {
	env := []string{"GIT_ALLOW_PROTOCOL=https:http:ssh:git:file", "GIT_TERMINAL_PROMPT=0"}
	fetch := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"}
	_, err := d.git(ctx, env, append(fetch, args...))
	return err
}

// offline runs git with no settings, so that a plugin's .gitattributes can name no filter to run.
func (d *Download) offline(ctx context.Context, args ...string) (string, error) {
	return d.git(ctx, []string{"GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1"}, args)
}

func (d *Download) git(ctx context.Context, env, args []string) (string, error) {
	gitDir := filepath.Join(d.scratch, "git")
	job := proc.Git(d.Dir, append([]string{"-c", "core.hooksPath=/dev/null"}, args...)...)
	// These also override what an agent inherits when a git hook starts it.
	job.Env = append(job.Env, "GIT_DIR="+gitDir, "GIT_WORK_TREE="+d.Dir, "GIT_INDEX_FILE="+gitDir+"/index")
	job.Env = append(job.Env, env...)
	stdout, stderr := &proc.Head{Limit: 4096}, &proc.Head{Limit: 4096}
	job.Stdout, job.Stderr, job.Timeout = stdout, stderr, fetchTimeout
	exit, err := d.launcher.Run(ctx, job)
	if err == nil && exit.Code != 0 {
		complaint, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		err = errors.New(cmp.Or(strings.TrimPrefix(complaint, "fatal: "), "git failed or timed out"))
	}
	return strings.TrimSpace(stdout.String()), err
}
