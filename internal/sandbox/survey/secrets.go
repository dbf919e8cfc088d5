package survey

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"agentrc/internal/paths"
	"agentrc/internal/sandbox/homeview"
)

// fixtureNames are the folders in which projects commit keys for their tests.
var fixtureNames = []string{"testdata", "test", "tests", "spec", "fixtures", "__fixtures__", "__tests__"}

// facts are what a secret's content says.
type facts struct {
	// public is set for certificates and public keys, which share their extensions with private keys.
	public bool
	// blobs are the names that git may give the content.
	blobs []string
}

func (v *survey) factsOf(path string) facts {
	return v.facts.get(path, path, func() (facts, []string) {
		text, found := readFile(path)
		if !found {
			return facts{}, nil
		}
		extension := filepath.Ext(path)
		hasPublic := strings.Contains(text, "-----BEGIN CERTIFICATE") || strings.Contains(text, " PUBLIC KEY")
		return facts{
			public: (extension == ".pem" || extension == ".key") && hasPublic && !strings.Contains(text, "PRIVATE"),
			blobs:  objectNames("blob", text),
		}, nil
	})
}

// hideNamed hides what a rule or the list of credential folders names.
func (v *survey) hideNamed(path string) {
	// A folder of secrets that holds the workspace is left out of the sandbox from the start.
	if end := v.freezeLinks(path); v.Visible(end) {
		v.guard(Guard{Path: end, Kind: Hidden})
	}
}

// markSettings shows the settings of git and the package managers without their credentials.
func (v *survey) markSettings() {
	for _, place := range v.Bounds.Home.Settings {
		if v.within(place.Real) || v.Bounds.Grants(place.Real) {
			continue
		}
		marked := v.marked.get(place.Real, place.Real, func() (File, []string) {
			text, _ := readFile(place.Real)
			return textFile(homeview.Mark(place.Path, text)), nil
		})
		if info, err := os.Lstat(place.Real); err == nil && info.Mode().IsRegular() {
			v.guard(Guard{Path: place.Real, Kind: Replaced, Placeholder: marked})
		}
	}
}

// markRepositories does the same for each repository's own settings. It comes after all else that replaces those.
func (v *survey) markRepositories() {
	files := v.repositorySettings()
	for _, m := range v.shown.marks {
		if m.kind == dotGit {
			files = append(files, filepath.Join(m.path, "config"))
		}
	}
	for _, path := range files {
		marked := v.repositories.get(path, path, func() (string, []string) {
			text, _ := readFile(path)
			if marked := homeview.MarkRepository(text); marked != text {
				return marked, nil
			}
			return "", nil
		})
		if marked == "" {
			continue
		}
		path = paths.Resolve(path)
		old := v.guards[path]
		if old.Kind == Hidden || v.Bounds.Grants(path) {
			continue
		}
		if old.Kind == Replaced {
			marked = homeview.MarkRepository(old.Placeholder.Text)
		}
		v.guards[path] = Guard{Path: path, Kind: Replaced, Placeholder: textFile(marked)}
	}
}

func (v *survey) hideSecrets() error {
	for _, m := range slices.Concat(v.inside.marks, v.shown.marks) {
		if m.kind != secret {
			continue
		}
		g := Guard{Path: m.path, Kind: Hidden, Version: m.listing}
		if m.link {
			g.Path, g.Version = paths.Resolve(m.path), 0
			if info, err := os.Stat(g.Path); err != nil || info.Mode().Type()&^os.ModeNamedPipe != 0 {
				continue
			}
		}
		if v.Bounds.Grants(g.Path) {
			v.freeze(g.Path)
		} else if !v.factsOf(g.Path).public {
			v.guard(g)
			if m.link {
				v.freezeLinks(m.path)
			}
		}
	}
	return v.keepFromGit()
}

// isFixture reports whether a secret is a test's, and holds only what anyone can read from the repository.
func (v *survey) isFixture(w worktree, name string, entry indexEntry) bool {
	inFixtures := slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return slices.Contains(fixtureNames, part)
	})
	path := filepath.Join(w.top, name)
	return inFixtures && slices.Contains(v.factsOf(path).blobs, entry.blob) && !v.denies(path)
}

func (v *survey) denies(path string) bool { return slices.Contains(v.finder.skipped, path) }

// hideSockets hides the sockets that programs outside listen on. A read-only
// mount does not stop a connection, and commands need sockets of their own.
func (v *survey) hideSockets() {
	hide := func(path string) {
		if info, err := os.Lstat(path); err == nil && info.Mode().Type() == os.ModeSocket {
			v.guard(Guard{Path: path, Kind: Hidden})
		}
	}
	bound, _ := os.ReadFile("/proc/net/unix") // the sandbox has a list of its own
	seen, relative := map[string]bool{}, map[string]bool{}
	for line := range strings.Lines(string(bound)) {
		path := socketPath(line)
		switch {
		case path == "" || path[0] == '@' || seen[path]:
		case path[0] != '/':
			relative[filepath.Base(path)] = true
		case v.Visible(path):
			seen[path] = true
			hide(paths.Resolve(path))
		}
	}
	for _, m := range v.shown.marks {
		if m.kind == socket {
			hide(m.path)
		}
	}
	for _, m := range v.inside.marks {
		// A container's sockets are on no list here, but seldom have the same owner.
		if m.kind == socket && (relative[filepath.Base(m.path)] || ownedByAnother(m.path)) {
			hide(m.path)
		}
	}
}

func ownedByAnother(path string) bool {
	var info syscall.Stat_t
	err := syscall.Lstat(path, &info)
	return err == nil && int(info.Uid) != os.Geteuid()
}

// socketPath returns the eighth column, which may hold spaces.
func socketPath(line string) string {
	for range 7 {
		_, line, _ = strings.Cut(strings.TrimLeft(line, " "), " ")
	}
	return strings.TrimSuffix(line, "\n")
}
