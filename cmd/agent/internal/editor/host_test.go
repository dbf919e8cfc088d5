package editor_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentrc/cmd/agent/internal/editor"
	"agentrc/cmd/agent/internal/termtest"
)

// The tests run this binary again as a host: a program that opens an editor,
// obeys the orders on file 3 and reports events and answers on file 4.
const hostVariable = "EDITOR_TEST_HOST"

type setup struct {
	History     []string
	DoubleEnter bool
	Color       bool
	Held        bool // the editor opens at the first order
	Deaf        bool // nobody reads the events
}

type order struct {
	Verb, Text string
	Lines      []string
	Count      int
}

func TestMain(m *testing.M) {
	if encoded := os.Getenv(hostVariable); encoded != "" {
		var s setup
		must(json.Unmarshal([]byte(encoded), &s))
		host(s)
		return
	}
	m.Run()
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func report(format string, args ...any) {
	line, err := json.Marshal(fmt.Sprintf(format, args...))
	must(err)
	for line = append(line, '\n'); len(line) > 0; {
		n, err := syscall.Write(4, line)
		if !errors.Is(err, syscall.EINTR) {
			must(err)
			line = line[n:]
		}
	}
}

func host(s setup) {
	orders := json.NewDecoder(os.NewFile(3, "orders"))
	if s.Held {
		must(orders.Decode(new(order)))
	}
	terminated := make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM)
	signal.Ignore(syscall.SIGHUP)
	began := time.Now()
	e, err := editor.Open(editor.Options{
		In: os.Stdin, Out: os.Stdout, Term: os.Getenv("TERM"), Prompt: "you> ",
		History: s.History, DoubleEnter: s.DoubleEnter, Color: s.Color, Complete: complete, Edit: edit,
	})
	must(err)
	defer e.Close()
	report("open %d", time.Since(began))
	go func() {
		<-terminated
		e.Close()
		os.Exit(143)
	}()
	if !s.Deaf {
		go func() {
			for event := range e.Events() {
				if event.Kind != editor.Typing {
					name := []string{"eof", "submit ", "interrupt", "escape", "next mode", "background", "resize"}[event.Kind]
					report("%s%s", name, event.Text)
				}
			}
		}()
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	for {
		var o order
		if orders.Decode(&o) != nil || o.Verb == "quit" {
			return
		}
		obey(ctx, cancel, e, o)
		report("done")
	}
}

// live holds the rows of the last "show", which a "print" keeps.
var live []string

func obey(ctx context.Context, cancel func(), e *editor.Editor, o order) {
	answered := func(value any, err error) {
		if err != nil {
			report("error %v", err)
		} else {
			report("answer %v", value)
		}
	}
	switch o.Verb {
	case "print":
		e.Show(o.Text, live)
	case "show":
		live = o.Lines
		e.Show(o.Text, live)
	case "busy":
		e.SetBusy(true)
	case "draft":
		e.SetDraft(o.Text)
	case "bell":
		e.Bell()
	case "ask":
		go func() { answered(e.Ask(ctx, o.Text)) }()
	case "secret":
		go func() { answered(e.Secret(ctx, o.Text)) }()
	case "pick":
		go func() { answered(e.Pick(ctx, o.Text, o.Lines)) }()
	case "act":
		go func() {
			index, key, err := e.PickAction(ctx, o.Text, o.Lines,
				[]editor.Action{{Label: "all"}, {Key: "c", Label: "conversation only"}, {Key: "f", Label: "fork"}})
			answered(fmt.Sprint(index, key), err)
		}()
	case "cancel":
		cancel()
	case "run":
		go func() {
			e.Suspend(func() { _ = shell(o.Text).Run() })
			report("back")
		}()
	case "flood", "stream":
		go func() {
			began := time.Now()
			for i := range o.Count {
				e.Show(fmt.Sprintf("line %d", i), []string{fmt.Sprintf("live %d %s", i, o.Text)})
				if o.Verb == "stream" {
					time.Sleep(2 * time.Millisecond)
				}
			}
			e.Show(fmt.Sprintf("took %d", time.Since(began)), nil)
		}()
	case "kill":
		must(syscall.Kill(os.Getpid(), syscall.SIGKILL))
	case "stop":
		must(syscall.Kill(os.Getpid(), syscall.SIGSTOP))
	case "idle": // counts sleeps that ended, and milliseconds of work
		activity := func() int64 {
			var usage syscall.Rusage
			must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
			return usage.Nvcsw + (usage.Utime.Nano()+usage.Stime.Nano())/1e6
		}
		before := activity()
		time.Sleep(300 * time.Millisecond)
		report("%d", activity()-before)
	case "close":
		e.Close()
	case "panic":
		panic("on purpose")
	}
}

func shell(script string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", script)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd
}

func complete(before string) (found editor.Completions) {
	found.Start = strings.LastIndexAny(before, " \n") + 1
	typed := before[found.Start:]
	words := []string{"/help", "/mode", "/model", "@src/", "@日本語", "@日本人", "@dir/a.go", "@dir/b.go"}
	for i := range 500 {
		words = append(words, fmt.Sprintf("#%03d", i))
	}
	if typed == "panic" {
		panic("on purpose")
	}
	for _, word := range words {
		if typed != "" && strings.HasPrefix(word, typed) {
			found.Items = append(found.Items, editor.Completion{Text: word})
			found.Whole = found.Whole || word == typed
		}
	}
	found.Sends = strings.HasPrefix(typed, "/")
	return found
}

// edit appends a line that it reads from the terminal.
func edit(text string) (string, error) {
	fmt.Printf("editing %d bytes: ", len(text))
	line, err := bufio.NewReader(os.Stdin).ReadString('\n')
	if line == "fail\n" {
		err = errors.New("exit status 1")
	}
	return text + "\n" + line, err
}

// session is the test's end of a host.
type session struct {
	*termtest.Terminal
	t       testing.TB
	orders  *json.Encoder
	reports chan string
	done    chan string
	opening time.Duration
}

func hostCommand(s setup) *exec.Cmd {
	encoded, err := json.Marshal(s)
	must(err)
	cmd := exec.Command(os.Args[0])
	cmd.Env = []string{hostVariable + "=" + string(encoded), "PATH=" + os.Getenv("PATH"), "GORACE=halt_on_error=1 atexit_sleep_ms=0"}
	if dir := os.Getenv("GOCOVERDIR"); dir != "" {
		cmd.Env = append(cmd.Env, "GOCOVERDIR="+dir)
	}
	return cmd
}

func launch(t testing.TB, cmd *exec.Cmd, cols, rows int) *session {
	t.Helper()
	hostOrders, orders, err := os.Pipe()
	must(err)
	reports, hostReports, err := os.Pipe()
	must(err)
	defer hostOrders.Close()
	defer hostReports.Close()
	cmd.ExtraFiles = []*os.File{hostOrders, hostReports}
	s := &session{t: t, orders: json.NewEncoder(orders), reports: make(chan string, 1000), done: make(chan string, 1)}
	s.Terminal = termtest.Start(t, cmd, cols, rows)
	t.Cleanup(func() {
		orders.Close()
		reports.Close()
		if strings.Contains(s.Raw(), "DATA RACE") {
			t.Error(s.Raw())
		}
	})
	go func() {
		decoder := json.NewDecoder(reports)
		for line := ""; decoder.Decode(&line) == nil; {
			if line == "done" || strings.HasPrefix(line, "open ") {
				s.done <- line
			} else {
				s.reports <- line
			}
		}
	}()
	return s
}

func startSized(t testing.TB, with setup, cols, rows int) *session {
	t.Helper()
	s := launch(t, hostCommand(with), cols, rows).opened()
	s.WaitFor("you> ") // by then the terminal knows that pastes are wanted in brackets
	return s
}

func start(t testing.TB, with setup) *session {
	t.Helper()
	return startSized(t, with, 40, 12)
}

func (s *session) opened() *session {
	s.t.Helper()
	_, err := fmt.Sscanf(s.receive(s.done), "open %d", &s.opening)
	must(err)
	return s
}

func (s *session) receive(from chan string) string {
	s.t.Helper()
	select {
	case line := <-from:
		return line
	case <-time.After(30 * time.Second):
		s.t.Fatalf("the host reports nothing:\n%s", s.Text())
		return ""
	}
}

// do returns once the host has made the call.
func (s *session) do(verb, text string, lines ...string) {
	s.t.Helper()
	s.order(order{Verb: verb, Text: text, Lines: lines})
}

func (s *session) order(o order) {
	s.t.Helper()
	s.post(o)
	s.receive(s.done)
}

func (s *session) post(o order) { must(s.orders.Encode(o)) }

// expect checks the host's next reports.
func (s *session) expect(reports ...string) {
	s.t.Helper()
	for _, want := range reports {
		if got := s.receive(s.reports); got != want {
			s.t.Fatalf("got %.200q, want %.200q\n%s", got, want, s.Text())
		}
	}
}

// shows waits until the screen is exactly these rows.
func (s *session) shows(rows ...string) {
	s.t.Helper()
	want := strings.Join(rows, "\n")
	shown := false
	defer func() {
		if !shown {
			s.t.Logf("the screen should be:\n%s", want)
		}
	}()
	s.WaitUntil(func(screen string) bool { return screen == want })
	shown = true
}

// endsWith waits until these are the screen's last rows.
func (s *session) endsWith(rows ...string) {
	s.t.Helper()
	s.WaitUntil(func(screen string) bool { return strings.HasSuffix("\n"+screen, "\n"+strings.Join(rows, "\n")) })
}

func (s *session) cursorAt(col, row int) {
	s.t.Helper()
	s.WaitUntil(func(string) bool {
		x, y := s.Cursor()
		return x == col && y == row
	})
}

func numbered(format string, count int) []string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf(format, i)
	}
	return lines
}
