package prompt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/agent/config"
	"agentrc/internal/paths"
	"agentrc/internal/text"
)

const (
	// topicInstructions is the topic of the user's own AGENTS.md, and the prefix of each folder's.
	topicInstructions = "instructions"
	// topicScoped is the prefix of the topic of a file that applies only to some paths.
	topicScoped     = topicInstructions + ": "
	maxInstructions = 256 << 10
	// maxPerFolder bounds all that a folder's instructions bring in.
	maxPerFolder = 1 << 20
)

// TopicOf is the topic of a folder's instructions.
func TopicOf(folder string) string { return topicInstructions + " " + folder }

// InstructedFolders returns the folders whose instructions are among topics.
func InstructedFolders(topics []string) (folders []string) {
	for _, topic := range topics {
		if folder, found := strings.CutPrefix(topic, topicInstructions+" "); found {
			folders = append(folders, folder)
		}
	}
	return folders
}

// InstructionFile is one file of instructions, read or not.
type InstructionFile struct {
	Path string
	// Text is what the model is told. It is empty if the file is not read.
	Text string
	// Globs, if set, are absolute: the model is told once it touches a file that matches one.
	Globs []string
	// Remark says when it applies, or why it is not read.
	Remark string
	// Problem is set if the user is to be warned of that.
	Problem error

	resolved string
}

// InstructionReader reads the files of instructions.
type InstructionReader struct {
	Dirs    paths.Dirs
	Options *config.Options
	// MayRead judges a project's file, and Hidden a path, with no links in it, that the user's own leads to.
	MayRead, Hidden func(path string) bool
}

// reading collects the files of one folder, or the user's own.
type reading struct {
	InstructionReader
	// base is the folder at which globs start.
	base    string
	allowed func(path string) bool
	files   []InstructionFile
	size    int
}

// Own reads the user's instructions.
func (r InstructionReader) Own() []InstructionFile {
	own := reading{InstructionReader: r, base: r.Dirs.Workspace}
	own.allowed = func(string) bool { return true }
	native := own.add(filepath.Join(r.Dirs.ConfigDir, "AGENTS.md"), "")
	own.allowed = func(path string) bool { return !r.Hidden(paths.Resolve(path)) }
	own.addClaude(filepath.Join(r.Dirs.Home, ".claude", "CLAUDE.md"), native)
	own.addRules(config.Claude, filepath.Join(r.Dirs.Home, ".claude", "rules"), ".md", false)
	return own.files
}

// In reads a folder's instructions.
func (r InstructionReader) In(folder string) []InstructionFile {
	// A dependency's instructions are not the project's.
	holdsDependencies := func(name string) bool {
		return name == "node_modules" || name == "vendor" || name == "site-packages"
	}
	if slices.ContainsFunc(strings.Split(strings.TrimPrefix(folder, r.Dirs.Workspace), "/"), holdsDependencies) {
		return nil
	}
	in := reading{InstructionReader: r, base: folder, allowed: r.MayRead}
	at := func(name string) string { return filepath.Join(folder, name) }
	native := in.add(at("AGENTS.md"), "")
	if native && paths.Resolve(at("AGENTS.md")) == paths.Resolve(at("CLAUDE.md")) && r.Options.Imports(config.Claude) {
		in.followImports(in.files[0], 1)
	}
	claude := in.addClaude(at("CLAUDE.md"), native)
	if folder != r.Dirs.Home { // there they are the user's own
		claude = in.addClaude(at(".claude/CLAUDE.md"), native) || claude
		in.addRules(config.Claude, at(".claude/rules"), ".md", false)
	}
	in.addClaude(at("CLAUDE.local.md"), false)
	in.add(at(".cursorrules"), in.whyNot(config.Cursor, native || claude))
	in.addRules(config.Cursor, at(".cursor/rules"), ".mdc", native || claude)
	in.add(at(".github/copilot-instructions.md"), in.whyNot(config.Copilot, native || claude))
	in.addRules(config.Copilot, at(".github/instructions"), ".instructions.md", native || claude)
	return in.files
}

// whyNot says why a file of that agent is passed over, or is empty.
func (r *reading) whyNot(agent string, replaced bool) string {
	switch {
	case !r.Options.Imports(agent):
		return "the option import leaves out " + agent
	case replaced && agent == config.Claude:
		return "AGENTS.md takes its place"
	case replaced:
		return "AGENTS.md or CLAUDE.md takes its place"
	}
	return ""
}

// addClaude adds a file with those that it imports, and reports whether that takes the place of others.
func (r *reading) addClaude(path string, replaced bool) bool {
	whyNot := r.whyNot(config.Claude, replaced)
	exists := r.add(path, whyNot)
	if exists {
		r.followImports(r.files[len(r.files)-1], 1)
	}
	return exists && whyNot == ""
}

func (r *reading) addRules(agent, dir, suffix string, replaced bool) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(name, suffix) &&
			r.add(filepath.Join(dir, name), r.whyNot(agent, replaced)) {
			r.scope(agent, &r.files[len(r.files)-1])
		}
		return nil
	})
}

// add reads a file, unless there is a reason not to, and reports whether it has listed it.
func (r *reading) add(path, whyNot string) bool {
	if _, err := os.Lstat(path); err != nil {
		return false
	}
	file := InstructionFile{Path: path, Remark: whyNot, resolved: paths.Resolve(path)}
	if i := r.indexOf(path); i >= 0 && r.files[i].Path == path { // another file has imported it
		return false
	} else if i >= 0 && whyNot == "" {
		file.Remark = "it is the same file as " + r.Dirs.Show(r.files[i].Path)
	} else if whyNot == "" {
		var err error
		file.Text, err = r.read(path)
		if err != nil {
			file.Remark, file.Problem = err.Error(), fmt.Errorf("%s is skipped, since %w", r.Dirs.Show(path), err)
		} else if file.Text == "" {
			file.Remark = "it is empty"
		}
	}
	r.files = append(r.files, file)
	return true
}

// indexOf finds the file among those that have been read.
func (r *reading) indexOf(path string) int {
	resolved := paths.Resolve(path)
	return slices.IndexFunc(r.files, func(file InstructionFile) bool {
		return file.Text != "" && file.resolved == resolved
	})
}

func (r *reading) read(path string) (string, error) {
	if !r.allowed(path) {
		return "", errors.New("it is a secret or denied, or leads outside the workspace")
	}
	info, err := os.Stat(path)
	switch {
	case paths.IsAbsent(err):
		return "", nil
	case err != nil:
		return "", err
	case !info.Mode().IsRegular() || info.Size() > maxInstructions:
		return "", fmt.Errorf("it is not a file of at most %d KiB", maxInstructions>>10)
	case r.size+int(info.Size()) > maxPerFolder:
		return "", fmt.Errorf("its folder's instructions would pass %d MiB", maxPerFolder>>20)
	}
	raw, err := os.ReadFile(path)
	r.size += len(raw)
	return strings.TrimSpace(text.Decode(raw)), err
}

// fact is how the model is given the file.
func (f InstructionFile) fact(dirs paths.Dirs) string {
	return fmt.Sprintf("Follow these instructions from %s:\n%s", dirs.Show(f.Path), f.Text)
}
