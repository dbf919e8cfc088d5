package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"agentrc/agent"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/host"
	"agentrc/internal/paths"
	"agentrc/lua/check"
)

// Test runs the named test files and plugins' folders, or else the project's tests, and reports whether all passed.
func Test(ctx context.Context, h *host.Host, named []string) (passed bool, err error) {
	suites, err := findSuites(ctx, h, named)
	if err != nil {
		return false, frontend.Usage(err)
	}
	var good, bad int
	for _, suite := range suites {
		h.User.Print(suite.Name)
		err := suite.Run(ctx, func(result check.Result) {
			h.User.Print(describeResult(result))
			if result.Failure == "" {
				good++
			} else {
				bad++
			}
		})
		if err != nil {
			return false, err
		}
	}
	h.User.Print(fmt.Sprintf("%d passed, %d failed", good, bad))
	return bad == 0, nil
}

func findSuites(ctx context.Context, h *host.Host, named []string) (all []check.File, err error) {
	// A plugin is tested alone, so the user's and the project's configuration need not load for it.
	if len(named) == 0 || !paths.IsFolder(named[0]) {
		if err := h.Load(ctx); err != nil {
			return nil, err
		}
		return suitesOf(ctx, h, named)
	}
	for _, dir := range named {
		if !paths.IsFolder(dir) {
			return nil, fmt.Errorf("%s is no folder; name either plugins' folders or test files", h.Dirs.Show(dir))
		}
		suites, err := pluginSuites(ctx, h, dir)
		if err != nil {
			return nil, err
		}
		all = append(all, suites...)
	}
	return all, nil
}

// suitesOf reads the named files, or else the project's, as tests of the present configuration.
func suitesOf(ctx context.Context, h *host.Host, named []string) (suites []check.File, err error) {
	files, err := h.Project.TestFiles(ctx, named)
	for _, file := range files {
		suite := check.File{Name: h.Dirs.Show(file.Path), Source: file.Content, Sandbox: !h.Options.NoSandbox}
		suite.Load = func(ctx context.Context, _ json.RawMessage, output io.Writer) (check.Loaded, error) {
			options := h.Options
			options.Dir = folderOf(h, file.Path)
			return loadForTest(ctx, options, output)
		}
		suites = append(suites, suite)
	}
	return suites, err
}

// folderOf returns the launch folder for a test file. One in .agents/ runs in
// the folder that has it, so that its paths mean the same from anywhere.
func folderOf(h *host.Host, path string) string {
	dir, _, found := strings.Cut(strings.TrimPrefix(path, h.Dirs.Workspace), "/.agents/")
	if found && paths.Within(h.Dirs.Workspace, path) {
		return h.Dirs.Workspace + dir
	}
	return h.Dirs.Dir
}

func loadForTest(ctx context.Context, options host.Options, output io.Writer) (check.Loaded, error) {
	options.NoSandbox = true // or /mode auto would depend on the machine
	other, err := loadHost(ctx, options, output)
	if err != nil {
		return check.Loaded{}, err
	}
	state, err := other.Config().Lua.State(ctx)
	if err != nil {
		closeHost(other)
		return check.Loaded{}, err
	}
	return check.Loaded{
		Dirs:   other.Dirs,
		Config: other.Config().Loaded,
		State:  state,
		Submit: func(ctx context.Context, a *agent.Agent, line string) (agent.Outcome, error) {
			return submitInTest(ctx, other, a, host.Input{Text: line})
		},
		Close: func() { closeHost(other) },
	}, nil
}

func submitInTest(ctx context.Context, h *host.Host, tested *agent.Agent, input host.Input) (agent.Outcome, error) {
	line, err := h.Parse(input)
	if err != nil {
		return agent.Outcome{}, err
	}
	harmless := []string{
		"btw", "compact", "context", "cwd", "effort", "goal", "help", "mode", "plan", "skills", "tools", "usage",
	}
	if command := line.Command; command != nil && command.Skill == nil && !slices.Contains(harmless, command.Name) {
		allowed := strings.Join(harmless, ", /")
		return agent.Outcome{}, fmt.Errorf("/%s does not work in a test; skills do, and /%s", command.Name, allowed)
	}
	result, err := h.SubmitTo(ctx, tested, input)
	return result.Outcome, err
}

func describeResult(result check.Result) string {
	const maxEffects, effectWidth = 10, 160
	lines := []string{"  ok    " + result.Name}
	if result.Failure != "" {
		lines[0] = strings.TrimRight("  FAIL  "+result.Name, " ")
	}
	detail := func(text string) {
		for line := range strings.Lines(text) {
			lines = append(lines, "        "+strings.TrimSuffix(line, "\n"))
		}
	}
	detail(result.Output)
	detail(result.Failure)
	if result.Failure != "" {
		for _, effect := range result.Effects[max(0, len(result.Effects)-maxEffects):] {
			detail("stubbed: " + frontend.Clip(effect, effectWidth))
		}
	}
	return strings.Join(lines, "\n")
}
