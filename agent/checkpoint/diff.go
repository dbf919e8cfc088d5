package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"agentrc/internal/diff"

	"agentrc/internal/paths"
)

// Diff shows the net effect of changes as one patch, relative to the workspace,
// that `git apply` takes. What a patch cannot hold is named in lines above it:
// binary files, files outside the workspace, and content that has been pruned.
func (s *Store) Diff(ctx context.Context, changes []Change) (string, error) {
	patch, _, err := s.patch(ctx, Shown(changes), math.MaxInt64)
	return patch, err
}

// Replaced is the patch that leads back from some changes to what they replaced, in files that git ignores too.
// It takes little of the disk. It also returns the changes to small files that no patch can hold.
func (s *Store) Replaced(ctx context.Context, done []Change) (text string, omitted []Change, _ error) {
	back := slices.DeleteFunc(Net(Reversed(done)), func(c Change) bool {
		return s.inGit(c) || c.Ignored && !c.After.hasContent()
	})
	return s.patch(ctx, back, min(s.limits.patch, s.freeSpace(s.objects.dir)/8))
}

// patch only names the files that would take it past room bytes of content.
func (s *Store) patch(ctx context.Context, changes []Change, room int64) (text string, omitted []Change, _ error) {
	// Lower down, git would take a note for part of the file before it, and refuse the patch.
	var notes, patch strings.Builder
	content := s.Contents(changes)
	for _, c := range changes {
		if err := ctx.Err(); err != nil {
			return "", nil, err
		}
		if c.Before.IsFolder() {
			c.Before = State{}
		}
		if c.After.IsFolder() {
			c.After = State{}
		}
		if c.Before.id == c.After.id && gitMode(c.Before) == gitMode(c.After) {
			continue
		}
		if !paths.Within(s.dirs.Workspace, c.Path) {
			fmt.Fprintf(&notes, "Outside the workspace, %s: %s\n", verb(c), quote(c.Path))
			omitted = append(omitted, c)
			continue
		}
		name, _ := filepath.Rel(s.dirs.Workspace, c.Path)
		before, beforeErr := content(c.Before)
		after, afterErr := content(c.After)
		err := errors.Join(beforeErr, afterErr)
		if size := int64(len(before) + len(after)); size > room {
			err = errTooLarge
		} else {
			room -= size
		}
		switch {
		case c.Before.id == c.After.id && c.Before.kind == c.After.kind:
			writePatch(&patch, name, c, nil, nil)
		case errors.Is(err, errLost), errors.Is(err, fs.ErrPermission): // a file that was kept by a link has its own mode
			fmt.Fprintf(&notes, "Not saved, %s: %s\n", verb(c), quote(name))
		case errors.Is(err, errTooLarge):
			fmt.Fprintf(&notes, "Large file %s: %s\n", verb(c), quote(name))
		case err != nil:
			return "", nil, err
		case c.Before.IsFile() && gitMode(c.Before) == gitMode(c.After) && bytes.Equal(before, after):
		case bytes.IndexByte(before, 0) >= 0 || bytes.IndexByte(after, 0) >= 0:
			fmt.Fprintf(&notes, "Binary file %s: %s\n", verb(c), quote(name))
			omitted = append(omitted, c)
		case c.Before.Exists() && c.After.Exists() && c.Before.kind != c.After.kind:
			writePatch(&patch, name, Change{Before: c.Before}, before, nil)
			writePatch(&patch, name, Change{After: c.After}, nil, after)
		default:
			writePatch(&patch, name, c, before, after)
		}
	}
	omitted = slices.DeleteFunc(omitted, func(c Change) bool { return isVersion(c.After.id) })
	return notes.String() + patch.String(), omitted, nil
}

func verb(c Change) string {
	switch {
	case !c.Before.Exists():
		return "created"
	case !c.After.Exists():
		return "deleted"
	default:
		return "changed"
	}
}

func gitMode(s State) string {
	switch {
	case !s.Exists():
		return ""
	case s.kind == link:
		return "120000"
	case s.mode&0o100 != 0:
		return "100755"
	default:
		return "100644"
	}
}

func writePatch(patch *strings.Builder, name string, c Change, before, after []byte) {
	from, to := quote("a/"+name), quote("b/"+name)
	fmt.Fprintf(patch, "diff --git %s %s\n", from, to)
	if strings.Contains(name, " ") { // a tab marks where such a name ends
		from, to = from+"\t", to+"\t"
	}
	oldMode, newMode := gitMode(c.Before), gitMode(c.After)
	switch {
	case oldMode == "":
		fmt.Fprintf(patch, "new file mode %s\n", newMode)
		from = "/dev/null"
	case newMode == "":
		fmt.Fprintf(patch, "deleted file mode %s\n", oldMode)
		to = "/dev/null"
	case oldMode != newMode:
		fmt.Fprintf(patch, "old mode %s\nnew mode %s\n", oldMode, newMode)
	}
	patch.WriteString(diff.Unified(from, to, string(before), string(after)))
}

// quote writes a name as git does if it could be misread, or act on a terminal.
func quote(name string) string {
	needsEscape := func(r rune) bool { return r == '"' || r == '\\' || r == utf8.RuneError || !unicode.IsPrint(r) }
	if !strings.ContainsFunc(name, needsEscape) {
		return name
	}
	quoted := []byte{'"'}
	for _, b := range []byte(name) {
		switch {
		case b == '"' || b == '\\':
			quoted = append(quoted, '\\', b)
		case b < ' ' || b > '~':
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		default:
			quoted = append(quoted, b)
		}
	}
	return string(append(quoted, '"'))
}
