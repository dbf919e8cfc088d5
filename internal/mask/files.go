package mask

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"

	"agentrc/internal/fingerprint"
	"agentrc/internal/gitdir"
	"agentrc/internal/paths"
	"agentrc/internal/secretfile"
	"agentrc/internal/text"
)

const (
	// The first search goes as deep as apps/web/.env, and is kept short since a call waits for it.
	searchDepth, maxSearched, maxListed = 2, 200, 2000
	maxFileSize                         = 1 << 20
	// maxLearned bounds the time that masking takes.
	maxLearned = 500
)

// passedOver are the folders that hold others' code, or made-up secrets.
var passedOver = []string{
	"node_modules", "vendor", "site-packages", "testdata", "test", "tests", "spec", "fixtures", "__tests__",
}

// fileMark finds the mark of a value from a file, which a resumed session may no longer know.
var fileMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[masked:[\w.-]+ from [\w.-]+\]`) })

// sources are the files and folders that a masker learns from, as it last saw them.
type sources struct {
	mu             sync.Mutex
	files, folders map[string]fingerprint.Fingerprint
	searched       map[string]bool
}

// LearnFiles masks the secrets in the files of settings near the top of the workspace, in home, in the launch
// folder and beside the given paths. It reads only what has changed since the last call, and forgets nothing.
// It opens no file or folder that is denied.
func (m *Masker) LearnFiles(dirs paths.Dirs, denied func(path string) bool, near ...string) {
	s := &m.sources
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files == nil {
		s.files, s.folders = map[string]fingerprint.Fingerprint{}, map[string]fingerprint.Fingerprint{}
		s.searched = map[string]bool{}
		for _, name := range secretfile.SettingsInHome {
			s.watch(filepath.Join(dirs.Home, name))
		}
	}
	if !s.searched[dirs.Workspace] {
		s.searched[dirs.Workspace] = true
		s.watch(filepath.Join(gitdir.Common(gitdir.Of(dirs.Workspace)), "config"))
		s.search(dirs.Workspace, denied)
	}
	s.list(dirs.Workspace, denied)
	s.list(dirs.Dir, denied)
	for _, path := range near {
		if dir := filepath.Dir(path); !slices.ContainsFunc(strings.Split(relative(dirs, dir), "/"), isPassedOver) {
			s.list(dir, denied)
		}
	}
	for path, then := range s.files {
		if now := fingerprint.At(path); now != then && !denied(path) {
			s.files[path] = ifSettled(now)
			m.learn(filepath.Base(path), readSmall(path))
		}
	}
}

// LearnText is LearnFiles for what an editor holds of a file, and has not saved.
func (m *Masker) LearnText(path, text string) {
	m.sources.mu.Lock()
	defer m.sources.mu.Unlock()
	_, watched := m.sources.files[path]
	if name := filepath.Base(path); watched || secretfile.HoldsSettings(name) {
		m.learn(name, text)
	}
}

func relative(dirs paths.Dirs, path string) string { return strings.TrimPrefix(path, dirs.Workspace) }

func isPassedOver(name string) bool { return slices.Contains(passedOver, name) }

// ifSettled forgets a fingerprint that the next change might leave as it is.
func ifSettled(f fingerprint.Fingerprint) fingerprint.Fingerprint {
	if f.Settled() {
		return f
	}
	return fingerprint.Fingerprint{}
}

func (s *sources) watch(path string) {
	if _, known := s.files[path]; !known {
		s.files[path] = fingerprint.Fingerprint{}
	}
}

func (s *sources) search(top string, denied func(path string) bool) {
	level, left := []string{top}, maxSearched
	for range searchDepth + 1 {
		var next []string
		for _, dir := range level[:min(len(level), left)] {
			next = append(next, s.list(dir, denied)...)
			left--
		}
		level = next
	}
}

// list watches the files of settings in a folder that is new or has changed, and returns its folders.
func (s *sources) list(dir string, denied func(path string) bool) (below []string) {
	now := fingerprint.At(dir)
	if now == s.folders[dir] || denied(dir) {
		return nil
	}
	s.folders[dir] = ifSettled(now)
	folder, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer folder.Close()
	entries, _ := folder.ReadDir(maxListed)
	if len(entries) == maxListed {
		s.watch(filepath.Join(dir, ".env"))
	}
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case !entry.IsDir() && secretfile.HoldsSettings(name):
			s.watch(filepath.Join(dir, name))
		case entry.IsDir() && name[0] != '.' && !isPassedOver(name):
			below = append(below, filepath.Join(dir, name))
		}
	}
	slices.Sort(below)
	return below
}

// readSmall opens nothing but a regular file: a password manager may serve .env through a pipe, and ask its user.
func readSmall(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, maxFileSize)) // what cannot be read, no command can print
	return string(text.UTF8(content))
}

func (m *Masker) learn(file, text string) {
	from := " from " + strings.Map(func(char rune) rune {
		if !madeOf(string(char), lowerLetters+upperLetters+digits+"._-") {
			return '_'
		}
		return char
	}, file)
	add := func(name, value string) {
		if isDistinctive(value) && m.count() < maxLearned {
			m.Add(name+from, value)
		}
	}
	for line := range strings.Lines(text) {
		if password := passwordIn(file, line); password != "" {
			add("password", password)
		}
		// A comment may hold an old setting, but with a colon it is mostly prose.
		isComment := strings.HasPrefix(strings.TrimSpace(line), "# ")
		if !strings.ContainsAny(line, "=:") || isComment && isProse(line) {
			continue
		}
		for s := range settingsIn(line) {
			for _, part := range secretsWithin(s.value) {
				add(s.name, part)
			}
			if isSureSecret(s.name, s.value) {
				add(s.name, s.value)
			}
		}
	}
}

// isProse reports whether several words lead up to a comment's colon, and nothing in it is shaped like a secret.
func isProse(line string) bool {
	before, _, _ := strings.Cut(line, ":")
	return !strings.ContainsAny(line, "=@") && len(strings.Fields(before)) > 2 &&
		!slices.ContainsFunc(strings.Fields(line), func(word string) bool {
			return looksRandom(word) || hasTokenPrefix(word)
		})
}

// isSureSecret is stricter than MayBeSecret, since the value is then masked in source code too.
func isSureSecret(name, value string) bool {
	// In lower case, "key" mostly names an entry of a map. Git's signing key is a public one.
	public := name == "key" && !looksRandom(value) || strings.EqualFold(name, "signingkey")
	// A private key is known by its content.
	if public || !isWholeSecret(name, value) || strings.Contains(value, "PRIVATE KEY") {
		return false
	}
	words := wordsOf(name)
	return len(value) >= 16 && hasDigit(value) || len(words) > 0 && namedLikeSecret(words[len(words)-1:])
}

// passwordIn reads the formats that give their values no names.
func passwordIn(file, line string) string {
	switch file {
	case ".netrc":
		words := strings.Fields(line)
		if at := slices.Index(words, "password"); at >= 0 && at+1 < len(words) {
			return words[at+1]
		}
	case ".pgpass":
		if fields := strings.SplitN(strings.TrimSpace(line), ":", 5); len(fields) == 5 {
			return fields[4]
		}
	}
	return ""
}
