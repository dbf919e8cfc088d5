package code

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"agentrc/internal/proc"
	"agentrc/internal/text"
)

const (
	// maxPattern keeps a pattern's tree, which ast-grep prints, within maxStderr for any likely one.
	maxPattern = 4 << 10
	// statusBadPattern is ast-grep's exit status for a pattern that it refuses.
	statusBadPattern = 8
)

func checkText(what, text string) error {
	switch {
	case len(text) > maxPattern:
		return fmt.Errorf("%s is over %d bytes; let $NAME and $$$NAME stand for its parts", what, maxPattern)
	case strings.Contains(text, "\x00"):
		return fmt.Errorf("%s holds a NUL byte", what)
	}
	return nil
}

func checkPattern(pattern string) error {
	if strings.TrimSpace(pattern) == "" {
		return errors.New("pattern is empty")
	}
	return checkText("pattern", pattern)
}

// compile gives the arguments of each search for a pattern in one language, or none if it does not parse as that.
// A search alone cannot tell: for most broken patterns it just finds nothing.
func (p program) compile(ctx context.Context, l *language, pattern string) (readings [][]string, _ error) {
	// The head of a block alone would match only an empty block, which Python lacks.
	pattern = strings.TrimSpace(pattern)
	if l.name == "python" && strings.HasSuffix(pattern, ":") {
		pattern += " $$$"
	}
	wrappers := l.wrappers
	if wrappers == nil {
		wrappers = []wrapper{{}}
	}
	for _, w := range wrappers {
		before, after, _ := strings.Cut(w.around, "%")
		// Joined to its flag, a pattern that starts with a dash is not taken for one.
		args := []string{"run", "--lang=" + l.name, "--pattern=" + before + pattern + after}
		if w.kind != "" {
			args = append(args, "--selector="+w.kind)
		}
		code, stderr, err := p.run(ctx, proc.Job{Dir: "/"}, append(args, "--stdin", "--debug-query=pattern")...)
		_, printed, parsed := strings.Cut(stderr, "Debug Pattern:\n")
		switch {
		case err != nil:
			return nil, err
		case code == statusBadPattern:
		case !parsed:
			return nil, failure(code, stderr)
		case isSound(printed) && (w.kind == "" || leaves(printed) == withoutSpace(pattern)):
			readings = append(readings, args)
			if !w.also {
				return readings, nil
			}
		}
	}
	return readings, nil
}

// isSound reports whether a printed tree has no node for text that did not parse.
// Each line of it is a node's kind, a leaf's kind and text, or a bare token.
func isSound(printed string) bool {
	for line := range strings.Lines(printed) {
		if kind, _, _ := strings.Cut(text.OneLine(line), " "); kind == "ERROR" {
			return false
		}
	}
	return true
}

// leaves joins the text in a printed tree, which tells whether a wrapper's kind took all of the pattern or only a part.
func leaves(printed string) string {
	lines := strings.Split(strings.TrimRight(printed, "\n"), "\n")
	depth := func(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
	var text strings.Builder
	for i, line := range lines {
		if i+1 < len(lines) && depth(lines[i+1]) > depth(line) {
			continue
		}
		token, content, named := strings.Cut(strings.TrimLeft(line, " "), " ")
		if named {
			token = content
		}
		text.WriteString(withoutSpace(token))
	}
	return text.String()
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }
