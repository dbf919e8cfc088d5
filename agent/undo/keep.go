package undo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"agentrc/agent/checkpoint"
	"agentrc/agent/session"
	"agentrc/internal/paths"
)

// keep saves what the changes replaced, as a patch and as copies of what a
// patch cannot hold, and says where.
func keep(ctx context.Context, a Agent, done []checkpoint.Change) (note string, err error) {
	patch, omitted, err := a.Checkpoints().Replaced(ctx, done)
	if err != nil || patch == "" {
		return "", err
	}
	path, err := keepPatch(a, patch)
	if err != nil {
		return "", err
	}
	note = "What it replaced is kept in " + a.Env().Show(path) + "."
	dir := strings.TrimSuffix(path, ".patch")
	var copied []string
	for _, change := range omitted {
		if !change.After.Exists() {
			continue
		}
		if copyErr := keepCopy(a, dir, change); copyErr != nil {
			err = errors.Join(err, copyErr)
		} else {
			copied = append(copied, change.Path)
		}
	}
	if len(copied) > 0 {
		note += " What a patch cannot hold is copied to " + a.Env().Show(dir) + ": " + ListPaths(a, copied) + "."
	}
	return note, err
}

func keepPatch(a Agent, patch string) (path string, err error) {
	log := a.Recorder().Log()
	if err := os.MkdirAll(log.Dir(), 0o700); err != nil {
		return "", err
	}
	// Not among the saved output, which the model may read: a patch can hold a secret.
	file, err := os.CreateTemp(log.Dir(), session.ReplacedPrefix+"*.patch")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(patch)
	return file.Name(), errors.Join(err, file.Close())
}

// keepCopy writes what a change leads to below dir. A link becomes a file that holds its target.
func keepCopy(a Agent, dir string, change checkpoint.Change) error {
	content, err := a.Checkpoints().Content(change.After)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, "outside", change.Path)
	if workspace := a.Env().Workspace; paths.Within(workspace, change.Path) {
		path = filepath.Join(dir, "workspace", strings.TrimPrefix(change.Path, workspace))
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}
