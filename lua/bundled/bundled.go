// Package bundled holds the Lua modules that are part of the program. The file agent/a/b.lua is the module agent.a.b.
// require looks here last, so a module of the same name that is the user's, or trusted, takes its place.
package bundled

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed agent
var files embed.FS

// Module is one bundled module.
type Module struct {
	// Path is the file's place below a folder of modules.
	Path   string
	Source []byte
}

// Find returns the module that require knows by that name.
func Find(name string) (module Module, found bool) {
	path := strings.ReplaceAll(name, ".", "/") + ".lua"
	source, err := files.ReadFile(path)
	return Module{Path: path, Source: source}, err == nil
}

// ChunkName is how messages name the module's file.
func (m Module) ChunkName() string { return "bundled:" + m.Path }

// Summary is the text of the comment on the first line.
func (m Module) Summary() string {
	first, _, _ := strings.Cut(string(m.Source), "\n")
	return strings.TrimLeft(first, "- ")
}

// Names lists the modules.
func Names() []string {
	var names []string
	_ = fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, _ error) error { // embedded files are always readable
		if stem, isLua := strings.CutSuffix(path, ".lua"); isLua {
			names = append(names, strings.ReplaceAll(stem, "/", "."))
		}
		return nil
	})
	return names
}
