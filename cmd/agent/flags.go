package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"agentrc/agent/config"
	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/paths"
	"agentrc/internal/suggest"
	"agentrc/internal/text"
)

// invocation is the command line, understood.
type invocation struct {
	flags *pflag.FlagSet
	host.Options

	// words are the subcommand and its arguments.
	words []string

	prompt, tool               string
	output, schema, trajectory string
	acp                        bool
	resume, worktree           string
	plan, read                 bool
	newAccount                 bool
	help, version              bool
}

func newInvocation() *invocation {
	in := &invocation{flags: pflag.NewFlagSet("agent", pflag.ContinueOnError)}
	f := in.flags
	f.SortFlags = false
	f.SetOutput(io.Discard)
	f.StringVarP(&in.prompt, "print", "p", "", "take one turn on `PROMPT` and print the answer")
	f.StringVar(&in.output, "output", "text", "print the outcome as `FORMAT`: text, json or jsonl")
	f.StringVar(&in.schema, "schema", "", "the answer must fit the JSON Schema in `FILE`")
	f.StringVar(&in.trajectory, "trajectory-out", "", "write the session to `FILE` as an ATIF trajectory")
	f.BoolVar(&in.acp, "acp", false, "serve an editor by the Agent Client Protocol")
	f.StringVarP(&in.Dir, "cwd", "C", ".", "start in `FOLDER`")
	f.StringVarP(&in.worktree, "worktree", "w", "", "work in the git worktree and branch `NAME`, or in new ones")
	f.String("provider", "", "use the provider `NAME`")
	f.StringP("model", "m", "", "use `MODEL`, or PROVIDER/MODEL")
	f.String("reasoning-effort", "", "`LEVEL` is "+strings.Join(config.Efforts(), ", "))
	f.String("mode", "", "start in `MODE`: ask, edit, auto, plan or read")
	f.BoolVar(&in.plan, "plan", false, "only read until a plan is approved")
	f.BoolVar(&in.read, "read", false, "only read")
	f.BoolVarP(&in.Continue, "continue", "c", false, "resume this workspace's last session")
	f.StringVarP(&in.resume, "resume", "r", "", "resume the session with that `ID` or name, or pick one")
	f.StringVar(&in.Session, "session", "", "resume the session `ID`, or begin it")
	f.StringVar(&in.SessionDir, "session-dir", "", "keep sessions in `FOLDER`")
	f.BoolVar(&in.NoSession, "no-session", false, "save no session or input history")
	f.StringArrayVar(&in.RCs, "rc", nil, "load `FILE` after the other rc files")
	f.BoolVar(&in.Trust, "trust", false, "trust the project's configuration for this run")
	f.BoolVar(&in.SafeMode, "safe-mode", false, "load nothing that the project wrote")
	f.BoolVar(&in.Restricted, "restricted", false, "as --safe-mode, and the model can run no program")
	f.StringSliceVar(&in.DisallowedTools, "disallowed-tools", nil, "remove the tools that match `GLOBS`")
	f.StringArrayVar(&in.AllowDirs, "allow-dir", nil, "treat `FOLDER` as part of the workspace")
	f.StringArrayVar(&in.DenyDirs, "deny-dir", nil, "never read or write in `FOLDER`")
	f.BoolVar(&in.NoSandbox, "no-sandbox", false, "let auto mode run commands with no sandbox, as in a container")
	f.Int("max-steps", 0, "stop a turn after `N` requests")
	f.Float64("max-cost", 0, "stop after spending `DOLLARS`")
	f.StringVar(&in.tool, "tool", "", "with explain: judge a call of the tool `NAME`")
	f.BoolVar(&in.RunHooks, "run-hooks", false, "with explain or test: let hooks run their commands")
	f.BoolVar(&in.newAccount, "new-account", false, "with login: sign in to another account than before")
	f.BoolVar(&in.version, "version", false, "show the version")
	f.BoolVarP(&in.help, "help", "h", false, "show this help")
	return in
}

