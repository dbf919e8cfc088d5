package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agentrc/agent/llm/llmtest"
	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/paths"
	"agentrc/internal/testkit"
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
	r := &rig{TB: t, home: paths.Resolve(t.TempDir()), project: paths.Resolve(t.TempDir()), model: model}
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
	return filepath.Join(paths.Dirs{DataDir: dataDir, Workspace: paths.Resolve(r.project)}.StateDir(), name)
}

func (r *rig) write(name, content string) {
	r.Helper()
	testkit.Must(r, os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
	testkit.Must(r, os.WriteFile(r.path(name), []byte(content), 0o755))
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
	testkit.Must(r, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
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

func call(name string, keysAndValues ...string) llmtest.Step {
	args := map[string]string{}
	for i := 0; i < len(keysAndValues); i += 2 {
		args[keysAndValues[i]] = keysAndValues[i+1]
	}
	return llmtest.Step{Calls: []llmtest.Call{{Name: name, Args: args}}}
}

func shell(command string) llmtest.Step { return call("execute_command", "command", command) }

func says(reply string) llmtest.Step { return llmtest.Step{Text: reply} }

// bash runs a line in the project, and ends the test if it fails.
func (r *rig) bash(line string) string {
	r.Helper()
	cmd := exec.Command("bash", "-ec", line)
	cmd.Dir, cmd.Env = r.project, r.env
	output, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v\n%s", line, err, output)
	}
	return string(output)
}

// runTo runs the program, and ends the test unless it ends with status.
func (r *rig) runTo(status int, args ...string) string {
	r.Helper()
	stdout, stderr, got := r.run(args...)
	if got != status {
		r.Fatalf("%q: status %d, want %d\n%s%s", args, got, status, stdout, stderr)
	}
	return stdout
}

func (r *rig) wantText(got, want string) {
	r.Helper()
	if got != want {
		r.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// taskOf joins what the user said in a request.
func taskOf(request *llmtest.Request) string { return strings.Join(request.UserTexts, "\n") }

func writes(path, content string) llmtest.Step {
	return call("write_file", "path", path, "content", content)
}

func (r *rig) lastError(status int, args ...string) string {
	r.Helper()
	_, stderr, got := r.run(args...)
	if got != status {
		r.Errorf("%q: status %d, want %d", args, got, status)
	}
	return stderr
}

// start starts a command that is killed, at the latest, when the test ends.
func (r *rig) start(cmd *exec.Cmd) *exec.Cmd {
	r.Helper()
	testkit.Must(r, cmd.Start())
	r.Cleanup(func() { _ = cmd.Process.Kill() })
	return cmd
}

// awaitPid waits for a command to write its process id into the file pid.
func (r *rig) awaitPid() (pid int) {
	r.Helper()
	testkit.Eventually(r, "the command starts", func() bool {
		_, err := fmt.Sscan(r.read("pid"), &pid)
		return err == nil
	})
	return pid
}

func (r *rig) wantGone(pid int) {
	testkit.Eventually(r, "the command has ended", func() bool { return !testkit.Running(pid) })
}

func (r *rig) needSandbox() {
	r.Helper()
	if _, stderr, status := r.run("explain", "--mode", "auto", "true"); status != 0 {
		testkit.NeedSandbox(r, errors.New(stderr))
	}
}

func (r *rig) getenv(name string) string { return host.Options{Environ: r.env}.Getenv(name) }
