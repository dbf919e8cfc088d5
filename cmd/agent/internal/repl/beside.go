package repl

import "context"

// runBeside runs a command while the turn goes on. It outlasts the turn, but not the key that stops one.
func (r *repl) runBeside(ctx context.Context, run func(context.Context) error) {
	ctx, cancel := context.WithCancel(ctx)
	r.cancelBeside = append(r.cancelBeside, cancel)
	r.spawn(func() {
		defer cancel()
		if err := run(ctx); err != nil && ctx.Err() == nil {
			r.warn(err)
		}
		r.Print("")
	})
}

func (r *repl) stopBeside() {
	for _, cancel := range r.cancelBeside {
		cancel()
	}
	r.cancelBeside = nil
}
