package acp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/slash"
)

// thread is one session as the editor has it open. It is the UI of its host.
type thread struct {
	*view
	id       sdk.SessionId
	editor   *sdk.Connection
	host     *host.Host
	settings settings
	// offered is the JSON of the commands that the editor last got. Only the running job touches it.
	offered string

	lifetime    context.Context
	endLifetime context.CancelFunc
	// close ends the session and all that it started.
	close func() error
	// begun closes once the editor knows the session, and so can be asked.
	begun chan struct{}
	// loading is set while the configuration is being read for the first time.
	loading atomic.Bool
	// replays is set if the editor wants the past shown.
	replays bool
	// trustPending is set if the project's code was left out, since the user could not be asked about it yet.
	trustPending atomic.Bool

	// refused is set once the provider has refused the key, which the user may then replace by signing in. Only
	// the running job touches it.
	refused bool

	// jobSlot is held by the job that runs, since the host takes one Submit at a time. jobEnded signals its end.
	jobSlot, jobEnded chan struct{}
	job               atomic.Pointer[job]

	mu      sync.Mutex
	workers sync.WaitGroup
	// untilCancel ends at the next cancel, and with it every job that was asked for by then.
	untilCancel context.Context
	cancelJobs  context.CancelFunc
}

func newThread(ctx context.Context, editor *sdk.Connection, client client) *thread {
	t := &thread{
		view:     newView(editor, client),
		editor:   editor,
		begun:    make(chan struct{}),
		jobSlot:  make(chan struct{}, 1),
		jobEnded: make(chan struct{}, 1),
	}
	t.lifetime, t.endLifetime = context.WithCancel(ctx)
	t.untilCancel, t.cancelJobs = context.WithCancel(t.lifetime)
	t.close = sync.OnceValue(t.shutDown)
	return t
}

// open reads the configuration, and starts the session that the options name.
func (t *thread) open(ctx context.Context, options host.Options, replay bool) (err error) {
	options.Exit = func(status int) { t.interrupt(exitError(status)) }
	if t.client.readsFiles {
		options.Editor = newBuffers(t, options.Dir)
	}
	t.host, err = host.Open(ctx, options, t, slash.Commands())
	if err != nil {
		return err
	}
	t.dirs, t.replays = t.host.Dirs, replay
	t.kindOf = func(tool string) sdk.ToolKind {
		return cmp.Or(sdk.ToolKind(t.host.Config().KindOf(tool)), sdk.ToolKindOther)
	}
	t.mask = func(text string) string { return t.host.Secrets().Mask(text) }
	if id := options.Session; id != "" && (options.NoSession || t.host.Sessions.Describe(id).Updated.IsZero()) {
		return notFound("there is no saved session %q", id)
	}
	t.loading.Store(true)
	err = t.host.Load(ctx)
	t.loading.Store(false)
	if t.trustPending.Load() {
		t.discard() // the notices come again when the configuration is reloaded
	}
	if err == nil {
		err = t.host.Start(ctx)
	}
	if err != nil && t.trustPending.Load() {
		err = fmt.Errorf("%w\nThe project's configuration was left out, since it is not trusted yet. "+
			"Read it, then run \"agent trust\" in %s", err, t.dirs.Dir)
	}
	if err != nil {
		return err
	}
	// A session that was forked because it is open elsewhere keeps, in the editor, the id that was asked for.
	t.id = sdk.SessionId(cmp.Or(options.Session, t.host.Session().Log().ID(), rand.Text()))
	t.settings.refreshModels(ctx, t.host)
	return nil
}

// beginAfter is begin, once told closes.
func (t *thread) beginAfter(told <-chan struct{}) {
	t.spawn(func() {
		select {
		case <-told:
			t.begin()
		case <-t.lifetime.Done():
		}
	})
}

// begin sends what was held back, and from then on lets the session speak and act by itself.
func (t *thread) begin() {
	t.release(t.id)
	t.offerCommands()
	if !t.trustPending.Load() {
		t.startIdleWork()
	}
	close(t.begun)
}

// settleTrust asks about the project's code, and reads the configuration with what the user accepts.
// Until it has, no turn is taken, since the project's guards would be missing.
func (t *thread) settleTrust(ctx context.Context) error {
	if !t.trustPending.Load() {
		return nil
	}
	err := t.host.Reload(ctx, "")
	if failed, is := errors.AsType[host.ReloadError](err); is {
		err = failed.Cause
	}
	if err != nil {
		return fmt.Errorf("nothing was sent, since the project's configuration did not load: %w", err)
	}
	t.trustPending.Store(false)
	// The project's default must not loosen what the user picked in the meantime.
	if mode := t.settings.picked.Load(); mode != nil {
		t.host.Agent().Live().SetMode(*mode)
	}
	t.settings.refreshModels(ctx, t.host)
	t.startIdleWork()
	return nil
}

// spawn runs work on a goroutine that close waits for, unless the thread has ended.
func (t *thread) spawn(work func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lifetime.Err() == nil {
		t.workers.Go(work)
	}
}

func (t *thread) shutDown() error {
	t.mu.Lock()
	t.endLifetime()
	t.mu.Unlock()
	t.jobSlot <- struct{}{} // never released, so that no job starts after this
	t.workers.Wait()
	if t.host == nil {
		return nil
	}
	defer t.flush()
	return t.host.Close()
}
