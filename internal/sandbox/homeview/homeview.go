// Package homeview finds the parts of home that work needs. The rest is hidden from
// confined commands, and the file tools ask for it.
package homeview

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentrc/internal/paths"
)

// maxIncludes is git's own limit on how deep its settings may include one another.
const maxIncludes = 10

// Place is a path as programs name it, and where that led when it was found.
type Place struct{ Path, Real string }

// View lists what may be read. A place may lie outside home, where a variable has put it.
type View struct {
	// Toolchains can be read as they are.
	Toolchains []Place
	// Caches can too. Unlike the others, they may not exist.
	Caches []Place
	// Private folders are not shown. Commands get others in their place, which they can write.
	Private []Place
	// Settings are files that commands read as Mark leaves them.
	Settings []Place
	// Credentials lie among the others, and cannot be read.
	Credentials []Place
}

// Reals returns where the places lead.
func Reals(lists ...[]Place) (reals []string) {
	for _, place := range slices.Concat(lists...) {
		reals = append(reals, place.Real)
	}
	return reals
}

// Locate follows a path, unless that takes a link in a writable folder: a command may have aimed it anywhere.
func Locate(path string, writable []string) (_ Place, ok bool) {
	end, links := paths.Trace(path)
	planted := slices.ContainsFunc(links, func(link string) bool { return paths.WithinAny(writable, link) })
	return Place{path, end}, filepath.IsAbs(path) && !planted
}

type finder struct {
	View
	home      string
	variables map[string]string
	writable  []string
	shared    []string
}

// Find looks at the disk. Commands can change the writable folders, so nothing in those is believed.
func Find(home string, environ, writable []string) View {
	f := finder{home: paths.Resolve(home), variables: map[string]string{}, writable: writable}
	f.setVariables(environ)
	for _, path := range f.expandAll(shared) {
		f.shared = append(f.shared, paths.Resolve(path))
	}
	// What `go env -w` has written counts where the environment is silent.
	if goEnv, ok := f.locate(f.expand("$GOENV")); ok {
		f.setVariables(slices.Concat(strings.Split(readSmall(goEnv.Real), "\n"), environ))
	}

	f.addExisting(&f.Toolchains, f.expandAll(toolchains)...)
	for _, dir := range filepath.SplitList(f.variables["PATH"]) {
		f.addPrograms(dir)
	}
	for _, dir := range f.expandAll(skills) {
		f.addExisting(&f.Toolchains, dir)
		f.addExisting(&f.Toolchains, f.linksIn(dir)...)
	}
	f.addExisting(&f.Settings, f.expandAll(settings)...)
	for _, file := range f.expandAll(gitSettings) {
		f.addGitSettings(file, maxIncludes)
	}
	for _, pattern := range f.expandAll(clones) {
		f.addClones(pattern)
	}
	f.add(&f.Caches, f.expandAll(caches)...)
	for _, path := range f.expandAll(private) {
		if place, ok := Locate(path, writable); ok && !paths.Within(place.Real, f.home) {
			f.Private = append(f.Private, place)
		}
	}
	for _, path := range f.expandAll(credentials) {
		f.Credentials = append(f.Credentials, Place{path, paths.Resolve(path)})
	}
	return f.View
}

func (f *finder) setVariables(environ []string) {
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		f.variables[name] = value
	}
}

// expand returns "" for a place whose variable names no folder.
func (f *finder) expand(place string) string {
	start, rest, _ := strings.Cut(place, "/")
	if start == "~" {
		return filepath.Join(f.home, rest)
	}
	name := strings.TrimPrefix(start, "$")
	first, _, _ := strings.Cut(f.variables[name], ":")
	switch {
	case filepath.IsAbs(first):
		return filepath.Join(first, rest)
	case defaults[name] != "":
		return filepath.Join(f.expand(defaults[name]), rest)
	}
	return ""
}

func (f *finder) expandAll(places []string) (found []string) {
	for _, place := range places {
		if path := f.expand(place); path != "" {
			found = append(found, path)
		}
	}
	return found
}

