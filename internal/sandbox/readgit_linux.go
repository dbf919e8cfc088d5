package sandbox

import (
	"os"
	"path/filepath"
	"strings"

	"agentrc/internal/proc"
	"agentrc/internal/sandbox/survey"
)

const disarmedNote = "Read-only commands run none of the filters and diff programs that the repository's own " +
	"settings name, and follow none of their includes. A file that has a filter may show as changed."

// addLFSScratch gives git-lfs empty folders to write, since even `git status` has it store each file that it compares.
func (plan *mountPlan) addLFSScratch(workspace string) {
	repository := survey.GitFolder(workspace)
	if repository == "" {
		return
	}
	var visit func(dir string, depth int)
	visit = func(dir string, depth int) {
		lfs := filepath.Join(dir, "lfs")
		_, notRepository := os.Lstat(filepath.Join(dir, "HEAD"))
		if notRepository == nil {
			if isRealFolder(lfs) && plan.visible(lfs) {
				plan.add(lfs, emptyWritable)
			}
			dir = filepath.Join(dir, "modules")
		}
		if depth == 0 || !isRealFolder(dir) {
			return
		}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if entry.IsDir() {
				visit(filepath.Join(dir, entry.Name()), depth-1)
			}
		}
	}
	visit(repository, submoduleDepth)
}

// submoduleDepth is how many folders deep a submodule's name may go.
const submoduleDepth = 4

func isRealFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// noteDisarmed says once why git may answer otherwise than in the user's shell. The caller holds the lock.
func (inst *instance) noteDisarmed(job proc.Job, guards map[string]survey.Guard) {
	if inst.toldDisarmed || !strings.Contains(job.Line(), "git") {
		return
	}
	for _, g := range guards {
		if g.IsDisarmed() {
			inst.notes, inst.toldDisarmed = append(inst.notes, disarmedNote), true
			return
		}
	}
}
