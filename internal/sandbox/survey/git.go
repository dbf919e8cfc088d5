package survey

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"

	"agentrc/internal/gitdir"
	"agentrc/internal/paths"
)

// maxRead is the most that is read of any file.
const maxRead = 1 << 20

// worktree is a folder that holds a .git.
type worktree struct {
	top, dotGit string
	// A linked worktree has its index in gitDir, and its objects, hooks and configuration in commonDir.
	gitDir, commonDir string
}

func findWorktree(top string) (w worktree, valid bool) {
	w = worktree{top: top, dotGit: filepath.Join(top, ".git"), gitDir: gitdir.Of(top)}
	w.commonDir = gitdir.Common(w.gitDir)
	return w, isGitFolder(func(name string) bool {
		_, err := os.Lstat(filepath.Join(w.gitDir, name))
		return err == nil
	})
}

// GitFolder returns the folder that a commit in the workspace writes, or "".
func GitFolder(workspace string) string {
	w, valid := findWorktree(workspace)
	if w.commonDir != w.gitDir {
		// The repository must know of this worktree, or any folder could be claimed.
		back, _ := readFile(filepath.Join(w.gitDir, "gitdir"))
		valid = valid && w.commonDir == filepath.Dir(filepath.Dir(w.gitDir)) &&
			paths.Resolve(paths.Under(w.gitDir, strings.TrimSpace(back))) == w.dotGit
	}
	if !valid {
		return ""
	}
	return w.commonDir
}

func (v *survey) addWorktree(m mark) {
	w, valid := findWorktree(filepath.Dir(m.path))
	if valid {
		v.worktrees = append(v.worktrees, w)
	}
	// A .git that is a file or a link says which configuration and hooks count.
	if info, err := os.Lstat(m.path); err == nil && !info.IsDir() && v.Writable {
		pointsInside := func(string) bool { return v.within(w.gitDir) }
		v.suspects = append(v.suspects, suspect{path: m.path, harmless: pointsInside})
		if m.link {
			v.freezeLinks(m.path)
		} else {
			v.guard(Guard{Path: m.path, Version: m.listing})
		}
	}
}

// freezeGitFolder covers all in a repository's own folder that makes git run a program.
func (v *survey) freezeGitFolder(dir string) {
	v.forbid(suspect{path: filepath.Join(dir, "commondir"), harmless: isUsualCommonDir, neverByUser: true})
	v.forbid(suspect{path: filepath.Join(dir, "config.worktree"), harmless: isPlainConfig, neverByUser: true})
	v.forbid(suspect{path: filepath.Join(dir, "config"), harmless: isPlainConfig})
	if hooks := filepath.Join(dir, "hooks"); v.forbid(suspect{path: hooks, harmless: holdsOnlySamples}) {
		for _, link := range paths.LinksBelow(hooks) {
			v.freeze(link)
		}
	}
}

// freezeWorktree covers what the repository's configuration names.
func (v *survey) freezeWorktree(w worktree) {
	if w.gitDir != w.dotGit {
		v.freezeGitFolder(w.gitDir) // the walk may not have come by it
	}
	for _, path := range v.namedBy(w) {
		v.freezeWithLinks(path)
	}
}

// GitPrograms lists the hooks, monitors and further files of configuration that git uses in the workspace.
func (s *Surveyor) GitPrograms() []string {
	if w, valid := findWorktree(s.Dirs.Workspace); valid {
		return s.namedBy(w)
	}
	return nil
}

func (s *Surveyor) namedBy(w worktree) (paths []string) {
	for _, setting := range s.settingsOf(w) {
		key, value := setting.key, setting.value
		switch {
		case key == "core.hookspath":
			hooks := filepath.Clean(s.expand(w.top, value))
			if filepath.Base(hooks) == "_" { // husky's hooks only call those one folder up
				hooks = filepath.Dir(hooks)
			}
			paths = append(paths, hooks)
		case key == "core.fsmonitor" && strings.Contains(value, "/"):
			paths = append(paths, s.expand(w.top, value))
		case strings.HasPrefix(key, "include") && strings.HasSuffix(key, ".path"):
			paths = append(paths, s.expand(filepath.Dir(setting.file), value))
		case key == "":
			paths = append(paths, setting.file)
		}
	}
	return paths
}

// gitSetting is one value from a file of git's configuration. One with no key stands for the file itself.
type gitSetting struct{ file, key, value string }

