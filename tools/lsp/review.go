package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentrc/internal/fingerprint"
	"agentrc/internal/paths"
	"agentrc/tools"
)

const (
	// reviewTimeout bounds the wait for servers before an edit, and again after it.
	// If the first wait was in vain, the second is only lateTimeout.
	reviewTimeout, lateTimeout = 4 * time.Second, time.Second

	maxReviewed, maxNewErrors = 20, 20
)

// Review finds the errors that one change brings into the files that it writes.
type Review struct {
	set   *Set
	env   *tools.Env
	parts []*reviewPart
	// skipped counts the files past maxReviewed.
	skipped int
	timeout time.Duration
}

// reviewPart is the files of one server.
type reviewPart struct {
	server  Server
	execCtx tools.ExecContext
	paths   []string
	// before lacks a file that could not be checked.
	before map[string][]finding
	// doubt is why the last check may have missed errors.
	doubt string
}

// finding is an error, without its position, which an edit moves.
type finding struct{ message, code, shown string }

// BeginReview notes the errors in files that are about to change. It uses only the servers
// that launch permits, and returns nil if there are none. Its error is that a program is missing.
func (s *Set) BeginReview(
	ctx context.Context, env *tools.Env, pathList []string, launch func(program string) (tools.ExecContext, bool),
) (*Review, error) {
	r, taken := &Review{set: s, env: env, timeout: reviewTimeout}, 0
	for _, path := range pathList {
		path = paths.Resolve(path)
		part := r.partFor(path, launch)
		if part == nil || part.execCtx.Hidden(path) || slices.Contains(part.paths, path) {
			continue
		}
		taken++
		if taken > maxReviewed {
			r.skipped++
		} else {
			part.paths = append(part.paths, path)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	var missing error
	r.parts = slices.DeleteFunc(r.parts, func(part *reviewPart) bool {
		if part.paths == nil {
			return true
		}
		var err error
		part.before, err = r.check(ctx, part)
		if errors.Is(err, ErrMissing) {
			missing = err
		}
		return errors.Is(err, ErrMissing)
	})
	if len(r.parts) == 0 {
		return nil, missing
	}
	if ctx.Err() != nil {
		r.timeout = lateTimeout
	}
	return r, missing
}

func (r *Review) partFor(path string, launch func(string) (tools.ExecContext, bool)) *reviewPart {
	server, err := r.set.serving(path)
	if err != nil || !paths.Within(paths.Resolve(r.env.Workspace), path) {
		return nil
	}
	if i := slices.IndexFunc(r.parts, func(part *reviewPart) bool { return part.server.Name == server.Name }); i >= 0 {
		return r.parts[i]
	}
	execCtx, allowed := launch(server.Program())
	if !allowed {
		return nil
	}
	r.parts = append(r.parts, &reviewPart{server: server, execCtx: execCtx})
	return r.parts[len(r.parts)-1]
}

// check gives the errors of each file that it could check. A file that does not exist has none.
func (r *Review) check(ctx context.Context, part *reviewPart) (map[string][]finding, error) {
	found := map[string][]finding{}
	part.doubt = ""
	present := slices.DeleteFunc(slices.Clone(part.paths), func(path string) bool {
		if !fingerprint.At(path).Exists() {
			found[path] = nil
		}
		return !fingerprint.At(path).Exists()
	})
	if r.set.isBehind(r.set.slot(part.server, r.env, part.execCtx)) {
		return found, context.DeadlineExceeded
	}
	return found, r.set.use(ctx, part.server, r.env, part.execCtx, func(ctx context.Context, v *visit) (failure error) {
		for _, path := range present {
			if errs, doubt, err := v.errorsIn(ctx, path); err != nil {
				failure = err
			} else {
				found[path], part.doubt = errs, cmp.Or(part.doubt, doubt)
			}
		}
		return failure
	})
}

func (v *visit) errorsIn(ctx context.Context, path string) (found []finding, doubt string, _ error) {
	d, err := v.openAndWait(ctx, path)
	if err != nil {
		return nil, "", err
	}
	problems, err := v.diagnose(ctx, d)
	for _, item := range problems.items {
		if item.isError() {
			found = append(found, finding{item.Message, strings.TrimSpace(d.line(item.Range.Start.Line)), v.describe(d, item)})
		}
	}
	return found, problems.doubt, err
}

// Finish says what errors are new, and what could not be checked. It is empty if all is well.
func (r *Review) Finish(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	var fresh, undated []finding
	var notes []string
	for _, part := range r.parts {
		now, err := r.check(ctx, part)
		for _, path := range part.paths {
			if before, known := part.before[path]; known {
				fresh = append(fresh, added(before, now[path])...)
			} else {
				undated = append(undated, now[path]...)
			}
		}
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			notes = append(notes, fmt.Sprintf("[Not checked for errors: %s has not answered yet. %s waits longer.]",
				part.server.Name, DiagnosticsTool))
		case err != nil && !errors.Is(err, errSilent) && !errors.Is(err, context.Canceled):
			notes = append(notes, fmt.Sprintf("[Not checked for errors: %v]", err))
		case part.doubt != "":
			notes = append(notes, part.server.notFullyChecked("the change", part.doubt))
		}
	}
	if r.skipped > 0 {
		notes = append(notes, fmt.Sprintf("[%d more files were not checked for errors.]", r.skipped))
	}
	lines := titled("New errors:", fresh)
	lines = append(lines, titled("Errors, which may be older than this change:", undated)...)
	return strings.Join(append(lines, notes...), "\n")
}

func titled(title string, found []finding) []string {
	if len(found) == 0 {
		return nil
	}
	return []string{title, listing(found, maxNewErrors, func(f finding) string { return f.shown })}
}

// added gives what now has more of than before. Errors on lines that still read the same are paired off first.
func added(before, now []finding) []finding {
	for _, key := range []func(finding) finding{
		func(f finding) finding { return finding{message: f.message, code: f.code} },
		func(f finding) finding { return finding{message: f.message} },
	} {
		before, now = without(before, now, key), without(now, before, key)
	}
	return now
}

// without takes from all one finding for each of others that has the same key.
func without(all, others []finding, key func(finding) finding) []finding {
	count := map[finding]int{}
	for _, f := range others {
		count[key(f)]++
	}
	return slices.DeleteFunc(slices.Clone(all), func(f finding) bool {
		count[key(f)]--
		return count[key(f)] >= 0
	})
}
