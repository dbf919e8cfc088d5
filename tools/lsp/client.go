package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"agentrc/internal/proc"
)

const (
	// A server answers with these while its view of the files changes.
	codeContentModified, codeServerCancelled = -32801, -32802

	pollEvery, retryEvery = 10 * time.Millisecond, 100 * time.Millisecond
	shutdownTimeout       = 300 * time.Millisecond
)

// client speaks to one process. But for close and isBehind, one goroutine at a time may use it.
type client struct {
	Server
	root    string
	began   time.Time
	process *process
	conn    *jsonrpc2.Conn
	handler *handler
	syncState
	lastCheck cargoCheck

	// ready is closed when the handshake is over, and caps is then known.
	ready chan struct{}
	caps  capabilities

	// unanswered counts the requests that it still works on. timedOut: the last call gave up on it.
	unanswered atomic.Int32
	timedOut   atomic.Bool
}

func (s Server) job(root string) proc.Job {
	job := proc.Job{Argv: s.argv(), Dir: root, Scratch: true}
	for name, value := range s.Env {
		job.Env = append(job.Env, name+"="+value)
	}
	return job
}

// connect returns at once, and the server goes on starting whether or not a call waits for it.
func connect(server Server, root string, run runner, disk snapshot) *client {
	server.Settings = server.settingsIn(root)
	folders := []workspaceFolder{{uriOf(root), filepath.Base(root)}}
	c := &client{Server: server, root: root, began: time.Now(), ready: make(chan struct{})}
	c.handler = newHandler(server.Settings, folders)
	c.disk, c.documents, c.blanked = disk, map[string]*document{}, map[string]bool{}
	c.process = spawn(run, server.job(root))
	// By default it logs to the terminal.
	c.conn = jsonrpc2.NewConn(context.Background(), c.process, c.handler, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	go func() {
		defer close(c.ready)
		var answer struct {
			Capabilities capabilities
			ServerInfo   struct{ Name string }
		}
		params := initializeParams{
			RootURI:          uriOf(root),
			WorkspaceFolders: folders,
			Capabilities:     []byte(clientCapabilities),
			Options:          c.Options,
		}
		if err := c.conn.Call(context.Background(), "initialize", params, &answer); err != nil {
			c.process.end(fmt.Errorf("it refused to start: %s", reason(err)))
			return
		}
		c.caps = answer.Capabilities
		if answer.ServerInfo.Name == rustAnalyzer {
			c.handler.followCargo()
		}
		c.handler.markActive()
		c.notify("initialized", struct{}{})
		if c.Settings != nil {
			c.notify("workspace/didChangeConfiguration", map[string]json.RawMessage{"settings": c.Settings})
		}
	}()
	return c
}

func (c *client) started() bool {
	select {
	case <-c.ready:
		return true
	default:
		return false
	}
}

// close gives the server a moment to save its index.
func (c *client) close() {
	if c.started() {
		ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
		defer cancel()
		_ = c.conn.Call(ctx, "shutdown", nil, nil) // it is ended in any case
	}
	c.process.end(errors.New("it was shut down"))
}

// notify leaves a broken connection for the next request to report.
func (c *client) notify(method string, params any) {
	_ = c.conn.Notify(context.Background(), method, params)
}

// request goes on listening for the answer after ctx has ended, to learn when the server has caught up.
func (c *client) request(ctx context.Context, method string, params, result any) error {
	var answer json.RawMessage
	done := make(chan error, 1)
	c.unanswered.Add(1)
	go func() {
		err := c.conn.Call(context.WithoutCancel(ctx), method, params, &answer)
		c.unanswered.Add(-1)
		done <- err
	}()
	select {
	case err := <-done:
		if err != nil || result == nil {
			return err
		}
		return json.Unmarshal(answer, result)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// isBehind reports whether the server is still at the work that the last call waited for in vain.
func (c *client) isBehind() bool {
	cargo, _ := c.handler.cargoNow()
	working := !c.started() || c.unanswered.Load() > 0 || !c.idle() || !cargo.settled()
	return c.timedOut.Load() && c.process.alive() && working
}

func (c *client) call(ctx context.Context, method string, params, result any) error {
	for ctx.Err() == nil {
		err := c.request(ctx, method, params, result)
		refusal, refused := errors.AsType[*jsonrpc2.Error](err)
		switch {
		case err == nil || ctx.Err() != nil:
			return err
		case errors.Is(err, jsonrpc2.ErrClosed):
			<-c.process.ended
			return err
		case !refused:
			return fmt.Errorf("%s gave an answer to %s that cannot be read: %w", c.Name, method, err)
		case refusal.Code == jsonrpc2.CodeMethodNotFound:
			return fmt.Errorf("%s does not support %s", c.Name, method)
		case refusal.Code != codeContentModified && refusal.Code != codeServerCancelled:
			return fmt.Errorf("%s: %s", c.Name, reason(err))
		}
		if err := c.pause(ctx, retryEvery); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// reason leaves out the code of a server's error, and its stack.
func reason(err error) string {
	refusal, refused := errors.AsType[*jsonrpc2.Error](err)
	if !refused {
		return err.Error()
	}
	message, _, _ := strings.Cut(refusal.Message, "\n    at ")
	return clip(message, maxDiagnostic)
}

func (c *client) pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-c.process.ended:
		return jsonrpc2.ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *client) await(ctx context.Context, done func() bool) error {
	for !done() {
		if err := c.pause(ctx, pollEvery); err != nil {
			return err
		}
	}
	return nil
}

// idle reports whether the server would now answer from all of the project.
func (c *client) idle() bool { return c.waitsForIndex || c.handler.idle() }
