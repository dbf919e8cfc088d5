package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"agentrc/cmd/agent/internal/termtest"
	"agentrc/internal/testkit"
)

// The tests' terminal emulator and editor take longer over a large output than the
// program does, and they poll. These two clients only read, and answer at once.

const benchPatience = time.Minute

// screen is the REPL in a pseudo-terminal.
type screen struct {
	t       *trial
	program *os.Process
	pty     *os.File
	pieces  chan []byte
	wait    func() error
}

func (t *trial) openScreen(args ...string) *screen {
	cmd := t.command(args...)
	cmd.Env = append(cmd.Env, "TERM=xterm-256color")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 100, Rows: 40})
	testkit.Must(t, err)
	s := &screen{t: t, program: cmd.Process, pty: terminal, pieces: make(chan []byte, 1024), wait: t.watch(cmd)}
	go func() {
		defer close(s.pieces)
		for buffer := make([]byte, 64<<10); ; {
			n, err := terminal.Read(buffer)
			if err != nil {
				return
			}
			s.pieces <- bytes.Clone(buffer[:n])
		}
	}()
	return s
}

func (s *screen) press(keys string) {
	_, err := s.pty.WriteString(keys)
	testkit.Must(s.t, err)
}

// await reads until text has been written, and then until each of more accepts all that was read.
func (s *screen) await(text string, more ...func(written []byte) bool) string {
	s.t.Helper()
	var written []byte
	late, still := time.After(benchPatience), time.Now()
	for found := false; !found || len(more) > 0 && !more[0](written); {
		select {
		case piece, open := <-s.pieces:
			if !open {
				s.t.Fatalf("the program ended before %q: %s", text, ends(string(written)))
			}
			written = append(written, piece...)
			found = found || bytes.Contains(written[max(0, len(written)-len(piece)-len(text)):], []byte(text))
		case <-late:
			s.t.Fatalf("waited in vain for %q: %s", text, ends(string(written)))
		}
		if !s.t.since.IsZero() {
			s.t.silence = max(s.t.silence, time.Since(still))
		}
		still = time.Now()
	}
	return string(written)
}

// endsIdle reports whether the last frame that added to the scrollback left no spinner below it.
func endsIdle(written []byte) bool {
	// The window's title may follow a frame.
	for bytes.LastIndex(written, []byte(ansi.ResetModeSynchronizedOutput)) >
		bytes.LastIndex(written, []byte(ansi.SetModeSynchronizedOutput)) {
		start := max(0, bytes.LastIndex(written, []byte(ansi.SetModeSynchronizedOutput)))
		if frame := written[start:]; bytes.Count(frame, []byte("\n")) > 1 {
			return !bytes.Contains(frame, []byte("Esc stops"))
		}
		written = written[:start]
	}
	return false
}

func (s *screen) send(line, last string) string {
	s.t.Helper()
	s.press(line + termtest.Enter)
	return s.await(last, endsIdle)
}

func (s *screen) close() {
	defer time.AfterFunc(benchPatience, func() { _ = s.program.Kill() }).Stop()
	s.press(termtest.Ctrl('c') + termtest.Ctrl('d'))
	for range s.pieces { // the program's last words
	}
	testkit.Must(s.t, s.wait())
	s.pty.Close()
}

// editor is the program behind the Agent Client Protocol. It picks the first answer to any question.
type editor struct {
	t       *trial
	stdin   io.WriteCloser
	stdout  *bufio.Reader
	wait    func() error
	session string
	// loaded is what the opening of the session showed.
	loaded string
}

// openEditor loads the trial's session if that is saved, and otherwise begins one.
func (t *trial) openEditor(flags ...string) *editor {
	cmd := t.command(append([]string{"--acp"}, flags...)...)
	stdin, err := cmd.StdinPipe()
	testkit.Must(t, err)
	stdout, err := cmd.StdoutPipe()
	testkit.Must(t, err)
	testkit.Must(t, cmd.Start())
	e := &editor{t: t, stdin: stdin, stdout: bufio.NewReaderSize(stdout, 64<<10), wait: t.watch(cmd), session: t.session}
	e.request("initialize", fmt.Sprintf(`{"protocolVersion":1,"clientCapabilities":{"fs":{"readTextFile":%t,"writeTextFile":true}}}`, t.buffer != ""))
	place := fmt.Sprintf(`"cwd":%q,"mcpServers":[]`, t.project)
	if t.exists(sessionsDir + "/" + t.session) {
		e.loaded = e.request("session/load", fmt.Sprintf(`{%s,"sessionId":%q}`, place, t.session))
	} else {
		e.request("session/new", "{"+place+"}")
	}
	return e
}

func (e *editor) put(format string, args ...any) {
	_, err := fmt.Fprintf(e.stdin, `{"jsonrpc":"2.0",`+format+"}\n", args...)
	testkit.Must(e.t, err)
}

// request returns the lines that came up to its answer.
func (e *editor) request(method, params string) string {
	e.t.Helper()
	defer time.AfterFunc(benchPatience, func() { e.stdin.Close() }).Stop()
	e.put(`"id":"mine","method":%q,"params":%s`, method, params)
	var all strings.Builder
	for {
		line, err := e.stdout.ReadString('\n')
		if all.WriteString(line); err != nil {
			e.t.Fatalf("%s: %v: %s", method, err, ends(all.String()))
		}
		if strings.HasPrefix(line, `{"jsonrpc":"2.0","method"`) {
			continue
		}
		var message struct {
			ID, Error json.RawMessage
			Method    string
			Params    struct {
				Options []struct{ OptionID string }
				Content string
			}
			Result struct{ SessionID string }
		}
		testkit.Must(e.t, json.Unmarshal([]byte(line), &message))
		switch {
		case message.Error != nil:
			e.t.Fatalf("%s: %s", method, ends(line))
		case len(message.Params.Options) > 0:
			e.put(`"id":%s,"result":{"outcome":{"outcome":"selected","optionId":%q}}`, message.ID, message.Params.Options[0].OptionID)
		case message.Method == "fs/read_text_file":
			e.put(`"id":%s,"result":{"content":%s}`, message.ID, strings.TrimSpace(asJSON(e.t.buffer)))
		case message.Method == "fs/write_text_file":
			e.t.buffer = message.Params.Content
			e.put(`"id":%s,"result":{}`, message.ID)
		case message.Method != "":
			e.put(`"id":%s,"result":{}`, message.ID)
		default:
			if method == "session/new" {
				e.session = message.Result.SessionID
			}
			return all.String()
		}
	}
}

func (e *editor) send(line string) string {
	return e.request("session/prompt", fmt.Sprintf(`{"sessionId":%q,"prompt":[{"type":"text","text":%s}]}`, e.session, strings.TrimSpace(asJSON(line))))
}

func (e *editor) close() {
	e.stdin.Close()
	_, _ = io.Copy(io.Discard, e.stdout)
	testkit.Must(e.t, e.wait())
}
