package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
	"agentrc/internal/proc"
)

// repository is the user's. No command that runs in it reads a working file's content, so none runs a filter.
type repository struct {
	git             git
	root, commonDir string
	objectFormat    string
	head            string
}

func findRepository(ctx context.Context, launcher *proc.Launcher, workspace string) (repository, error) {
	r := repository{root: paths.Resolve(workspace)}
	r.git = git{launcher: launcher, dir: r.root, configured: true}
	if !hasGit(r.root) {
		return r, fmt.Errorf("%s is not a git repository; run git init and commit, or do without a worktree", workspace)
	}
	out, err := r.git.run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir", "--show-object-format",
		"--verify", "--quiet", "HEAD^{commit}")
	lines := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	switch {
	case strings.HasPrefix(out, "--path-format"):
		return r, errors.New("that needs git 2.32 or later")
	case errors.Is(err, errGit) && len(lines) == 2:
		return r, fmt.Errorf("%s has no commit yet; make one first", workspace)
	case err != nil:
		return r, err
	case len(lines) != 3:
		return r, fmt.Errorf("git rev-parse answered %q", out)
	}
	r.commonDir, r.objectFormat, r.head = lines[0], lines[1], lines[2]
	return r, nil
}

func hasGit(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// inCommonDir runs git where no worktree's files can redirect it.
func (r repository) inCommonDir() git {
	return r.git.with("GIT_DIR="+r.commonDir, "GIT_COMMON_DIR="+r.commonDir)
}

// resolve gives the commit that a name stands for, or "" if there is none.
func (r repository) resolve(ctx context.Context, name string) (string, error) {
	if name == r.head {
		return name, nil
	}
	out, err := r.inCommonDir().run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if errors.Is(err, errGit) {
		return "", nil
	}
	return strings.TrimSpace(out), err
}

// excludesFile gives the user's own file of ignore rules, if it is not in the usual place.
func (r repository) excludesFile(ctx context.Context) string {
	out, _ := r.git.run(ctx, "config", "--path", "--get", "core.excludesFile") // fails if it is not set
	if path := strings.TrimSuffix(out, "\n"); path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.root, strings.TrimSuffix(out, "\n"))
}

// list names what is tracked or not ignored in the repository in dir, and in
// those inside it, such as submodules. The names start at the root.
func (r repository) list(ctx context.Context, dir string, skip func(path string) bool) ([]string, error) {
	inside := r.git.with("GIT_WORK_TREE=" + dir)
	inside.dir = dir
	out, err := inside.run(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	listed := split(out)
	slices.Sort(listed)
	var names []string
	for _, name := range slices.Compact(listed) { // a conflicted file is listed once for each side
		path := filepath.Join(dir, name)
		switch {
		case !filepath.IsLocal(name) || path == dir || skip(path):
		case !isFolder(path):
			names = append(names, strings.TrimPrefix(path[len(r.root):], "/"))
		case hasGit(path) && paths.Resolve(path) == path && !skip(path+claimSuffix):
			nested, err := r.list(ctx, path, skip)
			if err != nil {
				return nil, fmt.Errorf("in %s: %w", path, err)
			}
			names = append(names, nested...)
		}
	}
	return names, nil
}
