package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentrc/permissions/shell"
	"agentrc/tools"
)

var aliases = []string{
	"bash", "shell", "sh", "shell_command", "exec_command", "local_shell", "exec", "execute", "command", "terminal",
	"run", "run_command", "run_shell", "run_shell_command", "run_bash", "run_terminal_cmd", "run_terminal_command",
	"run_in_terminal", "execute_bash", "execute_shell", "execute_shell_command",
}

func adapt(name string, args tools.Args) error {
	// A call here returns when its command ends, and long output is saved.
	args.Drop("yield_time_ms", "max_output_tokens", "max_output_length")
	if err := errors.Join(AdaptLine(args), adaptTimeout(name, args), adaptSandbox(args)); err != nil {
		return err
	}
	return refuseBackground(args)
}

// AdaptLine rewrites the arguments by which other agents say what to run, and where.
func AdaptLine(args tools.Args) error {
	args.Rename("command", "cmd", "script", "command_line", "argv")
	args.Rename("cwd", "workdir", "working_dir", "working_directory", "directory", "dir", "dir_path", "folder")
	// These arguments concern another agent's approval prompt or shell start-up files.
	args.Drop("login", "prefix_rule", "requires_approval", "require_user_approval", "security_risk")
	if argv := argvIn(args["command"]); argv != nil {
		tools.Set(args, "command", lineOf(argv))
	}
	program, _, shellErr := tools.Take[string](args, "shell")
	tty, _, ttyErr := tools.Take[bool](args, "tty", "pty")
	switch {
	case program != "" && !isBash(program):
		return fmt.Errorf("commands run in bash; leave shell out, or start the command with %.40s -c", program)
	case tty:
		return errors.New("commands get no terminal and no input; leave tty out, and pipe in what the program reads")
	}
	return errors.Join(shellErr, ttyErr, refuseEnv(args))
}

// argvIn finds a list of words, also one that was encoded twice. The line `[ -f a ]` is not JSON.
func argvIn(raw json.RawMessage) []string {
	var text string
	if json.Unmarshal(raw, &text) == nil {
		raw = json.RawMessage(text)
	}
	var items []json.RawMessage
	if json.Unmarshal(raw, &items) != nil {
		return nil
	}
	var argv []string
	for _, item := range items {
		word := string(item) // a number stays as it was written
		_ = json.Unmarshal(item, &word)
		argv = append(argv, word)
	}
	return argv
}

// lineOf unwraps bash -lc, so that rules judge the script as they would any other line.
func lineOf(argv []string) string {
	if len(argv) == 1 {
		return argv[0]
	}
	if len(argv) > 2 && isBash(argv[0]) {
		options := strings.Join(argv[1:len(argv)-1], " ")
		if slices.Contains([]string{"-c", "-lc", "-cl", "-l -c", "--login -c"}, options) {
			return argv[len(argv)-1]
		}
	}
	quoted := make([]string, len(argv))
	for i, word := range argv {
		quoted[i] = quote(word)
	}
	return strings.Join(quoted, " ")
}

// quote makes one shell word. It leaves a NUL in place, which Check then refuses.
func quote(word string) string {
	if strings.Contains(word, "\x00") {
		return word
	}
	return shell.Quote(word)
}

// isBash is false for ./bash, which may be any program.
func isBash(program string) bool {
	dir, name := path.Split(program)
	return (name == "bash" || name == "sh") && slices.Contains([]string{"", "/bin/", "/usr/bin/"}, dir)
}

// refuseEnv does not rewrite the line, since a hook that looks at how it starts would then miss the command.
func refuseEnv(args tools.Args) error {
	env, _, err := tools.Take[map[string]json.RawMessage](args, "env", "environment")
	var line string
	if err != nil || len(env) == 0 {
		return err
	}
	if json.Unmarshal(args["command"], &line) != nil {
		return errors.New("command must be a line of bash")
	}
	var assignments []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if !syntax.ValidName(name) {
			return fmt.Errorf("env: %.40q is not the name of a variable", name)
		}
		value := string(env[name])
		_ = json.Unmarshal(env[name], &value)
		assignments = append(assignments, name+"="+quote(value))
	}
	right := maps.Clone(args)
	tools.Set(right, "command", "export "+strings.Join(assignments, " ")+"; "+line)
	return fmt.Errorf("nothing was run; it takes no env, so set the variables in the command: %s", right.JSON())
}

func adaptTimeout(name string, args tools.Args) error {
	spellings := []string{"timeout_millis", "timeout_milliseconds"}
	// Claude Code's Bash counts milliseconds, but nobody means a command to have less than a second.
	timeout, _, _ := tools.Take[float64](maps.Clone(args), "timeout")
	if name == "Bash" && timeout >= 1000 {
		spellings = append(spellings, "timeout")
	}
	milliseconds, found, err := tools.Take[float64](args, "timeout_ms", spellings...)
	args.Rename("timeout", "timeout_seconds", "timeout_secs", "timeout_sec", "timeout_s")
	if found {
		tools.Set(args, "timeout", FromMilliseconds(milliseconds))
	}
	return err
}

func adaptSandbox(args tools.Args) error {
	args.Rename("unsandboxed", "dangerouslyDisableSandbox", "with_escalated_permissions")
	permissions, _, err := tools.Take[string](args, "sandbox_permissions")
	switch permissions {
	case "", "use_default":
		return err
	case "require_escalated":
		tools.Set(args, "unsandboxed", true)
		return nil
	default:
		return errors.New(`a command runs in the sandbox as it is, or outside it with "unsandboxed": true`)
	}
}

// refuseBackground does not pass the call on, since rules and hooks go by the tool's name.
func refuseBackground(args tools.Args) error {
	background, _, err := tools.Take[bool](args, "run_in_background", "background", "is_background")
	if err != nil || !background {
		return err
	}
	spawn := maps.Clone(args)
	maps.DeleteFunc(spawn, func(name string, _ json.RawMessage) bool { return name != "command" && name != "cwd" })
	return fmt.Errorf("nothing was run; to run it in the background, call %s %s", tools.SpawnTool, spawn.JSON())
}
