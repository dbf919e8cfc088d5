package host

import (
	"context"
	"errors"
	"path/filepath"

	"agentrc/agent"
	"agentrc/agent/prompt"
	"agentrc/tools"
	"agentrc/tools/memory"
)

// The index of skills takes a tenth of the window, within these bounds.
const minSkillIndex, maxSkillIndex = 1500, 8000

func (w *Workspace) memoryPath() string { return filepath.Join(w.Dirs.ConfigDir, "MEMORY.md") }

func (h *Host) memoryLimits() memory.Limits {
	options := h.Agent().Live().Options()
	return memory.Limits{Recalled: options.RecallLimit, SoftCap: options.MemorySoftCap}
}

// memorySection names the memories, if the model has the tool to look them up.
func (w *Workspace) memorySection(a *agent.Agent) prompt.Source {
	return func(ctx context.Context) (topic, index string, err error) {
		if a.Tools(ctx).Has(tools.RecallTool) {
			index, err = memory.Index(w.memoryPath(), a.Live().Options().MemoryTitles)
		}
		return "memories", index, err
	}
}

// skillsSection does the same for the skills.
func (w *Workspace) skillsSection(a *agent.Agent) prompt.Source {
	return func(ctx context.Context) (topic, index string, err error) {
		if !a.Tools(ctx).Has(tools.SkillTool) {
			return "skills", "", nil
		}
		_, problems := w.Skills.List()
		budget := max(minSkillIndex, min(maxSkillIndex, a.Model().Window()/10))
		return "skills", w.Skills.Index(budget), errors.Join(problems...)
	}
}
