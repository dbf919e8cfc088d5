package vm_test

import (
	"strings"
	"testing"
	"time"

	lua "github.com/yuin/gopher-lua"

	"agentrc/lua/vm"
)

func TestCodeThatNeverWaitsIsEnded(t *testing.T) {
	state := vm.New(vm.Options{})
	defer state.Close()
	ctx := vm.WithScope(t.Context(), func(scope *vm.Scope) { scope.MaxBusy = 20 * time.Millisecond })
	err := state.Do(ctx, func(L *lua.LState) error {
		state.Unlocked(func() {})
		chunk, err := state.Load(L, "spin", []byte("while true do pcall(error) end"))
		if err == nil {
			_, err = state.Call(L, chunk)
		}
		return err
	})
	if err == nil || !strings.Contains(err.Error(), "too long without waiting") {
		t.Errorf("got %v", err)
	}
}
