package sandbox

import (
	"fmt"
	"os"
	"slices"

	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/text"
)

const unseenNote = "The sandbox does not show %s to commands, although the user has it. " +
	"read_file can ask for it, and the user can name it in sandbox { read = { ... } }."

// noteUnseen says which of the paths that a job names exist only outside, lest they be taken for absent.
func (s *Sandbox) noteUnseen(ns *namespaces, job proc.Job) (notes []string) {
	if !ns.writable {
		return nil
	}
	var unseen []string
	for _, path := range s.bounds().Named(job.Line(), job.Dir) {
		end := paths.Resolve(path)
		if ns.visible(end) {
			continue
		}
		_, outsideErr := os.Lstat(end)
		inside, _, err := ns.inspect(end)
		shown := s.dirs.Show(end)
		if outsideErr == nil && err == nil && inside.Mode == 0 && !slices.Contains(unseen, shown) {
			unseen = append(unseen, shown)
		}
	}
	if unseen == nil {
		return nil
	}
	return []string{fmt.Sprintf(unseenNote, text.List(unseen, maxNamed))}
}
