package files

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"agentrc/internal/match"
	"agentrc/internal/paths"
	"agentrc/tools"
)

// Respell gives the path that exists and differs only invisibly from an absolute one that
// does not, if there is just one and it is not hidden. The parts that have none stay as they are.
func Respell(env *tools.Env, path string) string {
	if !isAbsent(path) {
		return path
	}
	path = filepath.Join(Respell(env, filepath.Dir(path)), filepath.Base(path))
	twins := lookAlikes(env, path)
	if len(twins) == 1 {
		return twins[0]
	}
	return path
}

func isAbsent(path string) bool {
	_, err := os.Lstat(path)
	return paths.IsAbsent(err)
}

// lookAlikes lists the paths in its folder that pass for one that does not exist.
func lookAlikes(env *tools.Env, path string) (twins []string) {
	if !isAbsent(path) {
		return nil
	}
	dir, key := filepath.Dir(path), match.Typography.Key(filepath.Base(path))
	for _, name := range neighbours(dir, maxLookAlikeNeighbours) {
		twin := filepath.Join(dir, name)
		if match.Typography.Key(name) == key && (env.Hidden == nil || !env.Hidden(twin)) {
			twins = append(twins, twin)
		}
	}
	return twins
}

func neighbours(dir string, limit int) []string {
	folder, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(limit)
	return names
}

// LookAlikeError spells out the names that pass for that of a missing file, or is nil if there are none.
func LookAlikeError(env *tools.Env, path string) error {
	var names []string
	for ; isAbsent(path); path = filepath.Dir(path) {
		for _, twin := range lookAlikes(env, path) {
			names = append(names, spelled(env.Show(twin)))
		}
	}
	if names == nil {
		return nil
	}
	return fmt.Errorf("its name differs invisibly from %s; give the exact name", strings.Join(names, " and "))
}

func spelled(name string) string { return `"` + match.Spell(name) + `"` }

// nameNote tells the model the exact name, which a command would need.
func (t Target) nameNote() string {
	if !t.respelled {
		return ""
	}
	return fmt.Sprintf("\n[The exact name is %s.]", spelled(t.Name))
}

// checkTwin keeps write_file from making a twin of a file, and from replacing one that the model may not mean.
func (t Target) checkTwin(from state) error {
	if !from.exists {
		return LookAlikeError(t.env, t.Path)
	}
	if t.respelled && !t.env.Seen.Outdated(t.Real, "") {
		return fmt.Errorf("%s exists, and differs invisibly from the name that you gave; read it first",
			spelled(t.Name))
	}
	return nil
}
