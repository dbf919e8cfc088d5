package gate

import (
	"context"
	"os"
	"time"

	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/sandbox"
	"agentrc/internal/sandbox/homeview"
	"agentrc/permissions"
)

// Temp returns the /tmp that commands and file tools share. Outside auto, where commands run unconfined,
// that is the system's.
func (p *Policy) Temp() paths.Temp {
	if p.Sandbox == nil || !p.sessionIsAuto() {
		return paths.Temp{}
	}
	dir := p.Recorder.Log().TempDir(p.Sandbox.Dirs())
	written := p.Rules.Written()
	place, ok := homeview.Locate(dir, written)
	// Where commands can write, one could put a link in its place.
	if !ok || paths.WithinAny(written, place.Real) {
		return paths.Temp{}
	}
	return p.Sandbox.Temp(place.Real)
}

// Layers says where file tools find what commands have added to the caches. Outside auto, commands do not see that.
func (p *Policy) Layers() paths.Layers {
	if p.Sandbox == nil || !p.sessionIsAuto() {
		return nil
	}
	return p.Sandbox.Layers()
}

// makeTemp returns the folder of Temp, or "" if there is none to be had.
func (p *Policy) makeTemp() string {
	dir := p.Temp().Dir
	if dir == "" || p.DryRun != nil {
		return ""
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return ""
	}
	return dir
}

// warmUpDelay lets a request go out before the sandbox takes the processors.
const warmUpDelay = 150 * time.Millisecond

// WarmUp has the sandbox get ready for auto's first command while the model thinks. Call replied when that is over.
func (p *Policy) WarmUp() (replied func()) {
	if p.Sandbox == nil || !p.sessionIsAuto() || p.DryRun != nil {
		return func() {}
	}
	timer := time.AfterFunc(warmUpDelay, func() { p.Sandbox.WarmUp(p.makeTemp) })
	return func() { timer.Stop() }
}

type runJob = func(context.Context, proc.Job) (proc.Exit, error)

// runner returns what runs a job in the sandbox, with the session's /tmp. ask may be nil.
func (p *Policy) runner(confinement permissions.Confinement, network sandbox.NetworkPolicy, ask askFunc) runJob {
	run, temp := p.Sandbox.RunnerWith(confinement, network), p.makeTemp()
	return func(ctx context.Context, job proc.Job) (proc.Exit, error) {
		job.Temp = temp
		if confinement == permissions.Confined && p.holdsCalls() {
			return p.runKept(ctx, run, job, ask)
		}
		return run(ctx, job)
	}
}
