package search

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/proc"
)

// largeFile is the size from which a file is looked at before it is given to rg.
const largeFile = 1 << 20

// withMatches returns the files of a batch, less those in which rg finds no match.
// rg sees only the files that it is given, so it cannot show one that is hidden.
func (g *grep) withMatches(ctx context.Context, rg string, batch []string) []string {
	argv := []string{
		rg, "--no-config", "--no-messages", "--no-ignore", "--text", "--crlf", "--no-mmap", "--color=never",
		"--files-with-matches", "--null", "--regexp=" + g.pattern.forRipgrep(), "--",
	}
	unmatched := map[string]bool{}
	for _, name := range batch {
		if suitsRipgrep(filepath.Join(g.dir, name)) {
			argv = append(argv, "./"+name) // without the dot, a file named "-" would be standard input
			unmatched[name] = true
		}
	}
	if len(unmatched) == 0 {
		return batch
	}
	var output strings.Builder
	exit, err := g.env.Launcher.Run(ctx, proc.Job{Argv: argv, Dir: g.dir, Stdout: &output})
	given := len(unmatched)
	for name := range strings.SplitSeq(output.String(), "\x00") {
		delete(unmatched, strings.TrimPrefix(name, "./"))
	}
	// Any other outcome means that rg could not read a file, or refuses the pattern. Go can tell which.
	worked := exit.Code == 1 || exit.Code == 0 && len(unmatched) < given
	if err != nil || !worked {
		return batch
	}
	return slices.DeleteFunc(batch, func(name string) bool { return unmatched[name] })
}

// suitsRipgrep keeps from rg, which holds a line of any length in memory, a large file that looks binary or minified.
func suitsRipgrep(path string) bool {
	if info, err := os.Stat(path); err == nil && info.Size() <= largeFile {
		return true
	}
	format, head, err := sniff(path)
	return err == nil && !format.Binary && bytes.Contains(head, []byte("\n"))
}
