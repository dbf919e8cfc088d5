package lua

import (
	"context"
	"encoding/json"

	gopher "github.com/yuin/gopher-lua"

	"agentrc/lua/host"
	"agentrc/lua/vm"
)

// Translate calls the function that a module returns with one value, and gives its result. Both are JSON.
func (r *Runtime) Translate(ctx context.Context, module string, input json.RawMessage) (json.RawMessage, error) {
	state, err := r.State(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, loadTimeout)
	defer cancel()
	var output json.RawMessage
	err = state.Do(ctx, func(L *gopher.LState) error {
		argument, err := host.FromJSON(L, input)
		if err != nil {
			return err
		}
		loaded, err := state.Call(L, L.GetGlobal("require"), gopher.LString(module))
		if err != nil {
			return err
		}
		results, err := state.Call(L, loaded[0], argument)
		if err != nil {
			return err
		}
		output, err = host.ToJSON(L, append(results, gopher.LNil)[0])
		return err
	})
	return output, vm.Traced(err)
}
