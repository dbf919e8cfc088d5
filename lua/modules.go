package lua

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/lua/bundled"
	"agentrc/permissions/trust"
)

// findModule looks in the user's folder first, so that a project cannot stand
// in for the user's own code. A project's modules come from the trusted bytes.
func (r *Runtime) findModule(name string) (chunkName string, source []byte, err error) {
	sources, dirs := r.sources, r.options.Dirs
	stem, userDir := strings.ReplaceAll(name, ".", "/"), filepath.Join(dirs.ConfigDir, "lua")
	candidates := []string{stem + ".lua", stem + "/init.lua"}
	for _, candidate := range candidates {
		path := filepath.Join(userDir, candidate)
		if file, err := trust.Read(path); !errors.Is(err, fs.ErrNotExist) {
			return dirs.Show(path), file.Content, err
		}
	}
	builtIn, isBundled := bundled.Find(name)
	for _, module := range slices.Backward(sources) {
		relative, inFolder := strings.CutPrefix(module.Path, filepath.Join(module.Project, ".agents", "lua")+"/")
		if module.Role != Module || !inFolder || !slices.Contains(candidates, relative) {
			continue
		}
		if module.Untrusted && isBundled {
			continue // it may neither replace a part of the program nor turn it off
		}
		if module.Untrusted {
			return "", nil, fmt.Errorf(`%s is not trusted; run "agent trust"`, dirs.Show(module.Path))
		}
		return dirs.Show(module.Path), module.Content, nil
	}
	if file, err := r.pluginModule(candidates); err != nil || file.Path != "" {
		return dirs.Show(file.Path), file.Content, err
	}
	if isBundled {
		return builtIn.ChunkName(), builtIn.Source, nil
	}
	return "", nil, fmt.Errorf("there is no %s in %s or .agents/lua", candidates[0], dirs.Show(userDir))
}
