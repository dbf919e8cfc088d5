package host_test

import (
	"context"
	"errors"
	"testing"
	"time"

	lua "github.com/yuin/gopher-lua"

	"agentrc/lua/host"
	"agentrc/lua/vm"
)

func runWithHost(ctx context.Context, source string) error {
	state := vm.New(vm.Options{})
	defer state.Close()
	return state.Do(ctx, func(L *lua.LState) error {
		host.Install(state, L)
		chunk, err := state.Load(L, "test", []byte(source))
		if err == nil {
			_, err = state.Call(L, chunk)
		}
		return err
	})
}

// Left alone, each would take many seconds.
func TestOneHostCallCannotOutlastItsTime(t *testing.T) {
	for _, source := range []string{
		`local t = {} for _ = 1, 60 do t = { t, t } end json.encode(t)`,
		`json.decode("[" .. ('{"a":{}},'):rep(1e6) .. "1]")`,
		`re.match(("a"):rep(2^26), "(a{1,900})b")`,
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		if err := runWithHost(ctx, source); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v, want the deadline", source, err)
		}
		cancel()
	}
}

func TestALongStringIsEncodedWhole(t *testing.T) {
	if err := runWithHost(t.Context(), `
		for shift = 0, 4 do
			local text = ("x"):rep(shift) .. ("é😀\"€"):rep(20000)
			assert(json.decode(json.encode(text)) == text)
		end`); err != nil {
		t.Error(err)
	}
}
