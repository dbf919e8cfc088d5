package imports

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"agentrc/agent/config"
	"agentrc/agent/shellhook"
	"agentrc/internal/text"
	"agentrc/permissions"
	"agentrc/tools/skills"
)

// AgentFiles lists the Markdown files below a folder of agents.
func AgentFiles(dir string) (found []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(name, ".md") {
			found = append(found, filepath.Join(dir, name))
		}
		return nil
	})
	return found
}

// Agent is a subagent in Claude Code's format.
type Agent struct {
	config.Subagent
	// Hooks is a hooks.json, or nil.
	Hooks []byte
	// Unread lists the keys that declare something, and have no effect here.
	Unread []string
}

// ParseAgent reads the file that messages call source.
func ParseAgent(source string, raw []byte) (Agent, error) {
	content := text.Decode(raw)
	fields, body, err := skills.FrontMatter(content)
	if err == nil && fields["name"] == "" && fields["description"] == "" {
		err = errors.New("its front matter has neither a name nor a description")
	}
	if err != nil {
		return Agent{}, err
	}
	agent := Agent{Hooks: skills.Hooks(content), Subagent: config.Subagent{
		Name:        cmp.Or(fields["name"], strings.TrimSuffix(filepath.Base(source), ".md")),
		Description: fields["description"],
		System:      body,
		ClaudeModel: fields["model"],
		Tools:       []string{"*"},
		DenyTools:   shellhook.ToolGlobs(skills.List(cmp.Or(fields["disallowedtools"], fields["disallowed-tools"]))),
		Source:      source,
	}}
	if fields["tools"] != "" {
		agent.Tools = shellhook.ToolGlobs(skills.List(fields["tools"]))
	}
	if turns, err := strconv.Atoi(fields["maxturns"]); err == nil && turns > 0 {
		agent.MaxSteps = turns
	}
	// The other modes would widen the session's, which no subagent can, or yield to it in Claude Code too.
	if fields["permissionmode"] == "plan" {
		agent.Mode = permissions.ModeRead
	}
	for _, key := range []string{"skills", "mcpServers", "memory", "isolation", "effort", "background"} {
		if fields[strings.ToLower(key)] != "" {
			agent.Unread = append(agent.Unread, key)
		}
	}
	return agent, nil
}
