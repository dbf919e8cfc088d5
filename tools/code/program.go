package code

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"agentrc/internal/proc"
	"agentrc/internal/text"
	"agentrc/tools"
	"agentrc/tools/search"
)

const (
	installHint = "install it with `npm install -g @ast-grep/cli` (0.51 or later), or use grep"
	// maxBatch is how many bytes of names go on one command line.
	maxBatch = 128 << 10
	// maxRecord bounds one line of output: a match, or a file's outline.
	maxRecord = 64 << 20
	maxStderr = 64 << 10
)

// program is the ast-grep that a call runs.
type program struct {
	launcher *proc.Launcher
	path     string
}

func findProgram(env *tools.Env) (program, error) {
	// Its short name, sg, is another program's on Linux.
	path, err := search.Program(env, "ast-grep")
	if err != nil {
		return program{}, fmt.Errorf("%w; %s", err, installHint)
	}
	return program{env.Launcher, path}, nil
}

func checkProgram(env *tools.Env) error {
	_, err := findProgram(env)
	return err
}

// run gives the exit status and the start of stderr. args begins with the subcommand.
func (p program) run(ctx context.Context, job proc.Job, args ...string) (int, string, error) {
	// With no --config it would load the project's sgconfig.yml, which can name native libraries.
	job.Argv = slices.Concat([]string{p.path, args[0], "--config=" + os.DevNull, "--color=never"}, args[1:])
	stderr := &proc.Head{Limit: maxStderr}
	job.Stderr = stderr
	exit, err := p.launcher.Run(ctx, job)
	return exit.Code, stderr.String(), err
}

func failure(code int, stderr string) error {
	return fmt.Errorf("ast-grep failed with status %d: %s; if it is an old one, %s",
		code, text.Clip([]byte(text.OneLine(stderr)), 300), installHint)
}

// stream runs ast-grep on files, and hands each line of its output to take. An error from take ends the run.
func (t *tree) stream(
	ctx context.Context, args []string, stdin string, sources []*source, take func(record []byte) error,
) error {
	for len(sources) > 0 {
		batch := append(slices.Clone(args), "--json=stream", "--")
		for size := 0; size < maxBatch && len(sources) > 0; sources = sources[1:] {
			batch = append(batch, "./"+sources[0].name)
			size += len(batch[len(batch)-1]) + 1
		}
		if err := t.streamBatch(ctx, batch, stdin, take); err != nil {
			return err
		}
	}
	return nil
}

func (t *tree) streamBatch(ctx context.Context, args []string, stdin string, take func([]byte) error) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	output, input := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		job := proc.Job{Dir: t.dir, Stdin: strings.NewReader(stdin), Stdout: input}
		code, stderr, err := t.program.run(running, job, args...)
		// A search that matches nothing ends with status 1, in silence.
		if err == nil && (code > 1 || code == 1 && strings.TrimSpace(stderr) != "") {
			err = failure(code, stderr)
		}
		_ = input.Close()
		ended <- err
	}()
	records := bufio.NewScanner(output)
	records.Buffer(make([]byte, 64<<10), maxRecord)
	var err error
	for err == nil && records.Scan() {
		err = take(records.Bytes())
	}
	err = cmp.Or(err, records.Err())
	if err != nil {
		stop()
		_, _ = io.Copy(io.Discard, output)
	}
	runErr := <-ended
	return cmp.Or(ctx.Err(), err, runErr)
}

func unexpected(record []byte) error {
	return fmt.Errorf("ast-grep's output is not understood: %q; %s", text.Clip(record, 100), installHint)
}
