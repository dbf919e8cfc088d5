package lua

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"time"

	gopher "github.com/yuin/gopher-lua"

	"agentrc/agent/config"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/lua/api"
	"agentrc/lua/dsl"
	"agentrc/lua/host"
	"agentrc/lua/internal/luaarg"
	"agentrc/lua/vm"
)

// loadTimeout allows for a password manager's prompt, and ends an endless loop.
const loadTimeout = time.Minute

// Options are what Lua code can reach.
type Options struct {
	Dirs     paths.Dirs
	Launcher *proc.Launcher
	// Exit ends the run with a status.
	Exit    func(status int)
	Environ []string
	// Command carries out a slash command, and returns its text.
	Command func(ctx context.Context, line string) (string, error)
	// Prompt is what agent.ui.draft and agent.ui.status reach.
	Prompt api.Prompt
	// Version is the program's.
	Version string
	// Output takes what Lua prints.
	Output io.Writer
	// Plugins may be nil.
	Plugins Plugins
}

// Runtime holds the Lua state behind a configuration's tools, hooks and skills.
type Runtime struct {
	sources []Source
	options Options
	cfg     *config.Config
	// state is nil until it is needed.
	state   *vm.VM
	builder *dsl.Builder
	// starting is for a state that is first needed after the loading, maybe by a turn and a command at once.
	starting sync.Mutex

	// deadline ends the loading.
	deadline *time.Timer
	// project is that of the file that is loading.
	project string
	// started holds the plugins whose init.lua has had its turn.
	started map[string]bool
}

// Load runs the trusted sources against config.
func Load(ctx context.Context, sources []Source, options Options, cfg *config.Config) (*Runtime, error) {
	r := &Runtime{sources: sources, options: options, cfg: cfg, started: map[string]bool{}}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	r.deadline = time.AfterFunc(loadTimeout, func() { cancel(context.DeadlineExceeded) })
	defer r.deadline.Stop()
	for _, source := range sources {
		if source.Untrusted || source.Role == Module {
			continue
		}
		if err := r.run(ctx, source); err != nil {
			r.Close()
			return nil, err
		}
	}
	if err := r.runOtherPlugins(ctx); err != nil {
		r.Close()
		return nil, err
	}
	if r.builder != nil {
		r.builder.Seal()
	}
	return r, nil
}

func (r *Runtime) start(ctx context.Context) error {
	if r.state != nil {
		return nil
	}
	r.state = vm.New(vm.Options{
		Dir: r.options.Dirs.Dir, Environ: r.options.Environ, Launcher: r.options.Launcher, Output: r.options.Output,
		Module: r.findModule,
	})
	return r.state.Do(ctx, func(L *gopher.LState) error {
		host.Install(r.state, L)
		lines := luaarg.Lines{}
		verbOptions := dsl.Options{Dirs: r.options.Dirs, Launcher: r.options.Launcher, Lines: lines}
		verbOptions.Plugin = r.configurePlugin
		r.builder = dsl.Install(r.state, L, r.cfg, verbOptions)
		api.Install(r.state, L, api.Options{
			Dirs: r.options.Dirs, Exit: r.options.Exit, Command: r.options.Command, Version: r.options.Version, Lines: lines,
			Prompt: r.options.Prompt,
		})
		return nil
	})
}

func (r *Runtime) run(ctx context.Context, source Source) error {
	dirs := r.options.Dirs
	file := dsl.File{Name: dirs.Show(source.Path), Source: source.Content, Base: cmp.Or(source.Project, dirs.Workspace)}
	file.Project = source.Project
	file.Own = source.Path == filepath.Join(dirs.Home, ".agentrc.lua") || paths.Within(dirs.ConfigDir, source.Path)
	if source.Role == Skill {
		file.SkillName = strings.TrimSuffix(filepath.Base(source.Path), ".lua")
	}
	scoped := vm.WithScope(ctx, func(scope *vm.Scope) { scope.Dir = source.Project })
	r.project = source.Project
	return r.do(scoped, file.Name, func(L *gopher.LState) error { return r.builder.Run(L, file) })
}

// do runs one part of the configuration.
func (r *Runtime) do(ctx context.Context, name string, part func(*gopher.LState) error) error {
	if err := r.start(ctx); err != nil {
		return err
	}
	err := r.state.Do(ctx, part)
	if err != nil && errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		return fmt.Errorf("%s: the configuration did not load within %v", name, loadTimeout)
	}
	return vm.Traced(err)
}

// State returns the Lua state, for running a script with the configuration loaded.
func (r *Runtime) State(ctx context.Context) (*vm.VM, error) {
	r.starting.Lock()
	defer r.starting.Unlock()
	if r.state != nil {
		return r.state, nil
	}
	// An interrupt must not leave a state that is half made.
	if err := r.start(context.WithoutCancel(ctx)); err != nil {
		return nil, err
	}
	r.builder.Seal()
	return r.state, nil
}

// Close ends the state, and with it the configuration's tools, hooks and skills.
func (r *Runtime) Close() {
	if r.state != nil {
		r.state.Close()
	}
}
