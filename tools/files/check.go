package files

import (
	"bytes"
	"encoding/json"
	"errors"
	"iter"
	"unicode/utf8"

	"agentrc/internal/fingerprint"
	"agentrc/internal/notebook"
	"agentrc/tools"
)

// validPerStray is how many bytes of UTF-8, other than ASCII, outweigh one that is not.
const validPerStray = 20

const convertHint = "convert it first, as with iconv -f ITS_ENCODING -t UTF-8, or change it with a command"

// CheckSeen refuses to replace a file's content unless the model has seen all of it.
func CheckSeen(env *tools.Env, path string, now fingerprint.Stamp, content []byte) error {
	if env.Seen.Exempt {
		return nil
	}
	err := env.Seen.CheckWhole(path, now, content)
	if err != nil && Sniff(content).Binary {
		return errors.New("it is a binary file, whose content you have not seen; if that is to go, delete the file first")
	}
	return err
}

// CheckText refuses new content that would damage a text file: with a second
// encoding, with a second byte order mark, or as a notebook that no longer opens.
func CheckText(path string, before, after []byte) error {
	format := Sniff(before)
	if format.Binary {
		return nil
	}
	if err := checkEncoding(path, format, before, after); err != nil {
		return err
	}
	was, now := format.text(before), Sniff(after).text(after)
	if Sniff(after).BOM != "" && bytes.Count(now, []byte(bomUTF8)) > bytes.Count(was, []byte(bomUTF8)) {
		return errors.New("it would hold a second byte order mark (U+FEFF); leave that out, or write it as an escape")
	}
	if notebook.Named(path) && !json.Valid(now) && (json.Valid(was) || notebook.IsShown(string(now))) {
		return errors.New("it would not be valid JSON, which a notebook must be; " +
			"edit_file changes cells as they are shown")
	}
	return nil
}

func checkEncoding(path string, format Format, before, after []byte) error {
	switch {
	case format.isUTF16():
		return nil
	case !utf8.Valid(before):
		return checkLegacy(before, after)
	case format.BOM != "":
		return nil
	case countNonASCII(before) == 0 && shiftedRun().Match(before):
		return checkISO2022(before, after)
	default:
		return checkSeemingUTF8(path, before, after)
	}
}

// checkLegacy guards a file in an unknown encoding: what is not ASCII may stay or go, but not come or change.
func checkLegacy(before, after []byte) error {
	if bytes.Count(after, []byte("\uFFFD")) > bytes.Count(before, []byte("\uFFFD")) {
		return errors.New("it has bytes that are not UTF-8, which read_file shows as \uFFFD; " +
			"use edit_file on the text around them")
	}
	had := map[string]int{}
	for run := range foreignRuns(before) {
		had[string(run)]++
	}
	takesUTF8 := hasOnlyStrayBytes(before)
	for run := range foreignRuns(after) {
		had[string(run)]--
		if had[string(run)] < 0 && (!takesUTF8 || !utf8.Valid(run)) {
			return errors.New("its encoding is not UTF-8, so only ASCII can be added, and not where it may be " +
				"the second byte of a character; " + convertHint)
		}
	}
	return nil
}

// hasOnlyStrayBytes tells damaged UTF-8 from other encodings, of whose bytes under half pass for UTF-8 by chance.
func hasOnlyStrayBytes(text []byte) bool {
	valid, stray := 0, 0
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if size > 1 {
			valid += size
		} else if r == utf8.RuneError {
			stray++
		}
		text = text[size:]
	}
	return valid >= validPerStray*stray
}

// foreignRuns yields each run of bytes that are not ASCII, with the byte after
// it if that may end its last character, as \ ends 表 in Shift-JIS.
func foreignRuns(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for start := 0; start < len(text); start++ {
			if text[start] < utf8.RuneSelf {
				continue
			}
			end := start
			for end < len(text) && (text[end] >= utf8.RuneSelf || isWithinFourBytes(text, end)) {
				end++
			}
			if end < len(text) && text[end] >= '@' && endsOnLeadByte(text[start:end]) {
				end++
			}
			if !yield(text[start:end]) {
				return
			}
			start = end - 1
		}
	}
}

// isWithinFourBytes spots the digits that are the second and the fourth byte of a character in GB 18030.
func isWithinFourBytes(text []byte, at int) bool {
	isPair := func(i int) bool {
		return i > 0 && i < len(text) && text[i-1] >= utf8.RuneSelf && '0' <= text[i] && text[i] <= '9'
	}
	return isPair(at) && (isPair(at-2) || isPair(at+2))
}

// endsOnLeadByte counts pairs both as GBK, Big5 and Korean do, and as Shift-JIS does, whose kana are single bytes.
func endsOnLeadByte(run []byte) bool {
	at := 0
	for at < len(run) {
		if run[at] < 0xA1 || run[at] > 0xDF {
			at++
		}
		at++
	}
	return len(run)%2 == 1 || at > len(run)
}

func parseNotebook(path, text string) (*notebook.Notebook, bool) {
	if !notebook.Named(path) {
		return nil, false
	}
	return notebook.Parse(text)
}
