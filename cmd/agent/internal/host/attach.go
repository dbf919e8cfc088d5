package host

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
)

// escapedSpace stands for a space within an @path.
const escapedSpace = `\ `

// attachments returns the existing paths that text names as @path. Any other
// word with an @, such as a decorator, is only text.
func (w *Workspace) attachments(text string) []string {
	var pathList []string
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, escapedSpace, "\x00")) {
		name, marked := strings.CutPrefix(strings.TrimLeft(word, `("'`), "@")
		if !marked {
			continue
		}
		name = strings.ReplaceAll(name, "\x00", " ")
		for _, candidate := range []string{name, strings.TrimRight(name, `.,;:!?)"'`)} {
			path := paths.Abs(w.Dirs.Dir, w.Dirs.Home, candidate)
			if _, err := os.Stat(path); err == nil && candidate != "" {
				if !slices.Contains(pathList, path) {
					pathList = append(pathList, path)
				}
				break
			}
		}
	}
	return pathList
}

// Complete returns where the last word of before starts, and what it could
// become: a command at the start of a message, or an @path anywhere.
func (h *Host) Complete(before string) (start int, candidates []string) {
	start = strings.LastIndexAny(strings.ReplaceAll(before, escapedSpace, "__"), " \t\n") + 1
	word := before[start:]
	if start == 0 && strings.HasPrefix(word, "/") {
		for _, command := range h.Commands() {
			if strings.HasPrefix("/"+command.Name, word) {
				candidates = append(candidates, "/"+command.Name)
			}
		}
		slices.Sort(candidates)
		return start, candidates
	}
	typed, marked := strings.CutPrefix(strings.ReplaceAll(word, escapedSpace, " "), "@")
	if !marked {
		return start, nil
	}
	folder, prefix := filepath.Split(typed)
	dir := paths.Abs(h.Dirs.Dir, h.Dirs.Home, folder)
	entries, _ := os.ReadDir(dir) // a folder that cannot be read offers nothing
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, prefix) || prefix == "" && name[0] == '.' {
			continue
		}
		if entry.IsDir() || entry.Type()&fs.ModeSymlink != 0 && leadsToFolder(filepath.Join(dir, name)) {
			name += "/"
		}
		candidates = append(candidates, "@"+strings.ReplaceAll(folder+name, " ", escapedSpace))
	}
	return start, candidates
}

func leadsToFolder(link string) bool {
	info, err := os.Stat(link)
	return err == nil && info.IsDir()
}
