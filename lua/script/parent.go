package script

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"

	"agentrc/internal/proc"
	"agentrc/internal/text"
	"agentrc/tools"
)

// caller makes one of a script's calls. Several may run at once. An error ends the script.
type caller func(ctx context.Context, name, args string) (tools.Result, error)

// run carries out a job. When it returns, the child is gone and no call is under way.
func run(outer context.Context, self program, launcher *proc.Launcher, job job, call caller) (tools.Result, error) {
	ctx, stop := context.WithCancelCause(outer)
	defer stop(nil)
	child, err := start(ctx, self, launcher, job)
	if err != nil {
		return tools.Result{}, fmt.Errorf("the script's process cannot start: %w", err)
	}
	var workers sync.WaitGroup
	workers.Go(func() { stop(watchMemory(ctx, child.cmd.Process.Pid, job.Limits.Memory)) })
	var output bytes.Buffer
	m, err := child.receive()
	for ; err == nil && m.kind != kindEnd; m, err = child.receive() {
		if request := m; request.kind == kindOutput {
			output.WriteString(request.body)
		} else {
			workers.Go(func() {
				if err := child.answer(ctx, request, call); err != nil {
					stop(err)
				}
			})
		}
	}
	stopped := context.Cause(ctx)
	stop(nil)
	fate := child.wait()
	workers.Wait()
	switch {
	case outer.Err() != nil:
		return tools.Result{}, outer.Err()
	case stopped != nil:
		return conclude(output.Bytes(), stopped.Error()), nil
	case err != nil:
		return conclude(output.Bytes(), "the script's process died: "+fate), nil
	default:
		return conclude(output.Bytes(), m.body), nil
	}
}

func conclude(output []byte, problem string) tools.Result {
	printed := text.Valid(output)
	switch {
	case problem != "":
		return tools.Failure(printed + "Error: " + text.Valid([]byte(problem)))
	case printed == "":
		return tools.Text("The script printed and returned nothing.")
	default:
		return tools.Text(strings.TrimSuffix(printed, "\n"))
	}
}

// process is the child as its parent sees it.
type process struct {
	*link
	cmd    *exec.Cmd
	stderr bytes.Buffer
}

// start hands the job to a new child, which ending ctx kills.
func start(ctx context.Context, self program, launcher *proc.Launcher, job job) (*process, error) {
	encoded, err := json.Marshal(job)
	if err != nil {
		return nil, err
	}
	cmd, err := self.command(ctx, launcher)
	if err != nil {
		return nil, err
	}
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	p := &process{link: newLink(stdout, stdin), cmd: cmd}
	cmd.Stderr = &p.stderr
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p.send(message{kind: kindJob, body: string(encoded)})
	return p, nil
}

func (p *process) answer(ctx context.Context, request message, call caller) error {
	result, err := call(ctx, request.name, request.body)
	if err != nil {
		return err
	}
	reply := message{kind: kindResult, id: request.id, body: result.Text}
	if result.Failed {
		reply.kind = kindFailure
	}
	p.send(reply)
	return nil
}

// wait reaps the child and says how it ended.
func (p *process) wait() string {
	_ = p.cmd.Wait() // the state tells
	complaint, _, _ := strings.Cut(p.stderr.String(), "\n")
	return strings.TrimSuffix(p.cmd.ProcessState.String()+": "+complaint, ": ")
}
