package prompt

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/gitdir"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/text"
)

const (
	// topicInstructions is the topic of the user's own AGENTS.md, and the prefix of each folder's.
	topicInstructions = "instructions"
	maxInstructions   = 256 << 10
)

// OwnInstructions reads the user's AGENTS.md.
func OwnInstructions(dirs paths.Dirs) (topic, fact string, err error) {
	fact, err = instructions(dirs, filepath.Join(dirs.ConfigDir, "AGENTS.md"))
	return topicInstructions, fact, err
}

// TopicOf is the topic of a folder's instructions.
func TopicOf(folder string) string { return topicInstructions + " " + folder }

// ProjectInstructions reads a folder's AGENTS.md, else its CLAUDE.md, if readable allows that.
func ProjectInstructions(dirs paths.Dirs, folder string, readable func(string) bool) (topic, fact string, err error) {
	topic = TopicOf(folder)
	// A dependency's instructions are not the project's.
	holdsDependencies := func(name string) bool {
		return name == "node_modules" || name == "vendor" || name == "site-packages"
	}
	within := strings.Split(strings.TrimPrefix(folder, dirs.Workspace), "/")
	if slices.ContainsFunc(within, holdsDependencies) {
		return topic, "", nil
	}
	for _, name := range paths.InstructionNames {
		path := filepath.Join(folder, name)
		if _, err := os.Lstat(path); err != nil {
			continue
		}
		if !readable(path) {
			return topic, "", fmt.Errorf("%s is skipped, since it is a secret or leads outside the workspace", dirs.Show(path))
		}
		fact, err = instructions(dirs, path)
		return topic, fact, err
	}
	return topic, "", nil
}

func instructions(dirs paths.Dirs, path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case paths.IsAbsent(err):
		return "", nil
	case err != nil:
		return "", err
	case !info.Mode().IsRegular() || info.Size() > maxInstructions:
		return "", fmt.Errorf("%s is skipped, since it is not a file of at most %d KiB", dirs.Show(path), maxInstructions>>10)
	}
	raw, err := os.ReadFile(path)
	content := strings.TrimSpace(text.Decode(raw))
	if content == "" {
		return "", err
	}
	return fmt.Sprintf("Follow these instructions from %s:\n%s", dirs.Show(path), content), err
}

// InstructedFolders returns the folders whose instructions are among topics.
func InstructedFolders(topics []string) (folders []string) {
	for _, topic := range topics {
		if folder, found := strings.CutPrefix(topic, topicInstructions+" "); found {
			folders = append(folders, folder)
		}
	}
	return folders
}

// Branch names the git branch. It reads HEAD itself, since it is asked at every turn.
func Branch(dirs paths.Dirs) string {
	if branch := gitdir.Branch(dirs.Workspace); branch != "" {
		return "Git branch: " + branch + "."
	}
	return ""
}

// Identity names who commits in the workspace, as git itself works that out.
func Identity(ctx context.Context, dirs paths.Dirs, launcher *proc.Launcher) string {
	if !dirs.InRepository() {
		return ""
	}
	git := proc.Git(dirs.Workspace, "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT")
	output, _ := launcher.Command(ctx, git).Output() // with no identity there is none to state
	if name, _, found := strings.Cut(string(output), ">"); found {
		return "Git identity: " + name + ">."
	}
	return ""
}
