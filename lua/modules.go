package lua

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	gopher "github.com/yuin/gopher-lua"

	"agentrc/lua/bundled"
	"agentrc/lua/host"
	"agentrc/lua/vm"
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

// CallModule calls the function that a module returns, and decodes its first result into result. A second result
// is a reason for failing, which may come with part of a result.
func (r *Runtime) CallModule(ctx context.Context, name string, result any, args ...string) error {
	state, err := r.State(ctx)
	if err != nil {
		return err
	}
	var values []gopher.LValue
	for _, arg := range args {
		values = append(values, gopher.LString(arg))
	}
	return vm.Traced(state.Do(ctx, func(L *gopher.LState) error {
		module, err := state.Call(L, L.GetGlobal("require"), gopher.LString(name))
		if err != nil {
			return err
		}
		if module[0].Type() != gopher.LTFunction {
			return fmt.Errorf("the module %s must return a function, as agent bundled %[1]s shows", name)
		}
		returned, err := state.Call(L, module[0], values...)
		if err != nil {
			return err
		}
		returned = append(returned, gopher.LNil, gopher.LNil)
		encoded, err := host.ToJSON(L, returned[0])
		unfit := err != nil || returned[0] == gopher.LNil || json.Unmarshal(encoded, result) != nil
		switch {
		case returned[1] != gopher.LNil:
			return errors.New(returned[1].String())
		case unfit:
			return fmt.Errorf("the result of the module %s does not fit; agent bundled %[1]s shows what would", name)
		}
		return nil
	}))
}
