package vm

import (
	"context"
	"io"
	"time"

	lua "github.com/yuin/gopher-lua"
)

// Scope changes how Lua that runs under one context reaches files, commands and output.
type Scope struct {
	// Cwd, if set, replaces the working folder. Dir, if set, is where relative
	// paths and commands start instead.
	Cwd, Dir string
	// Stdout, if set, takes what print and io.write give.
	Stdout io.Writer
	// Command, if set, answers in the place of every command, which never starts.
	Command func(line string) (stdout string, err error)
	// Change, if set, is told of each write to a file, which then seems to succeed.
	Change func(effect string)
	// MaxBusy, if set, ends Lua code that runs for so long without waiting for anything.
	MaxBusy time.Duration
	// Journal, if set, is called in the place of each host function that is journalled.
	Journal func(*lua.LState, HostFunction) int
}

type scopeKey struct{}

// ScopeOf returns the scope that ctx carries.
func ScopeOf(ctx context.Context) Scope {
	scope, _ := ctx.Value(scopeKey{}).(Scope)
	return scope
}

// WithScope returns a context whose scope is that of ctx, as adjust leaves it.
func WithScope(ctx context.Context, adjust func(*Scope)) context.Context {
	scope := ScopeOf(ctx)
	adjust(&scope)
	return context.WithValue(ctx, scopeKey{}, scope)
}

// DryRun returns a context under which Lua starts no command and changes no
// file. Each attempt seems to succeed, and is told to report instead.
func DryRun(ctx context.Context, report func(effect string)) context.Context {
	return WithScope(ctx, func(scope *Scope) {
		scope.Change = report
		scope.Command = func(line string) (string, error) {
			report("run " + line)
			return "", nil
		}
	})
}

// SkipInDryRun reports whether a change must be left undone, and then tells the scope of it.
func SkipInDryRun(L *lua.LState, effect string) bool {
	change := ScopeOf(L.Context()).Change
	if change != nil {
		change(effect)
	}
	return change != nil
}
