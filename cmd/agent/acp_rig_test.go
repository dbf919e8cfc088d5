package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"agentrc/internal/testkit"
)

// ide is an editor, made of the SDK's client, with the real program behind it.
// The test fails if the program writes anything but protocol to stdout.
type ide struct {
	acp.Client // the methods that the agent must not call
	r          *rig
	conn       *acp.ClientSideConnection
	cmd        *exec.Cmd
	stdin      io.WriteCloser
	// exit waits for the program to end, and returns its status.
	exit   func() int
	stderr bytes.Buffer
	// slow makes it take its time over each update.
	slow atomic.Bool
	// dropsPings makes it answer none.
	dropsPings atomic.Bool
	// deafAfter makes it stop reading at a line with that text.
	deafAfter atomic.Pointer[string]

	// desk has its buffers, if it shares them.
	desk *desk
	// methods are the ways to sign in that it was offered.
	methods []acp.AuthMethod

	mu    sync.Mutex
	lines []string
	panes map[acp.SessionId]*pane
	// answers are for the coming questions: the id of an option, "cancel", or "wait".
	answers []string
	asked   []acp.RequestPermissionRequest
}

// pane is what an editor shows of one session.
type pane struct {
	ide *ide
	id  acp.SessionId
	paneState
}

type paneState struct {
	said, thought string
	// order has a word for each run of updates of one kind.
	order    []string
	user     []string
	calls    []acp.SessionUpdateToolCall
	plan     []acp.PlanEntry
	commands []string
	mode     acp.SessionModeId
	options  []acp.SessionConfigOption
	used     int64
	// activities has the titles of what was shown as a call, and is none.
	activities []string
}

func (r *rig) ide(args ...string) *ide { return r.ideWith(acp.ClientCapabilities{}, args...) }

func (r *rig) ideWith(offers acp.ClientCapabilities, args ...string) *ide {
	r.Helper()
	e := &ide{r: r, cmd: r.command(append([]string{"--acp"}, args...)...), panes: map[acp.SessionId]*pane{}}
	e.cmd.Dir, e.cmd.Stderr = r.home, &e.stderr
	var err error
	e.stdin, err = e.cmd.StdinPipe()
	testkit.Must(r, err)
	stdout, err := e.cmd.StdoutPipe()
	testkit.Must(r, err)
	testkit.Must(r, e.cmd.Start())

	checked, sink := io.Pipe()
	read := make(chan struct{})
	go func() {
		defer close(read)
		defer sink.Close()
		lines := bufio.NewScanner(stdout)
		for lines.Buffer(nil, 10<<20); lines.Scan(); {
			line := lines.Text()
			if !strings.HasPrefix(line, `{"jsonrpc":"2.0",`) || !json.Valid([]byte(line)) {
				r.Errorf("not protocol: %q", line)
			}
			// The client would only log an update that does not fit the schema.
			var update struct{ Params acp.SessionNotification }
			if _, timed := r.TB.(*testing.B); !timed && strings.Contains(line, `"method":"session/update"`) {
				if err := json.Unmarshal([]byte(line), &update); err != nil {
					r.Errorf("%v: %s", err, line)
				}
			}
			e.mu.Lock()
			e.lines = append(e.lines, line)
			e.mu.Unlock()
			if last := e.deafAfter.Load(); last != nil && strings.Contains(line, *last) {
				return
			}
			if !e.dropsPings.Load() || !strings.Contains(line, "_agent/ping") {
				_, _ = io.WriteString(sink, line+"\n")
			}
		}
		if lines.Err() != nil {
			r.Error(lines.Err())
		}
	}()
	e.conn = acp.NewClientSideConnection(e, e.stdin, checked)
	e.conn.SetLogger(slog.New(slog.DiscardHandler))
	e.exit = sync.OnceValue(func() int {
		defer time.AfterFunc(20*time.Second, func() { _ = e.cmd.Process.Kill() }).Stop()
		checked.Close()
		<-read
		_ = e.cmd.Wait()
		if strings.Contains(e.stderr.String(), "goroutine ") {
			r.Error(e.stderr.String())
		}
		return e.cmd.ProcessState.ExitCode()
	})
	r.Cleanup(func() { e.quit() })
	hello, err := e.conn.Initialize(e.ctx(), acp.InitializeRequest{ProtocolVersion: 1, ClientCapabilities: offers})
	testkit.Must(r, err)
	e.methods = hello.AuthMethods
	return e
}