func (f *finder) locate(path string) (_ Place, ok bool) {
	place, ok := Locate(filepath.Clean(path), f.writable)
	tooWide := slices.ContainsFunc(f.shared, func(dir string) bool { return paths.Within(place.Real, dir) })
	return place, ok && !tooWide && !paths.WithinAny(f.writable, place.Path)
}

func (f *finder) add(list *[]Place, found ...string) {
	for _, path := range found {
		if place, ok := f.locate(path); ok && !slices.Contains(*list, place) {
			*list = append(*list, place)
		}
	}
}

func (f *finder) addExisting(list *[]Place, found ...string) {
	for _, path := range found {
		if exists(path) {
			f.add(list, path)
		}
	}
}

// addPrograms adds a folder on PATH, and the programs that are linked into it.
func (f *finder) addPrograms(dir string) {
	f.addExisting(&f.Toolchains, dir)
	f.addInstallation(dir)
	for _, link := range f.linksIn(dir) {
		place, ok := f.locate(link)
		if info, err := os.Stat(link); ok && err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			f.add(&f.Toolchains, link)
			f.addInstallation(filepath.Dir(place.Real))
		}
	}
}

// addInstallation adds the parent of a bin, if libraries show it to be no mere folder of the user's, as of dotfiles.
func (f *finder) addInstallation(bin string) {
	parent := filepath.Dir(filepath.Clean(bin))
	if filepath.Base(bin) == "bin" && (exists(parent+"/lib") || exists(parent+"/libexec")) {
		f.add(&f.Toolchains, parent)
	}
}

// linksIn lists the links in a folder of home that commands cannot write.
func (f *finder) linksIn(dir string) (links []string) {
	place, ok := f.locate(dir)
	if !ok || !paths.Within(f.home, place.Real) || paths.WithinAny(f.writable, place.Real) {
		return nil
	}
	entries, _ := os.ReadDir(dir) // what cannot be listed shows no more
	for _, entry := range entries {
		if entry.Type() == os.ModeSymlink {
			links = append(links, filepath.Join(dir, entry.Name()))
		}
	}
	return links
}

// gitPath matches the start of a section, or a setting that names a file.
var gitPath = sync.OnceValue(func() *regexp.Regexp {
	const keys = `path|excludesfile|attributesfile|hookspath|template|templatedir`
	const setting = `(` + keys + `)[ \t]*=[ \t]*"?([^"#;\r\n]*[^"#;\s])`
	return regexp.MustCompile(`(?im)^[ \t]*(?:\[(\w+).*|` + setting + `)`)
})

// addGitSettings adds a file and those that it names. Without an included one, commits would get another author.
func (f *finder) addGitSettings(file string, depth int) {
	place, ok := f.locate(file)
	if !ok || depth == 0 || !exists(file) || slices.Contains(f.Settings, place) {
		return
	}
	f.Settings = append(f.Settings, place)
	section := ""
	for _, match := range gitPath().FindAllStringSubmatch(readSmall(place.Real), -1) {
		if match[1] != "" {
			section = strings.ToLower(match[1])
			continue
		}
		key, value := strings.ToLower(match[2]), match[3]
		named := paths.Abs(filepath.Dir(file), f.home, value)
		// Elsewhere, as under difftool, a path names a program, which a marked copy would ruin.
		if key == "path" && strings.HasPrefix(section, "include") {
			f.addGitSettings(named, depth-1)
		} else if key != "path" && (value[0] == '~' || value[0] == '/') {
			f.addExisting(&f.Toolchains, named)
		}
	}
}

// addClones adds only the settings that hold a credential, since each costs a mount.
func (f *finder) addClones(pattern string) {
	// The folder's own name is no pattern.
	start, _, _ := strings.Cut(pattern, "*")
	dir, _ := filepath.Split(start)
	names, _ := fs.Glob(os.DirFS(filepath.Clean(dir)), pattern[len(dir):])
	for _, name := range names {
		if text := readSmall(dir + name); MarkRepository(text) != text {
			f.add(&f.Settings, dir+name)
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func readSmall(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return ""
	}
	content, _ := os.ReadFile(path) // what cannot be read names nothing
	return string(content)
}
