package host

import (
	"context"
)

// BeginBeside returns a function that runs the line while the present turn goes on, and must be called.
// It returns nil if there is no turn, or the line is not a command that can.
func (h *Host) BeginBeside(line Line) (run func(context.Context) error) {
	h.phaseMu.Lock()
	defer h.phaseMu.Unlock()
	if !line.runsBeside() || h.phase != inTurn {
		return nil
	}
	h.beside.Add(1)
	return func(ctx context.Context) error {
		defer h.beside.Done()
		return h.RunCommand(ctx, line)
	}
}

// awaitBeside comes before a command, which may end the session or the configuration that those beside a turn use.
func (h *Host) awaitBeside() { h.beside.Wait() }
