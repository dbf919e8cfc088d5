package patch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"agentrc/internal/match"
	"agentrc/internal/safewrite"
	"agentrc/tools"
)

const (
	gitHeader = "diff --git "
	noFile    = "/dev/null"
)

// section is a patch's part for one file.
type section struct {
	*gitdiff.File
	// from is unset for a new file, and to for a deleted one.
	from, to patchPath
	// was and becomes are Absent where the patch gives no mode.
	was, becomes safewrite.Kind
	// enveloped: it is of an envelope, and has chunks or the lines of an added file in place of fragments.
	enveloped bool
	chunks    []chunk
	added     []string
	// keepsNames is set if the patch itself names the file that looks like this one.
	keepsNames bool
	// level is how loosely its hunks matched.
	level match.Level
	// remark follows the report of the change.
	remark string
}

// main is the path that names the section.
func (s *section) main() patchPath { return cmp.Or(s.to, s.from) }

func (s *section) moves() bool { return !s.IsNew && !s.IsDelete && !s.IsCopy && s.OldName != s.NewName }

func parse(env *tools.Env, text string) ([]*section, error) {
	if isEnvelope(text) {
		return parseEnvelope(env, text)
	}
	lines, err := tidy(text)
	if err != nil {
		return nil, err
	}
	parsed, _, err := gitdiff.Parse(strings.NewReader(strings.Join(lines, "")))
	if err != nil {
		return nil, malformed(lines, err)
	}
	if len(parsed) == 0 {
		return nil, errors.New("the patch changes no file; it must start with *** Begin Patch, or be a unified diff, " +
			"with lines that start with ---, +++ and @@ -LINE,COUNT +LINE,COUNT @@")
	}
	reader := rereader{lines: lines}
	var sections []*section
	for _, file := range parsed {
		if err := reader.file(file); err != nil {
			return nil, err
		}
		s, err := newSection(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", cmp.Or(file.NewName, file.OldName), err)
		}
		sections = append(sections, s)
	}
	return sections, reader.skipUntil(func() bool { return false })
}

func newSection(file *gitdiff.File) (*section, error) {
	// Git's header may lack the line that says that a file is new or deleted.
	s := &section{File: file}
	s.IsNew, s.IsDelete = s.IsNew || s.OldName == noFile, s.IsDelete || s.NewName == noFile
	var oldErr, newErr error
	s.was, oldErr = kindOf(s.OldMode)
	s.becomes, newErr = kindOf(s.NewMode)
	switch {
	case s.IsNew && s.IsDelete:
		return nil, errors.New("the patch both creates and deletes it")
	case s.IsBinary && s.BinaryFragment == nil:
		return nil, errors.New(noBinaryData)
	case !s.IsNew && !s.IsDelete && s.OldName == s.NewName && s.NewMode == 0 && !s.IsBinary && s.TextFragments == nil:
		return nil, errCutShort
	}
	return s, cmp.Or(oldErr, newErr)
}

var errCutShort = errors.New("the patch has a header for it, but no hunk; is it cut short?")

const noBinaryData = "the patch says that binary files differ, but not how; make it with git diff --binary"

// kindOf reads one of git's modes.
func kindOf(mode fs.FileMode) (safewrite.Kind, error) {
	format := mode &^ 0o7777
	switch {
	case mode == 0:
		return safewrite.Absent, nil
	case format == 0o120000:
		return safewrite.Link, nil
	case format == 0o160000:
		return 0, errors.New("a patch cannot move a submodule to another commit; " +
			"do that with git, and leave it out of the patch")
	case format != 0o100000:
		return 0, fmt.Errorf("mode %o is neither a file's nor a link's", uint32(mode))
	case mode&0o100 != 0:
		return safewrite.Executable, nil
	default:
		return safewrite.Regular, nil
	}
}

// tidy splits a patch into lines, and undoes what editors and shells do to one.
func tidy(text string) ([]string, error) {
	text = strings.TrimPrefix(text, "\uFEFF")
	// In a patch of CRLF files, the headers still end in LF.
	if strings.Count(text, "\r\n") == strings.Count(text, "\n") {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	lines := slices.Collect(strings.Lines(text))
	inHeader, inBinary := false, false
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, gitHeader):
			inHeader, inBinary = true, false
			if lacksPrefixes(line[len(gitHeader) : len(line)-1]) {
				return nil, fmt.Errorf("line %d of the patch: the paths lack their a/ and b/; "+
					"make it with git diff --src-prefix=a/ --dst-prefix=b/", i+1)
			}
		case strings.HasPrefix(line, "@@"):
			inHeader = false
		case line == "GIT binary patch\n":
			inHeader, inBinary = false, true
		}
		if inHeader {
			// gitdiff misses the closing quote of a name that ends in a backslash.
			lines[i] = strings.ReplaceAll(line, `\\`, `\134`)
		}
	}
	if inBinary {
		lines = append(lines, "\n") // binary data must end in an empty line
	}
	return lines, nil
}

// lacksPrefixes spots a header from which gitdiff would strip a real folder.
func lacksPrefixes(names string) bool {
	half := len(names) / 2
	return strings.IndexByte(strings.TrimPrefix(names, `"`), '/') != 1 || names[:half] == names[half+1:]
}

// malformed adds the file and the hunk to an error of gitdiff's, which gives only a line.
func malformed(lines []string, err error) error {
	number, reason, _ := strings.Cut(strings.TrimPrefix(err.Error(), "gitdiff: line "), ": ")
	line, _ := strconv.Atoi(number)
	if strings.HasPrefix(reason, "invalid line operation") || strings.Contains(reason, "miscounts") {
		reason = "the hunk does not have the lines that its @@ line counts, each starting with a space, + or -"
	}
	return faultAt(lines, min(line, len(lines))-1, reason)
}

func faultAt(lines []string, index int, reason string) error {
	where, hunks := "", 0
	for _, line := range slices.Backward(lines[:max(0, index+1)]) {
		if strings.HasPrefix(line, "@@") {
			hunks++
		}
		if name := headerName(line); (strings.HasPrefix(line, "+++ ") || strings.HasPrefix(line, "--- ")) && name != noFile {
			where = name + ", "
			break
		}
		if names, found := strings.CutPrefix(line, gitHeader); found {
			where = strings.TrimSpace(names) + ", "
			break
		}
	}
	if hunks > 0 {
		where += fmt.Sprintf("hunk %d, ", hunks)
	}
	return fmt.Errorf("%sline %d of the patch: %s", where, index+1, reason)
}

// headerName is the path in a --- or +++ line.
func headerName(line string) string {
	_, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
	name, _, _ = strings.Cut(name, "\t")
	if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return unquoted
	}
	return name
}