func (in *invocation) flagNames() (names []string) {
	in.flags.VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	return names
}

func parseArgs(args []string) (*invocation, error) {
	in := newInvocation()
	err := in.flags.Parse(in.fillOptionalValues(args))
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		err = suggest.Unknown("flag", "--"+unknown.GetSpecifiedName(), in.flagNames())
	}
	if err != nil {
		return nil, fmt.Errorf("%w (see agent --help)", err)
	}
	if err := in.takeMessage(); err != nil {
		return nil, err
	}
	if err := in.checkCombination(); err != nil {
		return nil, err
	}
	if in.flags.Changed("resume") {
		in.Resume = new(strings.TrimSpace(in.resume))
	}
	if in.flags.Changed("worktree") {
		in.Worktree = &in.worktree
	}
	in.Version = version
	in.DirGiven, in.Environ = in.flags.Changed("cwd"), os.Environ()
	// The variable can only turn it on.
	restricted := strings.ToLower(strings.TrimSpace(in.Getenv("AGENT_RESTRICTED")))
	in.Restricted = in.Restricted || restricted == "1" || restricted == "true"
	in.SafeMode = in.SafeMode || in.Restricted
	in.Layers = [][]config.Setting{in.environmentSettings(), in.flagSettings()}
	in.Logger, err = newLogger(in.Getenv("AGENT_LOG"))
	if err != nil {
		return nil, err
	}
	// These need no working folder.
	if in.help || in.version {
		return in, nil
	}
	return in, in.makePathsAbsolute()
}

// fillOptionalValues gives a value to a --resume or a --worktree that has none after it, and to a -p whose
// prompt is on stdin. It also puts a -- before the arguments of a workflow, mcp, plugin and completion.
func (in *invocation) fillOptionalValues(args []string) []string {
	args = slices.Clone(args)
	var words []string
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if !strings.HasPrefix(args[i], "-") {
			words = append(words, args[i])
			if words[0] == "mcp" || words[0] == "plugin" {
				return slices.Concat(args[:i], in.fence(args[i:]))
			}
			if len(words) == 2 && words[0] == "run" || words[0] == "completion" {
				return slices.Insert(args, i, "--")
			}
			// The -C of an unquoted make -C dir is not ours.
			unquoted := len(words) == 2 && words[0] == "explain" && !strings.Contains(words[1], " ")
			if unquoted && slices.ContainsFunc(args[i:], isShortFlag) {
				return slices.Insert(args, i, "--")
			}
			continue
		}
		flag := in.lookup(args[i])
		if flag == nil || !takesNextWord(flag, args[i]) {
			continue
		}
		last := i == len(args)-1
		bare := last || strings.HasPrefix(args[i+1], "-")
		noID := flag.Name == "resume" && bare
		noName := flag.Name == "worktree" && (bare || isMessage(args[i+1]))
		// A prompt may start with a dash, but must not swallow a flag such as --read.
		noPrompt := flag.Name == "print" && (last || in.lookup(args[i+1]) != nil)
		if noID || noName || noPrompt {
			args = slices.Insert(args, i+1, "")
		}
		i++ // the value
	}
	return args
}

// lookup returns the flag that an argument names, or nil.
func (in *invocation) lookup(arg string) *pflag.Flag {
	name, _, _ := strings.Cut(arg, "=")
	if long, found := strings.CutPrefix(name, "--"); found {
		return in.flags.Lookup(long)
	}
	if len(name) == 2 && name[0] == '-' {
		return in.flags.ShorthandLookup(name[1:])
	}
	return nil
}

// takesNextWord reports whether a flag, as arg spells it, has its value in the following argument.
func takesNextWord(flag *pflag.Flag, arg string) bool {
	return flag.NoOptDefVal == "" && !strings.Contains(arg, "=")
}

