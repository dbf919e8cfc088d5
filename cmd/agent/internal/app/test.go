package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/agent"
	"agentrc/internal/paths"
	"agentrc/lua/check"
	"agentrc/permissions/trust"
)

// Test runs the named test files, or else the project's, and reports whether all passed.
func (a *App) Test(ctx context.Context, named []string) (passed bool, err error) {
	files, err := a.testFiles(ctx, named)
	if err != nil {
		return false, Usage(err)
	}
	var good, bad int
	for _, file := range files {
		name := a.Dirs.Show(file.Path)
		a.ui.Print(name)
		suite := check.File{Name: name, Source: file.Content, Sandbox: !a.options.NoSandbox}
		suite.Load = func(ctx context.Context, output io.Writer) (check.Loaded, error) {
			return a.loadWorld(ctx, a.folderOf(file.Path), output)
		}
		err := suite.Run(ctx, func(result check.Result) {
			if a.ui.Print(describeResult(result)); result.Failure == "" {
				good++
			} else {
				bad++
			}
		})
		if err != nil {
			return false, err
		}
	}
	a.ui.Print(fmt.Sprintf("%d passed, %d failed", good, bad))
	return bad == 0, nil
}

func (a *App) testFiles(ctx context.Context, named []string) ([]trust.File, error) {
	var files []trust.File
	for _, path := range named {
		if !paths.Within(a.Dirs.Workspace, path) {
			path = paths.Resolve(path) // the shell's folder may be a link to the workspace
		}
		file, err := trust.Read(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	if len(named) > 0 {
		return files, nil
	}
	if a.options.SafeMode {
		return nil, errors.New("safe mode loads none of the project's tests; name the files to run")
	}
	claims, err := a.testClaims()
	if err == nil && !a.options.Trust {
		err = a.requireTrust(ctx, claims)
	}
	switch {
	case err != nil:
		return nil, err
	case len(claims) == 0:
		return nil, errors.New("there is no *_test.lua in .agents/; write one there, or name a file")
	}
	for _, claim := range claims {
		if *claim.rejected {
			return nil, errors.New("no test has run, since some are not trusted; --trust accepts them for one run, as naming them does")
		}
		files = append(files, claim.File)
	}
	return files, nil
}

// testClaims finds the project's tests. Only agent test runs them, so no other run needs them trusted.
func (a *App) testClaims() ([]claim, error) {
	var claims []claim
	for _, dir := range a.Dirs.Folders() {
		root := filepath.Join(dir, ".agents")
		err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			switch {
			case paths.IsAbsent(err):
				return nil
			case err != nil:
				return fmt.Errorf("%s: %w", a.Dirs.Show(root), err)
			case entry.IsDir() || !strings.HasSuffix(path, "_test.lua") || entry.Name()[0] == '.': // editors leave dot files
				return nil
			}
			file, err := trust.Read(filepath.Join(root, path))
			claims = append(claims, claim{File: file, rejected: new(false)})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return claims, nil
}

// folderOf returns the launch folder for a test file. One in .agents/ runs in
// the folder that has it, so that its paths mean the same from anywhere.
func (a *App) folderOf(path string) string {
	dir, _, found := strings.Cut(strings.TrimPrefix(path, a.Dirs.Workspace), "/.agents/")
	if found && paths.Within(a.Dirs.Workspace, path) {
		return a.Dirs.Workspace + dir
	}
	return a.Dirs.Dir
}

func (a *App) loadWorld(ctx context.Context, dir string, output io.Writer) (check.Loaded, error) {
	aside, err := a.loadAside(ctx, dir, output)
	if err != nil {
		return check.Loaded{}, err
	}
	world := check.Loaded{Setup: aside.stageSetup(), Say: aside.sayInTest, Close: func() { _ = aside.Close() }}
	aside.options.NoSandbox = true // or /mode auto would depend on the machine
	if world.State, err = aside.lua.State(ctx); err != nil {
		world.Close()
	}
	return world, err
}

func (a *App) sayInTest(ctx context.Context, staged *agent.Agent, text string) (*agent.Message, error) {
	// Close would run the session_end hooks of a current agent for real.
	a.current.Store(staged)
	defer a.current.Store(nil)
	line, err := a.Parse(text, false)
	if err != nil {
		return nil, err
	}
	harmless := []string{"context", "cwd", "effort", "help", "mode", "plan", "skills", "tools", "usage"}
	if command := line.Command; command != nil && command.skill == nil && !slices.Contains(harmless, command.Name) {
		return nil, fmt.Errorf("/%s does not work in a test; skills do, and /%s", command.Name, strings.Join(harmless, ", /"))
	}
	return a.Do(ctx, line)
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
	if detail(result.Failure); result.Failure != "" {
		for _, effect := range result.Effects[max(0, len(result.Effects)-maxEffects):] {
			detail("stubbed: " + clip(effect, effectWidth))
		}
	}
	return strings.Join(lines, "\n")
}
