package prompt

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentrc/agent/config"
	"agentrc/internal/pathglob"
	"agentrc/internal/paths"
	"agentrc/tools/skills"
)

// maxImportDepth is Claude Code's.
const maxImportDepth = 4

// importOrCode finds @path at the start of a word, and the code in which that is only text.
var importOrCode = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?s:```.*?```|<!--.*?-->)|`[^`\n]*`|(?:^|\\s)@((?:\\\\ |[^\\s`#])+)")
})

// followImports adds the files that a CLAUDE.md names as @path.
func (r *reading) followImports(file InstructionFile, depth int) {
	if !strings.Contains(file.Text, "@") {
		return
	}
	for _, match := range importOrCode().FindAllStringSubmatch(file.Text, -1) {
		name := strings.TrimRight(strings.ReplaceAll(match[1], `\ `, " "), ".,;:!?)")
		path := paths.Abs(filepath.Dir(file.Path), r.Dirs.Home, name)
		info, err := os.Stat(path)
		by := "imported by " + r.Dirs.Show(file.Path)
		switch {
		case name == "" || err == nil && info.IsDir() || r.indexOf(path) >= 0:
		case err != nil && strings.HasSuffix(name, ".md"): // any other may be a person or a package
			r.files = append(r.files, InstructionFile{Path: path, Remark: "it is " + by + ", but does not exist"})
		case err != nil:
		case depth > maxImportDepth:
			r.add(path, fmt.Sprintf("it is %s, over %d imports deep", by, maxImportDepth))
		case r.add(path, "") && r.files[len(r.files)-1].Text != "":
			r.files[len(r.files)-1].Remark = by
			r.followImports(r.files[len(r.files)-1], depth+1)
		}
	}
}

// scope takes the front matter off a file of rules, and says by it when the file applies.
func (r *reading) scope(agent string, file *InstructionFile) {
	values, body, err := skills.FrontMatter(file.Text)
	if file.Text == "" || err != nil {
		return
	}
	file.Text = body
	globs := skills.List(values[map[string]string{
		config.Claude: "paths", config.Cursor: "globs", config.Copilot: "applyto",
	}[agent]])
	switch {
	case body == "":
		file.Remark = "it is empty"
	case values["alwaysapply"] == "true" || slices.Contains(globs, "**") || agent == config.Claude && globs == nil:
	case globs != nil:
		file.Remark = "once a file is touched that matches " + strings.Join(globs, " ")
		for _, glob := range globs {
			if !strings.Contains(strings.TrimSuffix(glob, "/"), "/") {
				glob = "**/" + glob
			}
			file.Globs = append(file.Globs, filepath.Join(pathglob.Quote(r.base), glob, "**"))
		}
	case values["description"] != "":
		file.Text = "Read that file when this applies: " + values["description"]
		file.Remark = "its description; the model reads the rest when that applies"
	default:
		file.Text, file.Remark = "", "it applies only when it is attached by hand"
	}
}

// appliesTo reports whether one of the file's globs matches one of the paths.
func (f InstructionFile) appliesTo(touched []string) bool {
	return len(touched) > 0 && slices.ContainsFunc(f.Globs, func(glob string) bool {
		pattern, err := pathglob.Compile(glob)
		return err == nil && slices.ContainsFunc(touched, pattern.Match)
	})
}