func (in *invocation) checkCombination() error {
	for flag, subcommand := range map[string]string{"tool": "explain", "new-account": "login"} {
		if in.flags.Changed(flag) && in.flags.Arg(0) != subcommand {
			return fmt.Errorf("--%s goes with agent %s", flag, subcommand)
		}
	}
	if in.RunHooks && in.flags.Arg(0) != "explain" && in.flags.Arg(0) != "test" {
		return errors.New("--run-hooks goes with agent explain or agent test")
	}
	for _, exclusive := range [][]string{
		{"continue", "resume", "session", "no-session"}, {"no-session", "session-dir"},
		{"read", "plan"}, {"read", "mode"}, {"trust", "safe-mode"},
		{"acp", "print"}, {"acp", "output"}, {"acp", "schema"}, {"acp", "trajectory-out"},
		{"acp", "continue"}, {"acp", "resume"}, {"acp", "session"}, {"acp", "worktree"},
	} {
		given := slices.DeleteFunc(exclusive, func(name string) bool { return !in.flags.Changed(name) })
		if len(given) > 1 {
			return fmt.Errorf("--%s and --%s cannot be used together", given[0], given[1])
		}
	}
	return nil
}

func (in *invocation) environmentSettings() []config.Setting {
	var settings []config.Setting
	for _, option := range []string{"provider", "model", "reasoning_effort"} {
		variable := "AGENT_" + strings.ToUpper(option)
		if value := strings.TrimSpace(in.Getenv(variable)); value != "" {
			settings = append(settings, config.Setting{Name: option, Value: text.JSON(value), Source: variable})
		}
	}
	return settings
}

func (in *invocation) flagSettings() []config.Setting {
	var settings []config.Setting
	set := func(flag, option string, value []byte) {
		if in.flags.Changed(flag) {
			settings = append(settings, config.Setting{Name: option, Value: value, Source: "--" + flag})
		}
	}
	for _, name := range []string{"provider", "model", "reasoning-effort", "mode", "max-steps", "max-cost"} {
		value := in.flags.Lookup(name).Value
		raw := []byte(value.String())
		if value.Type() == "string" {
			raw = text.JSON(value.String())
		}
		set(name, strings.ReplaceAll(name, "-", "_"), raw)
	}
	// A mode that is asked for by flag wins over plan_mode in an rc.
	set("mode", "plan_mode", text.JSON(false))
	set("plan", "plan_mode", text.JSON(in.plan))
	if in.read {
		set("read", "plan_mode", text.JSON(false))
		set("read", "mode", text.JSON("read"))
	}
	return settings
}

// makePathsAbsolute reads the flags' paths from the shell's folder, where they were typed and completed.
func (in *invocation) makePathsAbsolute() error {
	pathList := []*string{&in.Dir}
	if in.SessionDir != "" {
		pathList = append(pathList, &in.SessionDir)
	}
	for _, list := range [][]string{in.RCs, in.AllowDirs, in.DenyDirs} {
		for i := range list {
			pathList = append(pathList, &list[i])
		}
	}
	for _, path := range pathList {
		// The shell leaves the ~ in --deny-dir=~/x as it is.
		absolute, err := filepath.Abs(paths.Abs("", in.Getenv("HOME"), *path))
		if errors.Is(err, fs.ErrNotExist) {
			return errors.New("the shell's working folder no longer exists; cd to one that does")
		} else if err != nil {
			return fmt.Errorf("cannot find the working folder: %w", err)
		}
		*path = absolute
	}
	return nil
}

func newLogger(level string) (*slog.Logger, error) {
	if level == "" {
		return slog.New(slog.DiscardHandler), nil
	}
	var least slog.Level
	if err := least.UnmarshalText([]byte(level)); err != nil {
		return nil, fmt.Errorf("AGENT_LOG must be debug, info, warn or error, not %q", level)
	}
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: least})), nil
}

func isShortFlag(arg string) bool {
	return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--")
}
