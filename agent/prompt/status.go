package prompt

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"agentrc/internal/paths"
	"agentrc/internal/proc"
)

const (
	// statusTimeout keeps a vast repository from holding up the first request.
	statusTimeout  = 150 * time.Millisecond
	maxStatusPaths = 10
	maxStatusBytes = 1 << 20
)

// Status names the files that have uncommitted changes, but for the hidden ones.
// It is empty if git cannot tell in time.
func Status(ctx context.Context, dirs paths.Dirs, launcher *proc.Launcher, hidden func(path string) bool) string {
	if !dirs.InRepository() {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	git := func(env []string, args ...string) (output string, status int) {
		head := &proc.Head{Limit: maxStatusBytes}
		job := proc.Git(dirs.Workspace, args...)
		job.Stdout, job.Env = head, append(job.Env, env...)
		exit, err := launcher.Run(ctx, job)
		if err != nil || head.Cut() {
			return "", -1
		}
		return head.String(), exit.Code
	}
	filters, status := git(nil, "config", "-z", "--name-only", "--get-regexp", `^filter\.`)
	if status != 0 && status != 1 { // 1: there are none
		return ""
	}
	entries, status := git(withoutFilters(filters),
		"--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=all")
	if status != 0 {
		return ""
	}
	return describeStatus(entries, func(name string) bool { return hidden(filepath.Join(dirs.Workspace, name)) })
}

// withoutFilters returns the variables that blank git's filter settings.
// Otherwise git status would run the programs that a stranger's repository names in them.
func withoutFilters(keys string) (env []string) {
	count := 0
	for key := range strings.FieldsFuncSeq(keys, isNUL) {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", count))
		count++
	}
	return append(env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", count))
}

func isNUL(char rune) bool { return char == 0 }

func describeStatus(entries string, hidden func(name string) bool) string {
	var shown []string
	more := 0
	for entry := range strings.FieldsFuncSeq(entries, isNUL) {
		code, name := entry[:2], entry[3:]
		if len(shown) == maxStatusPaths || hidden(name) {
			more++
			continue
		}
		shown = append(shown, strings.TrimSpace(code)+" "+strconv.Quote(name))
	}
	if more > 0 {
		shown = append(shown, fmt.Sprintf("%d more", more))
	}
	if shown == nil {
		return "Git status at the start: clean."
	}
	return "Git status at the start, the user's own uncommitted work: " + strings.Join(shown, ", ") + "."
}
