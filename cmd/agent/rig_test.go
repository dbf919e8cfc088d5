package main

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/termtest"
	"agentrc/permissions"
	"agentrc/tools/tooltest"
)

// rig is a home, a project and a model server for one test of the real program.
type rig struct {
	testing.TB
	home, project string
	env           []string
	model         *llmtest.Server
}

func newRig(t testing.TB, steps ...llmtest.Step) *rig {
	return newRigWith(t, llmtest.Start(steps...))
}

func newRigWith(t testing.TB, model *llmtest.Server) *rig {
	r := &rig{TB: t, home: t.TempDir(), project: t.TempDir(), model: model}
	r.env = append(isolated(r.home, model.URL), "PATH="+os.Getenv("PATH"))
	t.Cleanup(func() {
		model.Close()
		if violations := model.Violations(); len(violations) > 0 {
			t.Errorf("the model's server refused a request: %q", violations)
		}
	})
	return r
}

// path takes ~/ for the home folder, and anything else from the project.
func (r *rig) path(name string) string {
	if rest, found := strings.CutPrefix(name, "~/"); found {
		return filepath.Join(r.home, rest)
	}
	return filepath.Join(r.project, name)
}

// state names one of the files in which the agent keeps what it knows of the project.
func (r *rig) state(name string) string {
	return filepath.Join(permissions.Place{DataDir: dataDir, Workspace: permissions.Resolve(r.project)}.StateDir(), name)
}

func (r *rig) write(name, content string) {
	r.Helper()
	if err := os.MkdirAll(filepath.Dir(r.path(name)), 0o755); err != nil {
		r.Fatal(err)
	}
	if err := os.WriteFile(r.path(name), []byte(content), 0o755); err != nil {
		r.Fatal(err)
	}
}

// read gives a missing file as empty.
func (r *rig) read(name string) string {
	content, _ := os.ReadFile(r.path(name))
	return string(content)
}

const (
	dataDir    = "~/.local/share/agent/"
	sessionLog = dataDir + "sessions/s/events.jsonl"
)

// tree returns the files below a folder, by their names there.
func (r *rig) tree(dir string) map[string]string {
	r.Helper()
	files, root := map[string]string{}, os.DirFS(r.path(dir))
	tooltest.Must(r, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var content []byte
			content, err = fs.ReadFile(root, name)
			files[name] = string(content)
		}
		return err
	}))
	return files
}

func (r *rig) exists(name string) bool {
	_, err := os.Lstat(r.path(name))
	return err == nil
}

func (r *rig) command(args ...string) *exec.Cmd {
	cmd := exec.Command("agent", args...)
	cmd.Dir, cmd.Env = r.project, r.env
	return cmd
}

func (r *rig) run(args ...string) (stdout, stderr string, status int) {
	r.Helper()
	var out, errs bytes.Buffer
	cmd := r.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		r.Fatal(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

func (r *rig) last() *llmtest.Request {
	r.Helper()
	requests := r.model.Requests()
	if len(requests) == 0 {
		r.Fatal("the model got no request")
	}
	return requests[len(requests)-1]
}

// wantIn checks that text holds each of the wanted pieces.
func (r *rig) wantIn(text string, wanted ...string) {
	r.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			r.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func (r *rig) wantNotIn(text string, unwanted ...string) {
	r.Helper()
	for _, piece := range unwanted {
		if strings.Contains(text, piece) {
			r.Errorf("%q is in:\n%s", piece, text)
		}
	}
}

// console is the program in a terminal.
type console struct{ *termtest.Terminal }

func (r *rig) terminal(args ...string) console {
	return console{termtest.Start(r.TB, r.command(args...), 100, 40)}
}

// repl starts the program and waits for its prompt.
func (r *rig) repl(args ...string) console {
	c := r.terminal(args...)
	c.idle()
	return c
}

// awaits waits until the last row of the screen starts with prompt.
func (c console) awaits(prompt string) {
	c.WaitUntil(func(screen string) bool {
		return strings.HasPrefix(screen[strings.LastIndexByte(screen, '\n')+1:], prompt)
	})
}

// shows waits until text is on the screen itself.
func (c console) shows(text string) {
	c.WaitUntil(func(screen string) bool { return strings.Contains(screen, text) })
}

// idle waits for an empty prompt with nothing under way.
func (c console) idle() {
	c.WaitUntil(func(screen string) bool {
		return strings.HasSuffix(screen, "\nyou>") && !strings.ContainsAny(screen, "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	})
}

// say sends a line, and waits for some text and then for the agent to be idle.
func (c console) say(line, awaited string) {
	c.Type(line + termtest.Enter)
	c.WaitFor(awaited)
	c.idle()
}

// answer waits for the question that shows text, and replies.
func (c console) answer(text, reply string) {
	c.WaitUntil(func(screen string) bool {
		question := screen[max(0, strings.LastIndex("\n"+screen, "\n? ")):]
		return strings.Contains(question, text) && strings.HasSuffix(question, "/n]")
	})
	c.Type(reply + termtest.Enter)
}

func (c console) quit() int {
	c.Type(termtest.Ctrl('d'))
	return c.Wait()
}

func call(name string, keysAndValues ...string) llmtest.Step {
	args := map[string]string{}
	for i := 0; i < len(keysAndValues); i += 2 {
		args[keysAndValues[i]] = keysAndValues[i+1]
	}
	return llmtest.Step{Calls: []llmtest.Call{{Name: name, Args: args}}}
}

func shell(command string) llmtest.Step { return call("execute_command", "command", command) }

func text(reply string) llmtest.Step { return llmtest.Step{Text: reply} }
