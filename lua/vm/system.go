package vm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/proc"
)

// Cwd returns the state's own working folder.
func (v *VM) Cwd() string { return v.options.Dir }

// CwdOf returns the working folder of the agent that L runs for.
func (v *VM) CwdOf(L *lua.LState) string { return cmp.Or(ScopeOf(L.Context()).Cwd, v.Cwd()) }

// Dir returns the folder where L's relative paths start.
func (v *VM) Dir(L *lua.LState) string { return cmp.Or(ScopeOf(L.Context()).Dir, v.CwdOf(L)) }

// path resolves name as the system would from Dir. It cleans nothing, since
// "link/.." is not "." and the empty name is no file.
func (v *VM) path(L *lua.LState, name string) string {
	if name == "" || v.Dir(L) == "" || filepath.IsAbs(name) {
		return name
	}
	return v.Dir(L) + "/" + name
}

// Getenv returns a variable of the agent's environment, or one that Lua has set.
func (v *VM) Getenv(name string) (string, bool) {
	return proc.LookupEnv(slices.Concat(v.options.Environ, v.assigned), name)
}

// Setenv sets a variable for this state and for the commands that it starts.
func (v *VM) Setenv(name, value string) error {
	entry, err := EnvEntry(name, value)
	if err == nil {
		same := func(old string) bool { return strings.HasPrefix(old, name+"=") }
		v.assigned = append(slices.DeleteFunc(v.assigned, same), entry)
	}
	return err
}

// EnvEntry returns NAME=value, or an error if an environment cannot hold that.
func EnvEntry(name, value string) (string, error) {
	if name == "" || strings.ContainsAny(name, "=\x00") {
		return "", fmt.Errorf("%q cannot be the name of a variable", name)
	}
	if strings.Contains(value, "\x00") {
		return "", fmt.Errorf("the value of %s holds a NUL byte", name)
	}
	return name + "=" + value, nil
}

// Run runs job from Dir, with the lock released and the variables that Lua has
// set. Ending ctx ends the job; if L's own context has ended, Run raises an error.
func (v *VM) Run(ctx context.Context, L *lua.LState, job proc.Job) (exit proc.Exit, err error) {
	run := v.prepare(L, job)
	v.Unlocked(func() { exit, err = run(ctx) })
	CheckContext(L)
	return exit, err
}

// prepare does the part of Run that needs the lock.
func (v *VM) prepare(L *lua.LState, job proc.Job) func(context.Context) (proc.Exit, error) {
	job.Env = slices.Concat(v.assigned, job.Env)
	if job.Dir == "" {
		job.Dir = v.Dir(L)
	}
	if stub := ScopeOf(L.Context()).Command; stub != nil {
		stdout, err := stub(job.Line())
		return func(context.Context) (proc.Exit, error) {
			if err == nil && stdout != "" {
				_, err = io.WriteString(job.Stdout, stdout)
			}
			return proc.Exit{}, err
		}
	}
	return func(ctx context.Context) (proc.Exit, error) {
		if v.options.Launcher == nil {
			return proc.Exit{}, errors.New("commands cannot run here")
		}
		return v.options.Launcher.Run(ctx, job)
	}
}

// reason words a system error as C does.
func reason(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return strings.ToUpper(errno.Error()[:1]) + errno.Error()[1:]
	}
	return err.Error()
}

// pushStatus returns true, or nil, a message about the named file, and errno.
func pushStatus(L *lua.LState, name string, err error) int {
	if err == nil {
		return push(L, lua.LTrue)
	}
	errno, _ := errors.AsType[syscall.Errno](err)
	return push(L, lua.LNil, lua.LString(located(name, reason(err))), lua.LNumber(errno))
}
