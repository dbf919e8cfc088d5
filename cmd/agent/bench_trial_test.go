package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"agentrc/agent/llm/llmtest"
	"agentrc/internal/testkit"
	"agentrc/tools/tooltest"
)

// via is an interface of the program.
type via string

const (
	viaREPL    via = "REPL"
	viaPrint   via = "`-p`"
	viaACP     via = "ACP"
	viaLua     via = "Lua"
	viaCommand via = "subcommand"
)

var (
	viaAll     = []via{viaREPL, viaPrint, viaACP, viaLua}
	viaPrompts = []via{viaREPL, viaPrint, viaACP}
)

// trial uses the program once, through one interface, with a model of its own.
// Under -p and Lua each message or call is a whole run of the program.
type trial struct {
	*rig
	*writer
	// n is the size of the input, and serial is different for each trial on it.
	n, serial int
	via       via
	// flags are given to each run, and session is the one that they go on with.
	flags   []string
	session string
	screen  *screen
	editor  *editor
	// buffer, if set, is what the editor holds of any file.
	buffer string
	turns  int

	measure
	since time.Time
}

func newTrial(b *testing.B, in *input, through via) *trial {
	in.trials++
	t := &trial{writer: in.writer, n: in.n, serial: in.trials, via: through, session: fmt.Sprint("trial-", in.trials)}
	t.rig = &rig{TB: b, home: in.home, project: in.project}
	t.serve(llmtest.Start())
	return t
}

// serve gives the trial another model.
func (t *trial) serve(model *llmtest.Server) {
	t.model, t.env = model, append(isolated(t.home, model.URL), "PATH="+os.Getenv("PATH"))
	t.Cleanup(model.Close)
}

// timed measures the part of a trial that counts.
func (t *trial) timed(work func()) {
	t.since, t.silence = time.Now(), 0
	work()
	t.took = time.Since(t.since)
	t.since = time.Time{}
}

func (t *trial) finish() measure {
	t.close()
	if violations := t.model.Violations(); len(violations) > 0 || t.took == 0 {
		t.Fatalf("%v were timed, and the model's server refused %q", t.took, violations)
	}
	return t.measure
}

// open starts the interface, if it is one that stays open.
func (t *trial) open(flags ...string) {
	t.flags = flags
	switch t.via {
	case viaREPL:
		t.screen = t.openScreen(slices.Concat(flags, []string{"--session", t.session})...)
		t.screen.await(ansi.ResetModeSynchronizedOutput) // the first frame has the prompt
	case viaACP:
		t.editor = t.openEditor(flags...)
	}
}

func (t *trial) close() {
	if t.screen != nil {
		t.screen.close()
	}
	if t.editor != nil {
		t.editor.close()
	}
	t.screen, t.editor = nil, nil
}

// send gives a message or a slash command, and returns what was shown, which must hold last.
func (t *trial) send(line, last string) (shown string) {
	t.Helper()
	switch t.via {
	case viaREPL:
		shown = t.screen.send(line, last)
	case viaACP:
		shown = t.editor.send(line)
	case viaPrint:
		shown = t.exec(slices.Concat(t.flags, []string{"--session", t.session, "-p", line})...)
	default:
		shown = t.lua(fmt.Sprintf("local report = agent.run(%q) print(assert(report.ok and report.text, report.error))", line))
	}
	t.holds(shown, last)
	return shown
}

// turn has the model take the steps, and then end with a word of its own.
func (t *trial) turn(message string, steps ...llmtest.Step) (shown string) {
	t.Helper()
	t.turns++
	last := fmt.Sprintf("Finished%dx", t.turns)
	t.model.Push(append(steps, says(last))...)
	return t.send(message, last)
}

// use makes a call, as the model or as a script, and returns its result.
func (t *trial) use(tool string, args tooltest.Args) string {
	t.Helper()
	if t.via == viaLua {
		t.write("~/args.json", asJSON(args))
		return t.lua(fmt.Sprintf("print(assert(agent.call(%q, json.decode(fs.read(%q)))))", tool, t.path("~/args.json")))
	}
	// Real models send a call's arguments in larger pieces than prose.
	t.turn("go", llmtest.Step{Calls: []llmtest.Call{{Name: tool, Args: args}}, Chunk: 256})
	results := t.last().ToolResults
	return results[len(results)-1]
}

// timeUse opens the interface in auto mode, and times a call whose result must hold want.
func (t *trial) timeUse(tool string, args tooltest.Args, want ...string) {
	t.Helper()
	t.open("--mode", "auto")
	var result string
	t.timed(func() { result = t.use(tool, args) })
	t.holds(result, want...)
}

// timeSend is the same for a line.
func (t *trial) timeSend(line, last string) {
	t.Helper()
	t.open("--mode", "auto")
	t.timed(func() { t.send(line, last) })
}

// timeStart times from nothing to the first answer.
func (t *trial) timeStart(flags ...string) {
	t.timed(func() {
		t.open(flags...)
		t.turn("hi")
	})
}

func (t *trial) timeExec(want string, args ...string) {
	t.Helper()
	t.timed(func() { t.holds(t.exec(args...), want) })
}

func (t *trial) lua(code string) string {
	t.write("~/flow.lua", code)
	return t.exec(slices.Concat([]string{"run"}, t.flags, []string{t.path("~/flow.lua")})...)
}

// exec runs the program, which must end well, and returns all that it wrote.
func (t *trial) exec(args ...string) string {
	t.Helper()
	var output strings.Builder
	cmd := t.command(args...)
	cmd.Stdout, cmd.Stderr = &output, &output
	testkit.Must(t, cmd.Start())
	if err := t.watch(cmd)(); err != nil {
		t.Fatalf("%q: %v: %s", args, err, ends(output.String()))
	}
	return output.String()
}

// watch notes the peak memory of a program that has started, and returns how to wait for its end.
// The peak in rusage would be this process's own, which a child inherits. Without /proc there is none.
func (t *trial) watch(cmd *exec.Cmd) (wait func() error) {
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	ended, peak := make(chan struct{}), make(chan float64, 1)
	go func() {
		var kB float64
		for {
			select {
			case <-ended:
				peak <- kB * 1024 / 1e6
				return
			case <-time.After(5 * time.Millisecond):
				status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
				_, rest, _ := strings.Cut(string(status), "VmHWM:")
				_, _ = fmt.Sscan(rest, &kB)
			}
		}
	}()
	return func() error {
		err := cmd.Wait()
		close(ended)
		if megabytes := <-peak; t.took == 0 || t.via == viaREPL || t.via == viaACP {
			t.peakMB, t.cpu = megabytes, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
		}
		return err
	}
}

// holds is wantIn for texts that are too long to print.
func (t *trial) holds(text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Fatalf("no %q in:\n%s", want, ends(text))
		}
	}
}

func ends(text string) string {
	const kept = 700
	if len(text) > 2*kept {
		text = text[:kept] + " … " + text[len(text)-kept:]
	}
	return fmt.Sprintf("%q", text)
}
