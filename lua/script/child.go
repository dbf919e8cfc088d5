package script

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/text"
	"agentrc/lua/vm"
)

const (
	chunkName = "script"
	// maxError is how many bytes of an error's message are shown.
	maxError = 4000
)

// Serve runs one script, if this process was started for that, and reports
// whether it was. The process must then exit, which is what ends a runaway script.
func Serve() bool {
	if len(os.Args) != 2 || os.Args[1] != childFlag {
		return false
	}
	parent := newLink(os.Stdin, os.Stdout) //nolint:forbidigo // the whole process is the script's
	var job job
	if m, err := parent.receive(); err == nil && json.Unmarshal([]byte(m.body), &job) == nil {
		job.Limits.tuneRuntime()
		serve(parent, job)
	}
	return true
}

// child is a script at work.
type child struct {
	job
	parent *link
	vm     *vm.VM
	// stop ends the script at a limit, in a way that pcall cannot catch.
	stop  context.CancelCauseFunc
	slots chan struct{}
	// written counts the output, under the state's lock.
	written int
	// switched is set at each call and branch. watchTime tends to get its turn
	// just then, when the state is not busy.
	switched atomic.Bool

	mu sync.Mutex
	// replies has a channel for each call made so far, by id.
	replies []chan message
}

func serve(parent *link, job job) {
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	slots := make(chan struct{}, maxConcurrentCalls)
	c := &child{job: job, parent: parent, vm: vm.New(vm.Options{}), stop: stop, slots: slots}
	ended := make(chan error, 2)
	go func() { ended <- explain(c.vm.Do(ctx, c.execute), context.Cause(ctx)) }()
	// The pipe closes if the parent is killed, so no script outlives it.
	go func() { ended <- c.deliverReplies() }()
	end := message{kind: kindEnd}
	if err := c.watchTime(ctx, ended); err != nil {
		end.body = err.Error()
	}
	parent.send(end)
}

func (c *child) execute(L *lua.LState) error {
	c.setGlobals(L)
	chunk, err := c.vm.Load(L, chunkName, []byte(c.Code))
	if err != nil {
		return err
	}
	results, err := c.vm.Call(L, chunk)
	if len(results) > 0 {
		c.print(L, results)
	}
	return err
}

// explain words how the script failed. limit is the one that stopped it, if any.
func explain(err, limit error) error {
	failure, inLua := errors.AsType[*vm.Error](err)
	switch {
	case limit != nil && inLua && failure.Traceback != "":
		position, _, _ := strings.Cut(failure.Traceback, ": in ")
		return fmt.Errorf("%s: %w", position, limit)
	case limit != nil:
		return limit
	case !inLua:
		return err
	case strings.HasSuffix(failure.Message, ": stack overflow"):
		return fmt.Errorf("%w: the script passed its limit on the depth of calls; look for endless recursion", err)
	case len(failure.Message) > maxError:
		return errors.New(text.Valid([]byte(failure.Message[:maxError])) + "...")
	default:
		return err
	}
}

// write sends as much of text as the limit lets it, at once, since the child may be killed at any moment.
func (c *child) write(text string) {
	room := max(0, c.Limits.Output-c.written)
	if len(text) > room {
		c.stop(fmt.Errorf("the script passed its output limit of %d MB; print only what you need", c.Limits.Output/megabyte))
		text = text[:room] + "\n"
	}
	c.written += len(text)
	c.parent.send(message{kind: kindOutput, body: text})
}

// call has the parent call a tool. Its result means nothing once ctx has ended.
func (c *child) call(ctx context.Context, name, args string) message {
	c.switched.Store(true)
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
	}
	reply := make(chan message, 1)
	c.mu.Lock()
	id := len(c.replies)
	c.replies = append(c.replies, reply)
	c.mu.Unlock()
	if id >= c.Limits.Calls {
		c.stop(fmt.Errorf("the script passed its limit of %d tool calls; split the work between scripts", c.Limits.Calls))
	}
	if ctx.Err() == nil {
		c.parent.send(message{kindCall, uint32(id), name, args})
	}
	select {
	case m := <-reply:
		return m
	case <-ctx.Done():
		return message{}
	}
}

func (c *child) deliverReplies() error {
	for {
		m, err := c.parent.receive()
		if err != nil {
			return err
		}
		c.mu.Lock()
		c.replies[m.id] <- m
		c.mu.Unlock()
	}
}
