package lua

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	gopher "github.com/yuin/gopher-lua"

	"agentrc/internal/paths"
	"agentrc/lua/dsl"
	"agentrc/permissions/trust"
)

// Plugins are the plugins of one configuration.
type Plugins interface {
	// Dirs gives the folder of each plugin that may run, by its name.
	Dirs() map[string]string
	// Open gives the folder of the plugin that an rc file names, or "" if it is to be passed over. With a path
	// it may ask the user, and adds that folder to Dirs. project is the rc file's.
	Open(name, path, project string) (dir string, err error)
	// Blame tells that a plugin's own code has failed.
	Blame(name string)
}

// configurePlugin is the plugin verb.
func (r *Runtime) configurePlugin(L *gopher.LState, call dsl.PluginCall) error {
	if r.options.Plugins == nil {
		return errors.New("plugins are not loaded here")
	}
	if r.started[call.Name] {
		return errors.New("it has been loaded already; give its options in one place")
	}
	r.deadline.Stop() // the user may be reading its code
	dir, err := r.options.Plugins.Open(call.Name, call.Path, r.project)
	r.deadline.Reset(loadTimeout)
	if err != nil || dir == "" {
		return err
	}
	return r.runPlugin(L, call.Name, dir, call.Options)
}

// runOtherPlugins runs those that no rc file has named.
func (r *Runtime) runOtherPlugins(ctx context.Context) error {
	dirs := r.pluginDirs()
	for _, name := range slices.Sorted(maps.Keys(dirs)) {
		// A plugin of skills or hooks alone needs no Lua state.
		if _, err := os.Lstat(filepath.Join(dirs[name], "init.lua")); r.started[name] || paths.IsAbsent(err) {
			continue
		}
		err := r.do(ctx, "plugin "+name, func(L *gopher.LState) error {
			return r.runPlugin(L, name, dirs[name], L.NewTable())
		})
		if err != nil {
			return fmt.Errorf("plugin %s: %w", name, err)
		}
	}
	return nil
}

func (r *Runtime) runPlugin(L *gopher.LState, name, dir string, options *gopher.LTable) error {
	r.started[name] = true
	dirs := r.options.Dirs
	source, err := trust.Read(filepath.Join(dir, "init.lua"))
	if paths.IsAbsent(err) {
		if key, _ := options.Next(gopher.LNil); key != gopher.LNil {
			return errors.New("it has no init.lua, so it takes no options")
		}
		return nil
	}
	if err == nil {
		file := dsl.File{Name: dirs.Show(source.Path), Source: source.Content, Base: dirs.Workspace, Project: dir}
		err = r.builder.RunPlugin(L, name, file, options, dir)
	}
	if err != nil {
		r.options.Plugins.Blame(name)
	}
	return err
}

func (r *Runtime) pluginDirs() map[string]string {
	if r.options.Plugins == nil {
		return nil
	}
	return r.options.Plugins.Dirs()
}

// pluginModule finds the one plugin that has any of the candidates in its lua folder.
// The file has no path if none does.
func (r *Runtime) pluginModule(candidates []string) (found trust.File, err error) {
	dirs, owner := r.pluginDirs(), ""
	for _, name := range slices.Sorted(maps.Keys(dirs)) {
		for _, candidate := range candidates {
			file, err := trust.Read(filepath.Join(dirs[name], "lua", candidate))
			switch {
			case paths.IsAbsent(err) || owner == name:
			case err != nil:
				return trust.File{}, err
			case owner != "":
				return trust.File{}, fmt.Errorf("the plugins %s and %s both have lua/%s", owner, name, candidate)
			default:
				found, owner = file, name
			}
		}
	}
	return found, nil
}
