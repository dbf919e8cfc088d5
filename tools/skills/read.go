package skills

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"agentrc/internal/fingerprint"
	"agentrc/internal/paths"
	"agentrc/internal/text"
	"agentrc/tools"
	"agentrc/tools/files"
)

const (
	maxMain = 256 << 10
	// maxOther bounds a skill's other files.
	maxOther = 4 << 20
	// headSize holds the front matter of nearly every skill.
	headSize = 2 << 10
)

// checkReadable says why a path with no links in it must not be read for a skill.
// Skills are read unasked, and a project's may come from anyone.
func (l *Library) checkReadable(scope Scope, resolved string) error {
	switch {
	case l.Hidden(resolved):
		return errors.New("it leads to a secret or into a denied folder, so it is not read")
	case scope == Project && !paths.Within(l.dirs.Workspace, resolved):
		return errors.New("it leads outside the workspace, so it is not read; copy it in, or link it from ~/.agents/skills")
	}
	return nil
}

// about names the file that an error is about.
func (l *Library) about(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	name := l.dirs.Show(path)
	if strings.ContainsFunc(name, unicode.IsControl) {
		name = strconv.Quote(name)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// readText decodes up to the first most bytes of a file that may have limit.
func readText(resolved string, most, limit int64) (string, fs.FileInfo, error) {
	file, err := files.Open(resolved)
	if err != nil {
		return "", nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return "", nil, err
	case !info.Mode().IsRegular():
		return "", nil, errors.New("it is not a regular file")
	case info.Size() > limit:
		return "", nil, fmt.Errorf("it is over %d KiB; split it into several files", limit>>10)
	}
	raw := make([]byte, min(most, info.Size()))
	if _, err := io.ReadFull(file, raw); err != nil {
		return "", nil, err
	}
	content := text.Decode(raw)
	if strings.Contains(content, "\x00") {
		return "", nil, errors.New("it is not text")
	}
	return content, info, nil
}

// readHead reads as much of a SKILL.md as it takes to list it.
func readHead(resolved string) (document, error) {
	content, info, err := readText(resolved, headSize, maxMain)
	if err == nil && info.Size() > headSize {
		if doc, err := parse(content[:strings.LastIndexByte(content, '\n')+1]); err == nil && doc.Description != "" {
			return doc, nil
		}
		content, _, err = readText(resolved, maxMain, maxMain)
	}
	if err != nil {
		return document{}, err
	}
	return parse(content)
}

// of returns the document's skill, completed with where it was found.
func (d document) of(skill Skill) document {
	d.Name, d.Path, d.Scope = skill.Name, skill.Path, skill.Scope
	d.Plugin = skill.Plugin
	return d
}

// open reads and parses a skill's SKILL.md.
func (l *Library) open(skill Skill) (document, error) {
	content, err := l.readMain(skill)
	if err != nil {
		return document{}, err
	}
	doc, err := parse(content.Text)
	if err != nil {
		return document{}, l.about(skill.Path, err)
	}
	return doc.of(skill), nil
}

func (l *Library) readMain(skill Skill) (tools.Result, error) {
	if skill.Scope == Bundled {
		content, err := bundled.ReadFile("bundled/" + skill.Name + ".md")
		return tools.Text(string(content)), err
	}
	return l.read(skill, skill.Path, maxMain)
}

// read gives a file of a skill, by its path below the skill's folder.
func (l *Library) read(skill Skill, path string, limit int64) (tools.Result, error) {
	resolved, err := l.resolveWithin(skill, path)
	if err != nil {
		return tools.Result{}, err
	}
	content, info, err := readText(resolved, limit, limit)
	if err != nil {
		return tools.Result{}, l.about(path, err)
	}
	result := tools.Text(content)
	result.AddView(tools.WholeView(resolved, fingerprint.StampOf(info)))
	return result, nil
}

// resolveWithin resolves a path below a skill's folder, unless a link leads it out.
// Where a dotfile manager links each file, the folder is also where SKILL.md really is.
func (l *Library) resolveWithin(skill Skill, path string) (string, error) {
	resolved := paths.Resolve(path)
	err := l.checkReadable(skill.Scope, resolved)
	if err == nil && !paths.Within(paths.Resolve(filepath.Dir(skill.Path)), resolved) &&
		!paths.Within(filepath.Dir(paths.Resolve(skill.Path)), resolved) {
		err = errors.New("it leads outside the skill's folder; use read_file")
	}
	if err != nil {
		return "", l.about(path, err)
	}
	return resolved, nil
}
