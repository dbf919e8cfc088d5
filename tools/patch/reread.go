package patch

import (
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// rereader goes over a patch again, beside what gitdiff made of it. Like git,
// gitdiff takes whatever it does not understand for a comment, so a miscounted
// hunk would land in part. It also leaves the a/ and b/ on a plain diff's paths.
type rereader struct {
	lines []string
	next  int
	// afterHunk holds while only empty lines have followed a hunk.
	afterHunk bool
}

func (r *rereader) at(offset int, prefix string) bool {
	return r.next+offset < len(r.lines) && strings.HasPrefix(r.lines[r.next+offset], prefix)
}

func (r *rereader) atPlainHeader() bool { return r.at(0, "--- ") && r.at(1, "+++ ") && r.at(2, "@@ -") }

// skipUntil passes over comments, and fails on one that was meant as a change.
func (r *rereader) skipUntil(found func() bool) error {
	for ; r.next < len(r.lines) && !found(); r.next++ {
		reason := ""
		line := r.lines[r.next]
		switch {
		case r.at(0, "@@"):
			reason = "a hunk must follow a file's header or another hunk, and start with @@ -LINE,COUNT +LINE,COUNT @@"
		case r.at(0, "Binary files ") && strings.HasSuffix(line, " differ\n"):
			reason = noBinaryData
		case r.at(0, "Only in ") && strings.Contains(line, ": "):
			reason = "the patch leaves out a new or deleted file; make it with diff -N"
		case r.at(0, "--- ") && r.at(1, "+++ "):
			reason = "the file's header is not followed by @@ -LINE,COUNT +LINE,COUNT @@"
		case !r.afterHunk || line == "\n":
		case strings.ContainsAny(line[:1], "+- ") && !r.atSignature():
			reason = "the hunk has more lines than its @@ line counts"
		default:
			r.afterHunk = false
		}
		if reason != "" {
			return faultAt(r.lines, r.next, reason)
		}
	}
	return nil
}

// atSignature spots the end of a mail from git format-patch.
func (r *rereader) atSignature() bool { return r.at(0, "-- \n") && r.at(1, "") }

// file passes over one file's section.
func (r *rereader) file(file *gitdiff.File) error {
	if err := r.skipUntil(func() bool { return r.at(0, gitHeader) || r.atPlainHeader() }); err != nil {
		return err
	}
	if r.atPlainHeader() {
		namePlain(file, headerName(r.lines[r.next]), headerName(r.lines[r.next+1]))
	}
	r.next++
	r.afterHunk = file.TextFragments != nil
	if file.IsBinary && file.BinaryFragment == nil {
		return nil
	}
	for _, fragment := range file.TextFragments {
		for r.next < len(r.lines) && !r.at(0, "@@ -") {
			r.next++
		}
		r.next++
		for left := len(fragment.Lines); left > 0 || r.at(0, `\ `); r.next++ {
			if !r.at(0, `\ `) {
				left--
			}
		}
	}
	return nil
}

// namePlain drops the first folder of a plain diff's paths where it only tells old from new.
func namePlain(file *gitdiff.File, oldName, newName string) {
	oldTop, oldRest, _ := strings.Cut(oldName, "/")
	newTop, newRest, _ := strings.Cut(newName, "/")
	lettered := (oldTop == "a" || oldName == noFile) && (newTop == "b" || newName == noFile)
	twoTrees := oldTop != newTop && oldRest == newRest
	switch {
	case oldRest == "" || newRest == "" || !lettered && !twoTrees:
	case file.IsNew:
		file.NewName = newRest
	case file.IsDelete:
		file.OldName = oldRest
	default:
		file.OldName, file.NewName = oldRest, newRest
	}
}
