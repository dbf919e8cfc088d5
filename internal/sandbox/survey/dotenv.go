package survey

import (
	"os"
	"path/filepath"
	"strings"

	"agentrc/internal/mask"
	"agentrc/internal/secretfile"
)

// dotenv is what commands may see of a .env file.
type dotenv struct {
	text string
	// marked names the values that are not in it.
	marked []string
}

// showDotenvs gives commands the plain settings of the .env files, without which programs would use their defaults.
func (v *survey) showDotenvs() {
	for _, m := range v.inside.marks {
		g, guarded := v.guards[m.path]
		isHidden := guarded && g.Kind != Frozen && m.kind == secret
		// Git would commit the marks in a file that has a filter of its own.
		if !isHidden || m.link || !secretfile.IsDotenv(filepath.Base(m.path)) || v.denies(m.path) || v.filtered[m.path] {
			continue
		}
		seen := v.dotenvs.get(m.path, m.path, func() (dotenv, []string) { return v.readDotenv(m.path), nil })
		if seen.text == "" {
			continue
		}
		file := textFile(seen.text)
		// A tracked file keeps its size, or git would take it for changed.
		if room := int(g.Placeholder.Size - file.Size); g.Kind == Replaced && room > 0 {
			file = textFile(seen.text + strings.Repeat("\n", room))
		}
		file.Executable = g.Placeholder.Executable
		v.guards[m.path] = Guard{Path: m.path, Kind: Replaced, Placeholder: file, Marked: seen.marked}
	}
}

func (v *survey) readDotenv(path string) dotenv {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return dotenv{} // to open a named pipe would wake the program that serves it
	}
	text, _ := readFile(path)
	if v.matchesCommit(path) {
		if again, _ := readFile(path); again == text {
			return dotenv{text: text}
		}
	}
	plain, marked := mask.Dotenv(text)
	return dotenv{plain, marked}
}