func (e *ide) ctx() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	e.r.Cleanup(cancel)
	return ctx
}

func (e *ide) quit() int {
	e.stdin.Close()
	return e.exit()
}

func (e *ide) pane(id acp.SessionId) *pane {
	if e.panes[id] == nil {
		e.panes[id] = &pane{ide: e, id: id}
	}
	return e.panes[id]
}

func (e *ide) opened(id acp.SessionId, modes *acp.SessionModeState, options []acp.SessionConfigOption) *pane {
	e.mu.Lock()
	defer e.mu.Unlock()
	p := e.pane(id)
	p.mode, p.options = modes.CurrentModeId, options
	return p
}

func (e *ide) open(servers ...acp.McpServer) *pane { return e.openIn(e.r.project, servers...) }

func (e *ide) openIn(dir string, servers ...acp.McpServer) *pane {
	e.r.Helper()
	session, err := e.conn.NewSession(e.ctx(), acp.NewSessionRequest{Cwd: dir, McpServers: append([]acp.McpServer{}, servers...)})
	testkit.Must(e.r, err)
	return e.opened(session.SessionId, session.Modes, session.ConfigOptions)
}

func (e *ide) load(id acp.SessionId) *pane {
	e.r.Helper()
	e.mu.Lock()
	delete(e.panes, id)
	e.mu.Unlock()
	session, err := e.conn.LoadSession(e.ctx(), acp.LoadSessionRequest{SessionId: id, Cwd: e.r.project, McpServers: []acp.McpServer{}})
	testkit.Must(e.r, err)
	return e.opened(id, session.Modes, session.ConfigOptions)
}

func (e *ide) willAnswer(answers ...string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.answers = append(e.answers, answers...)
}

func (e *ide) questions() []acp.RequestPermissionRequest {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.asked)
}

func (e *ide) wire() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return strings.Join(e.lines, "\n")
}

func (e *ide) until(what string, holds func() bool) {
	e.r.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			e.r.Fatalf("waited in vain for %s:\n%.5000s", what, e.wire())
		}
	}
}

func (e *ide) RequestPermission(ctx context.Context, request acp.RequestPermissionRequest) (response acp.RequestPermissionResponse, _ error) {
	e.mu.Lock()
	e.asked = append(e.asked, request)
	if call := e.pane(request.SessionId).find(request.ToolCall.ToolCallId); call == nil || call.Status != acp.ToolCallStatusPending {
		e.r.Errorf("asked about a call that is not shown as waiting: %s", asJSON(request))
	}
	answer := "cancel"
	if len(e.answers) == 0 {
		e.r.Errorf("an unexpected question: %s", asJSON(request))
	} else {
		answer, e.answers = e.answers[0], e.answers[1:]
	}
	e.mu.Unlock()
	if answer == "wait" {
		<-ctx.Done()
	}
	if answer == "wait" || answer == "cancel" {
		response.Outcome.Cancelled = &acp.RequestPermissionOutcomeCancelled{}
	} else {
		response.Outcome.Selected = &acp.RequestPermissionOutcomeSelected{OptionId: acp.PermissionOptionId(answer)}
	}
	return response, nil
}

func (e *ide) CreateElicitation(_ context.Context, request acp.CreateElicitationRequest) (acp.CreateElicitationResponse, error) {
	answer := acp.NewElicitationContentValueString("typed for " + request.Form.Message)
	return acp.CreateElicitationResponse{Accept: &acp.CreateElicitationAccept{Content: map[string]acp.ElicitationContentValue{"answer": answer}}}, nil
}

