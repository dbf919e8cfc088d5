package vm_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/proc"
	"agentrc/lua/vm"
)

// state is a VM in a folder of its own, whose output is kept.
type state struct {
	*vm.VM
	output *strings.Builder
}

func newState(t testing.TB, options vm.Options) state {
	t.Helper()
	output := &strings.Builder{}
	options.Dir, options.Output = t.TempDir(), output
	options.Environ = append(options.Environ, "PATH="+os.Getenv("PATH"), "TMPDIR="+options.Dir)
	options.Launcher = proc.NewLauncher(options.Dir, options.Environ)
	v := vm.New(options)
	t.Cleanup(options.Launcher.Close)
	t.Cleanup(v.Close)
	return state{v, output}
}

// bounded makes a program that hangs fail, and say where.
func bounded(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	return ctx
}

func (s state) runNamed(ctx context.Context, name, source string) error {
	return s.Do(ctx, func(L *lua.LState) error {
		chunk, err := s.Load(L, name, []byte(source))
		if err == nil {
			_, err = s.Call(L, chunk)
		}
		return err
	})
}

func (s state) run(ctx context.Context, source string) error {
	return s.runNamed(ctx, "rc.lua", source)
}

// expect runs source and checks what it prints.
func (s state) expect(t *testing.T, source, want string) {
	t.Helper()
	s.expectWithin(bounded(t), t, source, want)
}

func (s state) expectWithin(ctx context.Context, t *testing.T, source, want string) {
	t.Helper()
	s.output.Reset()
	if err := s.run(ctx, source); err != nil {
		t.Errorf("%s\nfailed: %v", source, err)
	} else if got := strings.TrimSuffix(s.output.String(), "\n"); got != want {
		t.Errorf("%s\n got %q\nwant %q", source, got, want)
	}
}

func (s state) define(t testing.TB, name string, fn lua.LGFunction) {
	t.Helper()
	if err := s.Do(t.Context(), func(L *lua.LState) error { L.SetGlobal(name, L.NewFunction(fn)); return nil }); err != nil {
		t.Fatal(err)
	}
}
