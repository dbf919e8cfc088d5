package checkpoint

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agentrc/internal/gitignore"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
)

// globalIgnores returns the rules that the user has for every repository.
func (s *Store) globalIgnores() string {
	setting, _ := s.git(s.dirs.Workspace, nil, "config", "--path", "core.excludesFile") // it fails if that is not set
	file := strings.TrimSpace(setting)
	if file == "" {
		config, _ := proc.LookupEnv(s.launcher.Environ(), "XDG_CONFIG_HOME")
		if !filepath.IsAbs(config) {
			config = filepath.Join(s.dirs.Home, ".config")
		}
		file = filepath.Join(config, "git", "ignore")
	}
	return string(read(paths.Resolve(paths.Under(s.dirs.Workspace, file)), s.limits.hashed).content) + "\n"
}

// readIgnores is gitignore.Read, with the user's global rules at the top of a repository.
func (s *Store) readIgnores(dir string, has func(name string) bool) gitignore.Source {
	source := gitignore.Read(dir, has)
	if source.Repository {
		source.Text = s.global() + source.Text
	}
	return source
}

// ignores tells what git ignores, for paths anywhere below a root. It reads each folder's rules once.
type ignores struct {
	store  *Store
	scopes map[string]scope
}

func (s *Store) newIgnores() *ignores { return &ignores{store: s, scopes: map[string]scope{}} }

func (i *ignores) scopeOf(root, dir string) scope {
	if known, found := i.scopes[dir]; found {
		return known
	}
	var here scope
	if dir != root && dir != "/" {
		here = i.scopeOf(root, filepath.Dir(dir))
		here.inIgnored = here.matches(filepath.Dir(dir), filepath.Base(dir), folder)
	}
	source := i.store.readIgnores(dir, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
	here.rules = here.rules.With(dir, source)
	if source.Repository {
		here.repo = i.store.repositoryAt(dir)
	}
	i.scopes[dir] = here
	return here
}

// ignored reports whether a path is git's own, or one that git neither tracks nor would add.
func (i *ignores) ignored(root, path string, k kind) bool {
	if i.store.gitFolderOf(root, path) != "" {
		return true
	}
	dir, name := filepath.Dir(path), filepath.Base(path)
	return path != root && i.scopeOf(root, dir).matches(dir, name, k) && !i.tracked(root, path)
}

func (i *ignores) tracked(root, path string) bool {
	return i.scopeOf(root, filepath.Dir(path)).repo.tracks(i.store, path)
}

// generatedFolders finds the folders that a tool can fill again, whose files are not kept.
// It is safe for concurrent use.
type generatedFolders struct {
	store *Store
	mu    sync.Mutex
	known map[string]bool
}

// around returns the generated folder that is or holds dir, or "". Unless mayLook, it goes only by what it knows.
func (g *generatedFolders) around(root, dir string, mayLook bool) string {
	if !paths.Within(root, dir) || g.store.gitFolderOf(root, dir) != "" {
		return ""
	}
	end := len(root)
	for name := range strings.SplitSeq(strings.TrimPrefix(dir[end:], "/"), "/") {
		end += 1 + len(name)
		if (paths.IsGeneratedName(name) || paths.IsOutputName(name)) && g.is(root, dir[:end], mayLook) {
			return dir[:end]
		}
	}
	return ""
}

func (g *generatedFolders) is(root, dir string, mayLook bool) bool {
	g.mu.Lock()
	generated, known := g.known[dir]
	g.mu.Unlock()
	if known || !mayLook {
		return generated
	}
	rules := g.store.newIgnores()
	if paths.IsGeneratedName(filepath.Base(dir)) {
		generated = !isPackageCalledVenv(dir) && !rules.tracked(root, dir)
	} else {
		generated = rules.ignored(root, dir, folder)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.known == nil {
		g.known = map[string]bool{}
	}
	g.known[dir] = generated
	return generated
}

// isPackageCalledVenv tells source that has yet to be committed from a virtual environment.
func isPackageCalledVenv(dir string) bool {
	return filepath.Base(dir) == "venv" && kindAt(dir) == folder && kindAt(dir+"/pyvenv.cfg") == absent
}

// drain returns the generated folders that have been met, and forgets all.
func (g *generatedFolders) drain() (met []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for dir, generated := range g.known {
		if generated {
			met = append(met, dir)
		}
	}
	g.known = nil
	slices.Sort(met)
	return met
}
