package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/agent/config"
	"agentrc/agent/shellhook"
	"agentrc/cmd/agent/internal/imports"
	"agentrc/cmd/agent/internal/plugin"
	"agentrc/internal/paths"
	"agentrc/permissions"
	"agentrc/permissions/trust"
)

// importAgents adds those of .claude/agents. Of two with one name, the one nearer to the launch folder wins.
func (l loader) importAgents() (files []*importing) {
	if !l.cfg.Imports(config.Claude) {
		return nil
	}
	projects := []string{""}
	if !l.Options.SafeMode {
		projects = append(projects, l.Dirs.Folders()...)
		projects = slices.DeleteFunc(projects, func(dir string) bool { return dir == l.Dirs.Home })
	}
	var policy *permissions.Policy
	for _, project := range slices.Backward(projects) {
		for _, path := range imports.AgentFiles(filepath.Join(cmp.Or(project, l.Dirs.Home), ".claude", "agents")) {
			file := l.beginImport(path, project)
			if policy == nil {
				policy, file.Problem = permissions.NewPolicy(l.Dirs, l.cfg.Rules)
			}
			if file.Problem == nil {
				file.Problem = l.importAgent(file, policy)
			}
			if file.Problem == nil {
				files = append(files, file)
			}
		}
	}
	return files
}

func (l loader) importAgent(file *importing, policy *permissions.Policy) error {
	resolved := paths.Resolve(file.Path)
	if policy.Hidden(resolved) || file.project != "" && !paths.Within(l.Dirs.Workspace, resolved) {
		return errors.New("it is a secret or denied, or leads outside the workspace")
	}
	agent, err := l.readAgent(file.Path)
	if err != nil {
		return err
	}
	file.subagent = agent.Name
	if agent.Hooks != nil {
		err = l.readHooks(file, agent.Hooks)
	}
	if err == nil {
		file.request, err = l.Project.NewRequest(file.Path, file.project, nil, file.hooks)
	}
	if err != nil {
		l.User.Warnf("Skipped the subagent %s, whose hooks cannot be read: %v", agent.Name, err)
		return err
	}
	if !l.addSubagent(agent.Subagent) {
		return fmt.Errorf("another subagent is named %s", agent.Name)
	}
	file.Taken = []string{"the subagent " + agent.Name}
	if len(agent.Unread) > 0 {
		file.remarkf("these keys have no effect: %s", strings.Join(agent.Unread, ", "))
	}
	return nil
}

func (l loader) readAgent(path string) (imports.Agent, error) {
	source, err := trust.Read(path)
	if err != nil {
		return imports.Agent{}, err
	}
	return imports.ParseAgent(l.Dirs.Show(path), source.Content)
}

// addSubagent adds one of Claude Code's kind, unless its name is taken. There it has no short limit of steps.
func (l loader) addSubagent(subagent config.Subagent) bool {
	if slices.ContainsFunc(l.cfg.Subagents, func(own config.Subagent) bool { return own.Name == subagent.Name }) {
		return false
	}
	subagent.MaxSteps = cmp.Or(subagent.MaxSteps, l.cfg.MaxSteps)
	l.cfg.Subagents = append(l.cfg.Subagents, subagent)
	return true
}

// addPackageAgents ignores their hooks, as Claude Code does.
func (l loader) addPackageAgents() {
	for _, folder := range l.cfg.Packages() {
		for _, path := range imports.AgentFiles(filepath.Join(folder.Dir, "agents")) {
			agent, err := l.readAgent(path)
			if err != nil {
				l.User.Warnf("Skipped the subagent %s: %v", l.Dirs.Show(path), err)
				continue
			}
			agent.Name, agent.System = folder.Name+":"+agent.Name, folder.Fill(agent.System)
			l.addSubagent(agent.Subagent)
		}
	}
	if slices.ContainsFunc(l.cfg.Packages(), plugin.Folder.IsForClaude) {
		l.cfg.hasClaudePlugin = true
		l.addSubagent(config.Subagent{
			Name: "general-purpose", Description: "carries out a task, with all tools", Tools: []string{"*"}, Source: BuiltIn,
		})
	}
}

// toolNamesSection lets the model follow a plugin's texts, which name Claude Code's tools.
func (c *Config) toolNamesSection(context.Context) (topic, text string, _ error) {
	const about = "Claude Code's tools"
	if !c.hasClaudePlugin {
		return about, "", nil
	}
	var pairs []string
	ours := shellhook.ToolNames()
	for _, name := range slices.Sorted(maps.Keys(ours)) {
		pairs = append(pairs, name+"="+ours[name])
	}
	return about, "Where a plugin's text names one of " + about + ", use yours: " + strings.Join(pairs, ", ") + ".", nil
}
