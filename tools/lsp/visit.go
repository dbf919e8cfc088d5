package lsp

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"os"
	"strings"
	"time"

	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/text"
	"agentrc/tools"
)

// The most that is shown of a line of code, and of a server's message, in bytes.
const maxExcerpt, maxDiagnostic = 200, 1000

// If more than maxMentions files hold a name, a server gets discoveryTime to find them itself.
const maxMentions, discoveryTime = 100, 10 * time.Second

// visit is one call's use of a server.
type visit struct {
	*client
	env     *tools.Env
	execCtx tools.ExecContext
	// subject is the file for which the call was judged.
	subject string
	// sources holds the files that answers have pointed into. One that cannot be read is nil.
	sources map[string]*source
}

func (v *visit) prepare(ctx context.Context, fresh bool) error {
	select {
	case <-v.ready:
	case <-ctx.Done():
		return ctx.Err()
	}
	// The start of any job makes a sandbox hide the secrets that have appeared since the last.
	if v.execCtx.Sandbox != nil && !fresh {
		if _, err := v.execCtx.Sandbox(ctx, proc.Job{Argv: []string{"true"}, Dir: v.root, Scratch: true}); err != nil {
			return err
		}
	}
	if !v.process.alive() {
		return v.process.exitErr
	}
	if err := v.sync(ctx, v.execCtx.Hidden); err != nil || v.execCtx.Sandbox != nil {
		return err
	}
	return v.blank(v.execCtx.Hidden)
}

// openAndWait opens the document that a call is about, and waits until the server can speak for it.
func (v *visit) openAndWait(ctx context.Context, path string) (*document, error) {
	d, err := v.open(path)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be given to %s: %w", v.env.Show(path), v.Name, err)
	}
	return d, v.await(ctx, v.idle)
}

// openMentions gives the server the files that hold a name. For a while after its start
// a server may not have found them all, and need not say so: pyright renames in one file then.
func (v *visit) openMentions(ctx context.Context, name string) error {
	if v.waitsForIndex || name == "" {
		return nil
	}
	room := maxMentions
	for path := range v.filesHolding(ctx, name) {
		if v.hides(path) {
			continue
		}
		room--
		if room < 0 {
			break
		}
		_, _ = v.open(path) // one that is not text has no symbols
	}
	return v.await(ctx, func() bool { return v.idle() && (room >= 0 || time.Since(v.began) > discoveryTime) })
}

// filesHolding yields the server's files that have the text in them, with their content.
func (v *visit) filesHolding(ctx context.Context, text string) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for path, file := range v.disk {
			if !v.serves(path) || file.Size > maxSource || ctx.Err() != nil {
				continue
			}
			// What a link leads to is in the snapshot itself, or else outside the workspace.
			if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
				continue
			}
			if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(text)) && !yield(path, content) {
				return
			}
		}
	}
}

func (v *visit) hides(path string) bool {
	return path != "" && path != v.subject && v.execCtx.Hidden(path)
}

func (v *visit) source(path string) *source {
	if d := v.documents[path]; d != nil {
		return d.source
	}
	text, known := v.sources[path]
	if !known {
		if loaded, err := loadSource(path); err == nil {
			text = loaded
		}
		v.sources[path] = text
	}
	return text
}

// ask makes a request whose answer points into files.
func ask[T any](ctx context.Context, v *visit, method string, params any, mentions func(T) []uri) (T, error) {
	return withExactPositions(ctx, v, func() (answer T, err error) {
		err = v.call(ctx, method, params, &answer)
		return answer, err
	}, mentions)
}

// withExactPositions gets an answer whose positions are certain. If it points into files
// that a server may count differently, it gives the server their text and asks again.
func withExactPositions[T any](
	ctx context.Context, v *visit, get func() (T, error), mentions func(T) []uri,
) (T, error) {
	for {
		answer, err := get()
		if err != nil {
			return answer, err
		}
		opened, seen := len(v.documents), map[uri]bool{}
		for _, mentioned := range mentions(answer) {
			if seen[mentioned] {
				continue
			}
			seen[mentioned] = true
			path := mentioned.path()
			if v.serves(path) && !v.hides(path) && v.source(path) != nil && v.source(path).ambiguous() {
				if _, err := v.openAndWait(ctx, path); err != nil {
					return answer, err
				}
			}
		}
		if len(v.documents) == opened {
			return answer, nil
		}
	}
}

// place gives a location as path:line:column, and its line of code. That is
// left out for a file outside the workspace, for which the call was not judged.
func (v *visit) place(at location) (place, code string) {
	path, start := at.URI.path(), at.Range.Start
	if path == "" {
		return fmt.Sprintf("%s:%d", excerpt(string(at.URI)), start.Line+1), ""
	}
	name, text := text.OneLine(v.env.Show(path)), v.source(path)
	if text == nil {
		return fmt.Sprintf("%s:%d", name, start.Line+1), ""
	}
	if paths.Within(v.root, path) {
		code = excerpt(text.line(start.Line))
	}
	return name + ":" + text.show(start), code
}

func excerpt(line string) string { return clip(line, maxExcerpt) }

func clip(content string, room int) string {
	return text.Shorten(text.OneLine(content), room)
}

// listing shows the first limit items, one a line, and counts the rest.
func listing[T any](items []T, limit int, line func(T) string) string {
	var lines []string
	for _, item := range items[:min(len(items), limit)] {
		lines = append(lines, line(item))
	}
	if len(items) > limit {
		lines = append(lines, fmt.Sprintf("[%d more]", len(items)-limit))
	}
	return strings.Join(lines, "\n")
}
