package host

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/proc"
	"agentrc/internal/suggest"
	"agentrc/lua/vm"
)

const (
	// maxOutput is the most that is kept of each stream of a command.
	maxOutput = 64 << 20
	// maxQuoted is how much of a failed command's output its error shows.
	maxQuoted = 4000
	// cannotStart is the status that a shell gives for a program it cannot find.
	cannotStart = 127
	maxSeconds  = 1e9
)

// outcome is how a command ended.
type outcome struct {
	proc.Exit
	stdout, stderr string
	// problem is empty if it succeeded.
	problem string
}

func (h host) sh(c call) lua.LValue {
	result := h.run(c)
	if result.problem != "" {
		c.fail("%s", result.problem)
	}
	return lua.LString(result.stdout)
}

func (h host) shTry(c call) lua.LValue {
	result := h.run(c)
	t := c.CreateTable(0, 5)
	t.RawSetString("ok", lua.LBool(result.problem == ""))
	t.RawSetString("code", lua.LNumber(result.Code))
	t.RawSetString("stdout", lua.LString(result.stdout))
	t.RawSetString("stderr", lua.LString(result.stderr))
	if result.TimedOut {
		t.RawSetString("timed_out", lua.LTrue)
	}
	return t
}

func (h host) run(c call) outcome {
	job, shown := h.readJob(c)
	ctx, stop := context.WithCancel(c.Context())
	defer stop()
	stdout, stderr := &proc.Head{Limit: maxOutput, Overflow: stop}, &proc.Head{Limit: maxOutput, Overflow: stop}
	job.Stdout, job.Stderr = stdout, stderr
	exit, err := h.Run(ctx, c.LState, job)
	result := outcome{Exit: exit, stdout: stdout.String(), stderr: stderr.String()}
	switch {
	case ctx.Err() != nil:
		c.fail("%.200q printed more than %d MB; send its output to a file", shown, maxOutput>>20)
	case err != nil:
		result.Code, result.stderr, result.problem = cannotStart, err.Error()+"\n", err.Error()
	case exit.TimedOut:
		result.problem = fmt.Sprintf("%.200q timed out after %v%s", shown, job.Timeout, result.complaint())
	case exit.Code != 0:
		result.problem = fmt.Sprintf("%.200q exited with status %d%s", shown, exit.Code, result.complaint())
	}
	return result
}

// complaint is the end of stderr or, as many test runners write there, of stdout.
func (o outcome) complaint() string {
	text := cmp.Or(strings.TrimSpace(o.stderr), strings.TrimSpace(o.stdout))
	switch {
	case text == "":
		return ""
	case len(text) > maxQuoted:
		return ": ..." + strings.ToValidUTF8(text[len(text)-maxQuoted:], "")
	}
	return ": " + text
}

// readJob returns the job that the arguments describe, and its text for messages.
func (h host) readJob(c call) (job proc.Job, shown string) {
	switch command := c.Get(1).(type) {
	case lua.LString:
		job.Argv, shown = proc.Shell(string(command)), string(command)
	case *lua.LTable:
		if command.Len() == 0 {
			c.fail("the list names no program")
		}
		meter := vm.Meter{L: c.LState}
		for i := range command.Len() {
			word := c.text(fmt.Sprintf("item %d of the command", i+1), command.RawGetInt(i+1))
			meter.Add(2 * len(word))
			job.Argv = append(job.Argv, word)
		}
		shown = strings.Join(job.Argv, " ")
		h.readOptions(c, command, len(job.Argv), &job)
	default:
		c.wrongType("the command", "a string or a list of strings", command)
	}
	if strings.Contains(shown, "\x00") {
		c.fail("the command holds a NUL byte; pass such text as stdin")
	}
	if c.Get(2) != lua.LNil {
		h.readOptions(c, c.table("the options", c.Get(2)), 0, &job)
	}
	return job, shown
}

// readOptions reads the entries of options that follow its first items.
func (h host) readOptions(c call, options *lua.LTable, items int, job *proc.Job) {
	for key, value := options.Next(lua.LNil); key != lua.LNil; key, value = options.Next(key) {
		items--
		if items >= 0 {
			continue
		}
		name := key.String()
		switch name {
		case "cwd":
			job.Dir = h.abs(c, c.nonEmpty(name, value))
		case "stdin":
			job.Stdin = strings.NewReader(c.text(name, value))
		case "env":
			meter := vm.Meter{L: c.LState}
			c.table(name, value).ForEach(func(key, value lua.LValue) {
				variable, ok := key.(lua.LString)
				if !ok {
					c.fail(`env takes names and values, as in { NAME = "value" }`)
				}
				entry, err := vm.EnvEntry(string(variable), c.text("env."+string(variable), value))
				c.check(err)
				meter.Add(2 * len(entry))
				job.Env = append(job.Env, entry)
			})
		case "timeout":
			job.Timeout = c.seconds(name, value)
		default:
			c.check(suggest.Unknown("option", name, []string{"cwd", "env", "stdin", "timeout"}))
		}
	}
}
