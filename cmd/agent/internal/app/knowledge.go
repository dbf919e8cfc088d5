package app

import (
	"context"
	"errors"
	"path/filepath"

	"agentrc/agent"
	"agentrc/tools/memory"
)

const fewSkills, minSkillIndex, maxSkillIndex = 6, 1500, 8000

func (a *App) memoryPath() string { return filepath.Join(a.Dirs.ConfigDir, "MEMORY.md") }

func (a *App) memoryLimits() memory.Limits {
	options := a.optionsNow()
	return memory.Limits{Recalled: options.RecallLimit, SoftCap: options.MemorySoftCap}
}

// knowledge names what the model can look up, as far as it has the tools to.
func (a *App) knowledge() []agent.FactSource {
	return []agent.FactSource{
		func(ctx context.Context, current *agent.Agent) (string, string, error) {
			if !current.Tools(ctx).Has("recall") {
				return "memories", "", nil
			}
			index, err := memory.Index(a.memoryPath(), current.Options().MemoryTitles)
			return "memories", index, err
		},
		func(ctx context.Context, current *agent.Agent) (string, string, error) {
			if !current.Tools(ctx).Has("activate_skill") {
				return "skills", "", nil
			}
			found, problems := a.skills.List()
			// The catalogue that knows the window is slow to open, and a few titles fit any.
			budget := minSkillIndex
			if len(found) > fewSkills {
				budget = max(budget, min(maxSkillIndex, current.Window()/10))
			}
			return "skills", a.skills.Index(budget), errors.Join(problems...)
		},
	}
}