func (e *ide) SessionUpdate(_ context.Context, notification acp.SessionNotification) error {
	if e.slow.Load() {
		time.Sleep(500 * time.Microsecond)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	p, kind := e.pane(notification.SessionId), ""
	switch u := notification.Update; {
	case u.AgentMessageChunk != nil:
		p.said, kind = p.said+u.AgentMessageChunk.Content.Text.Text, "said"
	case u.AgentThoughtChunk != nil:
		p.thought, kind = p.thought+u.AgentThoughtChunk.Content.Text.Text, "thought"
	case u.UserMessageChunk != nil && u.UserMessageChunk.Content.Image != nil:
		p.user = append(p.user, u.UserMessageChunk.Content.Image.MimeType)
	case u.UserMessageChunk != nil:
		p.user, kind = append(p.user, u.UserMessageChunk.Content.Text.Text), "user"
	case u.ToolCall != nil && strings.HasPrefix(string(u.ToolCall.ToolCallId), "activity_"):
		p.activities = append(p.activities, u.ToolCall.Title) // which of them take long enough to show depends on the load
	case u.ToolCallUpdate != nil && strings.HasPrefix(string(u.ToolCallUpdate.ToolCallId), "activity_"):
		p.activities = append(p.activities, "ended")
	case u.ToolCall != nil:
		if p.find(u.ToolCall.ToolCallId) != nil {
			e.r.Errorf("a second call has the id %s", u.ToolCall.ToolCallId)
		}
		p.calls, kind = append(p.calls, *u.ToolCall), "call"
	case u.ToolCallUpdate != nil:
		p.patch(u.ToolCallUpdate)
	case u.Plan != nil:
		p.plan = u.Plan.Entries
	case u.AvailableCommandsUpdate != nil:
		p.commands = nil
		for _, command := range u.AvailableCommandsUpdate.AvailableCommands {
			p.commands = append(p.commands, command.Name)
		}
	case u.CurrentModeUpdate != nil:
		p.mode = u.CurrentModeUpdate.CurrentModeId
	case u.ConfigOptionUpdate != nil:
		p.options = u.ConfigOptionUpdate.ConfigOptions
	case u.UsageUpdate != nil:
		p.used = u.UsageUpdate.Used
	}
	if kind != "" && (len(p.order) == 0 || p.order[len(p.order)-1] != kind) {
		p.order = append(p.order, kind)
	}
	return nil
}

func (p *pane) find(id acp.ToolCallId) *acp.SessionUpdateToolCall {
	for i := range slices.Backward(p.calls) {
		if p.calls[i].ToolCallId == id {
			return &p.calls[i]
		}
	}
	return nil
}

func (p *pane) patch(update *acp.SessionToolCallUpdate) {
	call := p.find(update.ToolCallId)
	if call == nil || call.Status == acp.ToolCallStatusCompleted || call.Status == acp.ToolCallStatusFailed {
		p.ide.r.Errorf("an update of a call that is not under way: %s", asJSON(update))
		return
	}
	if status, set := update.Status.Value(); set {
		call.Status = status
	}
	if title, set := update.Title.Value(); set {
		call.Title = title
	}
	if content, set := update.Content.Value(); set {
		call.Content = content
	}
	if locations, set := update.Locations.Value(); set {
		call.Locations = locations
	}
}

func (p *pane) now() paneState {
	p.ide.mu.Lock()
	defer p.ide.mu.Unlock()
	state := p.paneState
	state.calls = slices.Clone(state.calls)
	return state
}

// send gives the reason for the turn's end, or the error.
func (p *pane) send(blocks ...acp.ContentBlock) string {
	response, err := p.ide.conn.Prompt(p.ide.ctx(), acp.PromptRequest{SessionId: p.id, Prompt: blocks})
	if err != nil {
		return fmt.Sprint("error ", err)
	}
	return string(response.StopReason)
}

// say sends a message whose turn must end well.
func (p *pane) say(message string) paneState {
	p.ide.r.Helper()
	p.ide.r.wantText(p.send(acp.TextBlock(message)), "end_turn")
	return p.now()
}

// begin sends a message, and returns how to wait for its turn's end.
func (p *pane) begin(message string) func() string {
	stop := make(chan string, 1)
	go func() { stop <- p.send(acp.TextBlock(message)) }()
	return func() string { return <-stop }
}

func (p *pane) cancel() {
	testkit.Must(p.ide.r, p.ide.conn.Cancel(p.ide.ctx(), acp.CancelNotification{SessionId: p.id}))
}

func (p *pane) set(option, value string) error {
	_, err := p.ide.conn.SetSessionConfigOption(p.ide.ctx(), acp.SetSessionConfigOptionRequest{ValueId: &acp.SetSessionConfigOptionValueId{
		SessionId: p.id, ConfigId: acp.SessionConfigId(option), Value: acp.SessionConfigValueId(value),
	}})
	return err
}

func asJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err.Error()
	}
	return text.String()
}
