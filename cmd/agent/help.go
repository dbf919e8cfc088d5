package main

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"agentrc/cmd/agent/internal/frontend"
)

const summary = "a terminal coding agent that you program in Lua"

// synopsis is one way to call the program. The help, the man page and completion are made from these.
type synopsis struct{ call, does string }

func synopses() []synopsis {
	return []synopsis{
		{`[flags] ["MESSAGE"]`, "work interactively, starting with that message"},
		{"-p PROMPT [flags]", "take one turn; piped stdin is appended"},
		{"run [flags] FILE.lua [ARG...]", "run a workflow; --continue goes on after a kill"},
		{"check", "load the configuration and show it"},
		{"explain COMMAND", "say whether a shell command would be allowed"},
		{"explain --tool NAME JSON", "the same for a call of any tool"},
		{"test [FILE|PLUGIN...]", "run the *_test.lua files in .agents/, or those of a plugin's folder"},
		{"backtest", "replay saved calls, and list the decisions that would change"},
		{"init", "write a starter rc and the editor's type stubs"},
		{"bundled [NAME]", "list the Lua modules and skills that are built in, or print one"},
		{"trust", "accept this project's configuration as it is now"},
		{"sessions [list|show|rm] ...", "list, print or delete saved sessions"},
		{"mcp [list|add|remove|enable|disable|login|logout] ...", "manage MCP servers; agent mcp help says how"},
		{"plugin [list|add|update|install|remove] ...", "manage plugins; agent plugin help says how"},
		{"into zed", "add this agent to the editor's settings"},
		{"setup", "choose a provider and a model, and enter a key"},
		{"login", "sign in with a ChatGPT plan"},
		{"logout [PROVIDER]", "forget that sign-in, or a provider's stored key"},
		{"completion bash|zsh|fish", "print the shell's completion script"},
		{"version", "show the version and the commit"},
	}
}

func (in *invocation) helpText() string {
	const callWidth = 25
	var help strings.Builder
	fmt.Fprintf(&help, "agent is %s.\n\nUsage:\n", summary)
	for _, way := range synopses() {
		if len(way.call) >= callWidth {
			way.call += "\n" + strings.Repeat(" ", len("  agent ")+callWidth)
		}
		fmt.Fprintf(&help, "  agent %-*s%s\n", callWidth, way.call, way.does)
	}
	return help.String() + "\nFlags:\n" + frontend.Table(0, in.flagRows())
}

// flagRows gives each flag as it is typed, with what it does.
func (in *invocation) flagRows() (rows [][]string) {
	in.flags.VisitAll(func(flag *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(flag)
		if flag.Name == "resume" || flag.Name == "worktree" {
			value = "[" + value + "]"
		}
		if flag.NoOptDefVal != "" {
			value = ""
		}
		name := strings.TrimSpace("--" + flag.Name + " " + value)
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		rows = append(rows, []string{name, usage})
	})
	return rows
}
