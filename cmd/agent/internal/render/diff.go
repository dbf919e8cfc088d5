package render

import (
	"cmp"
	"strconv"
	"strings"
)

// The signs of a diff's lines, beside its own ' ', '+' and '-'.
const (
	fileSign = 'f'
	gapSign  = '@' // lines are skipped here
	noteSign = 'n' // anything else, such as "\ No newline at end of file"
)

const noFile = "/dev/null"

type diffLine struct {
	sign   byte
	number int // in the new file, but for a removed line
	text   string
	path   string // of the file that a fileSign opens
}

func (l diffLine) changed() bool { return l.sign == '+' || l.sign == '-' }

// parseDiff counts off each hunk's lines, because a removed "-- x" looks just like a file's header.
func parseDiff(unified string) []diffLine {
	var (
		lines         []diffLine
		before, after hunkRange
	)
	for text := range strings.Lines(withoutGitHeaders(unified)) {
		text = strings.TrimSuffix(text, "\n")
		inHunk := before.left > 0 || after.left > 0
		var last diffLine
		if len(lines) > 0 {
			last = lines[len(lines)-1]
		}
		switch {
		case inHunk && strings.HasPrefix(text, "-"):
			lines = append(lines, diffLine{sign: '-', number: before.take(), text: text[1:]})
		case inHunk && strings.HasPrefix(text, "+"):
			lines = append(lines, diffLine{sign: '+', number: after.take(), text: text[1:]})
		case inHunk && (text == "" || text[0] == ' '):
			before.take()
			lines = append(lines, diffLine{sign: ' ', number: after.take(), text: strings.TrimPrefix(text, " ")})
		case strings.HasPrefix(text, "+++ ") && last.sign == noteSign && strings.HasPrefix(last.text, "--- "):
			from, to := last.text[4:], text[4:]
			path := cmp.Or(strings.TrimPrefix(to, noFile), from)
			lines[len(lines)-1] = diffLine{sign: fileSign, text: fileTitle(from, to), path: path}
		default:
			from, to, section, ok := parseHunkHeader(text)
			if !ok {
				lines = append(lines, diffLine{sign: noteSign, text: text})
				continue
			}
			before, after = from, to
			if section != "" || last.changed() || last.sign == ' ' || strings.HasPrefix(last.text, `\`) {
				lines = append(lines, diffLine{sign: gapSign, text: section})
			}
		}
	}
	return lines
}

type hunkRange struct{ next, left int }

func (r *hunkRange) take() int {
	r.next, r.left = r.next+1, r.left-1
	return r.next - 1
}

// parseHunkHeader reads "@@ -4,7 +4,8 @@ section".
func parseHunkHeader(text string) (before, after hunkRange, section string, ok bool) {
	ranges, isHeader := strings.CutPrefix(text, "@@ -")
	ranges, section, closed := strings.Cut(ranges, " @@")
	from, to, _ := strings.Cut(ranges, " +")
	before, fromOK := parseRange(from)
	after, toOK := parseRange(to)
	return before, after, strings.TrimSpace(section), isHeader && closed && fromOK && toOK
}

func parseRange(text string) (r hunkRange, ok bool) {
	first, count, counted := strings.Cut(text, ",")
	if !counted {
		count = "1"
	}
	next, firstErr := strconv.ParseUint(first, 10, 30)
	left, countErr := strconv.ParseUint(count, 10, 30)
	return hunkRange{int(next), int(left)}, firstErr == nil && countErr == nil
}

func fileTitle(before, after string) string {
	if strings.HasPrefix(before, "a/") && strings.HasPrefix(after, "b/") && before[2:] == after[2:] {
		return after[2:]
	}
	switch {
	case before == after:
		return after
	case before == noFile:
		return after + " (new)"
	case after == noFile:
		return before + " (deleted)"
	}
	return before + " → " + after
}

// withoutGitHeaders rewrites the lines with which git opens each file as a plain pair of names, and
// says in words what the modes mean. No line of a hunk starts as they do.
func withoutGitHeaders(patch string) string {
	files := strings.Split("\n"+patch, "\ndiff --git ")
	for i, file := range files[1:] {
		header, hunks, changed := strings.Cut(file, "\n@@ ")
		names, _, _ := strings.Cut(header, "\n")
		name := names[min(len(names)/2+1, len(names)):] // no patch of ours has a rename
		if unquoted, err := strconv.Unquote(name); err == nil {
			name = unquoted
		}
		name = flatten(strings.TrimPrefix(name, "b/"))
		from, to, note := name, name, ""
		switch {
		case strings.Contains(header, "\nnew file mode "):
			from = noFile
		case strings.Contains(header, "\ndeleted file mode "):
			to = noFile
		case strings.Contains(header, "\nold mode 100755"):
			note = "\nno longer executable"
		}
		if strings.Contains(header, "\nnew mode 100755") || strings.Contains(header, "\nnew file mode 100755") {
			note = "\nexecutable"
		} else if strings.Contains(header, " mode 120000") {
			note = "\na symbolic link"
		}
		files[i+1] = "--- " + from + "\n+++ " + to + note
		if changed {
			files[i+1] += "\n@@ " + hunks
		}
	}
	return strings.TrimPrefix(strings.Join(files, "\n"), "\n")
}

// DiffCount returns how many lines a unified diff adds and removes.
func DiffCount(unified string) (added, removed int) {
	for _, l := range parseDiff(unified) {
		switch l.sign {
		case '+':
			added++
		case '-':
			removed++
		}
	}
	return added, removed
}
