package main

import (
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

func manPage() string {
	escape := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "~", `\(ti`).Replace
	var page strings.Builder
	section := func(title string, rows [][2]string) {
		fmt.Fprintf(&page, ".SH %s\n", title)
		for _, row := range rows {
			fmt.Fprintf(&page, ".TP\n\\fB%s\\fR\n\\&%s\n", escape(row[0]), escape(row[1]))
		}
	}
	fmt.Fprintf(&page, ".TH AGENT 1 2027-01-02 \"agent %s\"\n.SH NAME\nagent \\- %s\n", version, summary)
	var calls, flags [][2]string
	for _, way := range synopses() {
		calls = append(calls, [2]string{"agent " + way.call, way.does})
	}
	section("SYNOPSIS", calls)
	for _, row := range newInvocation().flagRows() {
		flags = append(flags, [2]string(row))
	}
	section("OPTIONS", flags)
	section("ENVIRONMENT", [][2]string{
		{"OPENAI_API_KEY, ANTHROPIC_API_KEY, OPENROUTER_API_KEY, GEMINI_API_KEY", "with no provider chosen, the first that is set picks one"},
		{"AGENT_PROVIDER, AGENT_MODEL, AGENT_REASONING_EFFORT", "as the flags, which win over them"},
		{"AGENT_RESTRICTED", "1 or true turns --restricted on"},
		{"AGENT_LOG", "debug logs each request and decision to stderr"},
	})
	section("FILES", [][2]string{
		{"~/.agentrc.lua", "your configuration"},
		{".agentrc.lua, .agentrc.local.lua, .mcp.json, .agents/", "the project's, which runs only once you trust it"},
		{"$XDG_CONFIG_HOME/agent/", "settings, MCP servers, hooks, memory and Lua modules"},
		{"$XDG_DATA_HOME/agent/", "sessions, checkpoints, trust, grants and credentials"},
	})
	section("EXIT STATUS", [][2]string{
		{"0", "done"}, {"1", "a failure of the provider, or another at run time"}, {"2", "a mistake in the command line or the configuration"},
		{"3", "stopped unfinished"}, {"130", "interrupted"},
	})
	return page.String() + ".SH SEE ALSO\nThe manual, which is installed in share/doc/agent.\n"
}

func TestDocsManPageIsCurrent(t *testing.T) {
	if *update {
		if err := os.WriteFile("../../docs/agent.1", []byte(manPage()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if readDoc(t, "docs/agent.1") != manPage() {
		t.Error("docs/agent.1 is out of date; run go test ./cmd/agent -run Docs -update")
	}
}

func TestHelpNamesEverySubcommand(t *testing.T) {
	in := newInvocation()
	known := slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(in.subcommands(nil))), maps.Keys(in.texts()))))
	named := slices.Compact(slices.Sorted(slices.Values(append(wordsAfter(nil), "help"))))
	if !slices.Equal(known, named) {
		t.Errorf("there are %q, but the help names %q", known, named)
	}
}

func TestBashCompletes(t *testing.T) {
	r := newRig(t)
	for words, want := range map[string]string{
		"ch": "check", "ex": "explain", "--max": "--max-steps --max-cost", "--mode a": "ask auto", "--mode = e": "edit", "--mode =": "ask edit auto plan read",
		"-C check t": "test trust", "--plan sessions ''": "list show rm", "completion z": "zsh", "into ''": "zed", "run ''": "", "--rc ''": "", "-p '--x y' --pl": "--plan",
	} {
		got := r.bash(`eval "$(agent completion bash)"; COMP_WORDS=(agent ` + words + `); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _agent; echo "${COMPREPLY[*]}"`)
		if strings.TrimSpace(got) != want {
			t.Errorf("agent %s: got %q, want %q", words, got, want)
		}
	}
	if _, stderr, status := r.run("completion", "csh"); status != exitUsage || !strings.Contains(stderr, "bash, zsh or fish") {
		t.Errorf("an unknown shell gave %d: %s", status, stderr)
	}
}

func TestVersionNamesTheCommit(t *testing.T) {
	info := &debug.BuildInfo{Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: strings.Repeat("ab", 20)}, {Key: "vcs.modified", Value: "true"}}}
	if got := commitOf(info); got != "abababababab with changes" {
		t.Errorf("got %q", got)
	}
}