// settingsOf lists the settings that matter here, the user's global ones among them.
func (s *Surveyor) settingsOf(w worktree) []gitSetting {
	config := filepath.Join(w.commonDir, "config")
	return s.settings.get(w.gitDir, config, func() (settings []gitSetting, files []string) {
		listing := s.Git("/", "", "--git-dir="+w.gitDir, "config", "--list", "--show-origin", "-z")
		fields := strings.Split(listing, "\x00")
		for ; len(fields) > 1; fields = fields[2:] {
			file, isFile := strings.CutPrefix(fields[0], "file:")
			if isFile && !slices.Contains(files, file) {
				files, settings = append(files, file), append(settings, gitSetting{file: file})
			}
			if key, value, _ := strings.Cut(fields[1], "\n"); value != "" {
				settings = append(settings, gitSetting{file, key, value})
			}
		}
		files = append(files, filepath.Join(s.Dirs.Home, ".gitconfig"), filepath.Join(w.gitDir, "config.worktree"))
		return settings, files
	})
}

// expand reads a path as git's configuration does.
func (s *Surveyor) expand(dir, path string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		return filepath.Join(s.Dirs.Home, rest)
	}
	return paths.Under(dir, path)
}

func isUsualCommonDir(path string) bool {
	text, _ := readFile(path)
	worktrees := filepath.Dir(filepath.Dir(path))
	repository := filepath.Dir(worktrees)
	_, err := os.Lstat(filepath.Join(repository, "HEAD"))
	return text == "../..\n" && err == nil && filepath.Base(worktrees) == "worktrees" && hasOneName(path)
}

func holdsOnlySamples(dir string) bool {
	entries, err := os.ReadDir(dir)
	isHook := func(entry os.DirEntry) bool { return filepath.Ext(entry.Name()) != ".sample" }
	return err == nil && !slices.ContainsFunc(entries, isHook)
}

// plainConfig matches settings that neither name a program nor make git start one.
var plainConfig = sync.OnceValue(func() *regexp.Regexp {
	// No value holds a backslash, which would join lines, or ::, which picks a program to fetch with.
	const value, named = ` = (?::?[^\\:\r\n])*`, ` "[^"\\\r\n]+"`
	const off = ` = (?:false|no|off|0)`
	var sections []string
	for _, s := range []struct{ name, keys, value string }{
		{"core", "repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|" +
			"autocrlf|safecrlf|eol|worktree|sparsecheckout|sparsecheckoutcone|quotepath|abbrev|whitespace|" +
			"commentchar|longpaths|compression|untrackedcache", value},
		{"user|author|committer", "name|email|useconfigonly", value},
		{"extensions", "objectformat|refstorage|worktreeconfig|relativeworktrees", value},
		{"index", "sparse|version", value},
		{"remote" + named, "url|pushurl|fetch|push|tagopt|mirror|prune", value},
		{"branch" + named, "remote|pushremote|merge|rebase|description", value},
		{"submodule(?:" + named + ")?", "url|active|branch", value},
		{"branch", "autosetupmerge|autosetuprebase|sort", value},
		{"init", "defaultbranch", value},
		{"pull|merge", "rebase|ff|conflictstyle", value},
		{"push", "default|autosetupremote|followtags", value},
		{"fetch", "prune|prunetags", value},
		{"rebase", "autostash|autosquash|updaterefs", value},
		{"diff|status", "renames|algorithm|showuntrackedfiles", value},
		{"color|advice", `\w+`, value},
		{"commit|tag|gc|maintenance", "gpgsign|auto", off},
	} {
		sections = append(sections, `\[(?:`+s.name+`)\]\n(?:\t(?:`+s.keys+`)`+s.value+`\n)*`)
	}
	return regexp.MustCompile(`(?i)\A(?:` + strings.Join(sections, "|") + `)*\z`)
})

func isPlainConfig(path string) bool {
	text, found := readFile(path)
	return found && plainConfig().MatchString(text) && hasOneName(path)
}

// hasOneName is false for a file that could still be changed through a hard link.
func hasOneName(path string) bool {
	var info syscall.Stat_t
	return syscall.Lstat(path, &info) == nil && info.Nlink == 1
}

// readFile reads a small regular file. A command may have put anything in its place.
func readFile(path string) (text string, found bool) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return "", false
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > maxRead {
		return "", false
	}
	content, err := io.ReadAll(io.LimitReader(file, maxRead))
	return string(content), err == nil
}
