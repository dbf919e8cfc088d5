package worktree

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agentrc/internal/gitdir"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/sandbox/survey"
)

// Named is an ordinary worktree of the user's, on a branch. Unlike a Tree it is never removed.
type Named struct {
	Name, Dir string
	// Made is set if it was not there before.
	Made bool
}

// OpenNamed finds or makes the worktree REPOSITORY.worktrees/NAME, on the branch NAME. A new branch
// starts at the workspace's HEAD. An empty name stands for one that is made up.
func OpenNamed(ctx context.Context, launcher *proc.Launcher, workspace, name string) (Named, error) {
	if name == "" {
		name = "agent-" + strings.ToLower(rand.Text()[:6])
	}
	if !regexp.MustCompile(`^\w[\w.-]*(/\w[\w.-]*)*$`).MatchString(name) {
		return Named{}, fmt.Errorf("%q cannot name a branch and a folder; use letters, digits, '-', '_', '.' and '/'", name)
	}
	repo, err := findRepository(ctx, launcher, workspace)
	if err != nil {
		return Named{}, err
	}
	common := paths.Resolve(repo.commonDir)
	// From within one worktree, the next goes beside it.
	parent := strings.TrimSuffix(common, "/.git") + ".worktrees"
	if strings.Contains(parent, "/.git/") { // a submodule's, or a separate git folder
		parent = repo.root + ".worktrees"
	}
	tree := Named{Name: name, Dir: filepath.Join(parent, name)}
	switch {
	case hasGit(tree.Dir) && paths.Resolve(gitdir.Common(gitdir.Of(tree.Dir))) == common:
		return tree, nil
	case !isVacant(tree.Dir):
		return Named{}, fmt.Errorf("%s exists, and is no worktree of this repository; choose another name", tree.Dir)
	}
	tree.Made = true
	return tree, repo.add(ctx, tree)
}

func (r repository) add(ctx context.Context, tree Named) error {
	setting, err := r.ownCheckoutProgram(ctx)
	if err != nil {
		return err
	}
	if setting != "" {
		return fmt.Errorf("a checkout could run a program by the repository's own setting %s; "+
			"if you trust that, run git worktree add %s, and try again", setting, tree.Dir)
	}
	branch, err := r.resolve(ctx, "refs/heads/"+tree.Name)
	if err != nil {
		return err
	}
	if branch == "" {
		_, err = r.git.run(ctx, "worktree", "add", "--quiet", "-b", tree.Name, tree.Dir, r.head)
	} else {
		_, err = r.git.run(ctx, "worktree", "add", "--quiet", tree.Dir, tree.Name)
	}
	return err
}

// ownCheckoutProgram returns a setting of the repository, which may be a stranger's, by which a checkout
// could start a program. It is empty if there is none.
func (r repository) ownCheckoutProgram(ctx context.Context) (string, error) {
	listing, err := r.git.run(ctx, "config", "--list", "--show-scope", "-z")
	for entry := range slices.Chunk(split(listing), 2) {
		key, value, _ := strings.Cut(entry[len(entry)-1], "\n")
		section, _, _ := strings.Cut(key, ".")
		own := entry[0] == "local" || entry[0] == "worktree"
		if own && slices.Contains([]string{"filter", "lfs", "includeif"}, section) && survey.NamesProgram(key, value) {
			return key, nil
		}
	}
	return "", err
}
