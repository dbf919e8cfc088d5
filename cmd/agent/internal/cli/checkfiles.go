package cli

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/agent/prompt"
	"agentrc/cmd/agent/internal/host"
	"agentrc/cmd/agent/internal/imports"
	"agentrc/internal/paths"
	"agentrc/internal/text"
	"agentrc/permissions"
	"agentrc/tools"
	"agentrc/tools/skills"
)

const (
	isRead     = "read"
	isNotRead  = "not read"
	bySafeMode = "--safe-mode leaves the project's files out"
)

// instructionFiles lists those with which a session here starts.
func instructionFiles(h *host.Host) []prompt.InstructionFile {
	cfg := h.Config()
	reader := prompt.InstructionReader{Dirs: h.Dirs, Options: &cfg.Options, Hidden: cfg.Policy.Hidden}
	reader.MayRead = func(path string) bool {
		query := permissions.Query{Tool: tools.ReadTool, Mode: cfg.Mode, Effects: permissions.Effects{Reads: []string{path}}}
		return cfg.Policy.Decide(query).Verdict == permissions.Allow
	}
	files := reader.Own()
	for _, folder := range h.Dirs.Folders() {
		for _, file := range reader.In(folder) {
			if h.Options.SafeMode {
				file.Text, file.Remark = "", bySafeMode
			}
			files = append(files, file)
		}
	}
	return files
}

func instructionRows(h *host.Host, files []prompt.InstructionFile) (rows [][]string) {
	for _, file := range files {
		state := isRead
		if file.Text == "" {
			state = isNotRead
		}
		rows = append(rows, fileRow(h, file.Path, state, file.Remark))
	}
	return rows
}

func fileRow(h *host.Host, path, state, remark string) []string {
	return []string{text.OneLine(h.Dirs.Show(path)), state, text.OneLine(remark)}
}

// foreignRows accounts for each file of another agent that is not among the instructions.
func foreignRows(h *host.Host, instructions []prompt.InstructionFile) (rows [][]string) {
	cfg := h.Config()
	found, problems := h.Skills.List()
	files := imports.All(h.Dirs)
	for _, imported := range cfg.Imported { // one may lie behind a link to a folder
		if !slices.Contains(files, imported.Path) {
			files = append(files, imported.Path)
		}
	}
	for _, path := range files {
		imported := cfg.ImportOf(path)
		switch {
		case slices.ContainsFunc(instructions, func(file prompt.InstructionFile) bool { return file.Path == path }):
		case imported == nil:
			state, remark := otherUse(h, path, instructions, found, problems)
			rows = append(rows, fileRow(h, path, state, remark))
		case imported.Problem != nil:
			rows = append(rows, fileRow(h, path, isNotRead, imported.Problem.Error()))
		default:
			rows = append(rows, fileRow(h, path, isRead, cmp.Or(strings.Join(imported.Taken, ", "), "nothing of it applies")))
			for _, remark := range imported.Remarks {
				rows = append(rows, []string{"", "", text.OneLine(remark)})
			}
		}
	}
	return rows
}

// otherUse says what became of a file or folder that holds no rules for this agent.
func otherUse(
	h *host.Host, path string, instructions []prompt.InstructionFile, found []skills.Skill, problems []error,
) (state, remark string) {
	cfg, resolved := h.Config(), paths.Resolve(path)
	var names []string
	for _, skill := range found {
		if skill.Path != "" && (paths.Within(path, skill.Path) || paths.Within(resolved, paths.Resolve(skill.Path))) {
			names = append(names, "/"+skill.Name)
		}
	}
	if names != nil {
		return isRead, strings.Join(names, " ")
	}
	for _, problem := range problems {
		if strings.HasPrefix(problem.Error(), h.Dirs.Show(path)) {
			return isNotRead, cmp.Or(errors.Unwrap(problem), problem).Error()
		}
	}
	isBelow := func(file prompt.InstructionFile) bool { return paths.Within(path, file.Path) }
	hasAgent := func(file *host.Imported) bool { return paths.Within(path, file.Path) }
	inFolder := func(name string) bool { return strings.Contains(path, "/.claude/"+name+"/") }
	switch agent := agentOf(h, path); {
	case slices.ContainsFunc(instructions, isBelow) || slices.ContainsFunc(cfg.Imported, hasAgent):
		return isRead, "a link to a folder, whose files are listed by themselves"
	case slices.Contains(cfg.HookScripts, path):
		return isRead, "a hook runs it"
	case h.Options.SafeMode && paths.Within(h.Dirs.Workspace, path):
		return isNotRead, bySafeMode
	case agent != "" && !cfg.Imports(agent):
		return isNotRead, "the option import leaves out " + agent
	case inFolder("skills") || inFolder("commands") && filepath.Ext(path) == ".md":
		return isNotRead, "it is no skill, or another has its name"
	case inFolder("hooks"):
		return isNotRead, "no hook that is in force names it"
	}
	return isNotRead, "nothing imports such a file"
}

func agentOf(h *host.Host, path string) string {
	for _, agent := range []string{"claude", "codex", "opencode", "cursor"} {
		if strings.Contains(strings.TrimPrefix(path, h.Dirs.Workspace), agent) {
			return agent
		}
	}
	return ""
}
