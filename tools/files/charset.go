package files

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"agentrc/internal/text"
)

// declarationSize is how far into a file its encoding may be declared, as in HTML.
const declarationSize = 1024

var (
	// shiftedRun is the two-byte text of ISO 2022, with the escapes around it.
	shiftedRun = text.LazyRegexp(`\x1b\$(?:[@AB]|\([@-Q])[!-~]*(?:\x1b\([BJ])?|\x1b\$\)[A-G]`)

	leadingDeclaration = text.LazyRegexp(
		`^(?:<\?xml[^>]*\sencoding\s*=\s*["']|@charset\s+["']|(?:.*\n)?.*-\*-.*\bcoding:\s*)([\w-]+)`)
	scriptDeclaration = text.LazyRegexp(`^(?:.*\n)?[ \t]*#.*?coding[:=][ \t]*([\w-]+)`)
	pageDeclaration   = text.LazyRegexp(`(?i)<meta\s[^>]*charset\s*=\s*["']?([\w-]+)`)
	legacyName        = text.LazyRegexp(`(?i)^(?:(?:us-)?ascii$|(?:x-)?(?:latin|iso[-_]?\d|cp-?\d|windows-|ms\d|ibm|` +
		`gb[k\d_-]|big5|shift|sjis|euc|koi8|ks_c|tis-?6|mac))`)

	scriptExtensions = []string{"", ".py", ".pyi", ".pyw", ".pyx", ".rb", ".rake"}
	pageExtensions   = []string{".html", ".htm", ".xhtml", ".shtml", ".php", ".asp", ".aspx", ".jsp"}
)

// checkISO2022 guards a 7-bit file, whose two-byte characters look like ASCII. They may stay or go, but not change.
func checkISO2022(before, after []byte) error {
	had := map[string]bool{}
	for _, run := range shiftedRun().FindAll(before, -1) {
		had[string(run)] = true
	}
	isNew := func(run []byte) bool { return !had[string(run)] }
	if countNonASCII(after) > 0 || slices.ContainsFunc(shiftedRun().FindAll(after, -1), isNew) {
		return errors.New("its encoding is ISO-2022, not UTF-8, so only ASCII can be added, " +
			"and not between its escape sequences; " + convertHint)
	}
	return nil
}

// checkSeemingUTF8 guards a file that has too little besides ASCII to show that it is UTF-8.
func checkSeemingUTF8(path string, before, after []byte) error {
	if countNonASCII(before) >= validPerStray || Sniff(after).BOM != "" {
		return nil
	}
	isNew := func(r rune) bool { return r >= utf8.RuneSelf && !bytes.ContainsRune(before, r) }
	declared := declaredEncoding(path, after)
	if legacyName().MatchString(declared) && bytes.ContainsFunc(after, isNew) {
		return fmt.Errorf("it declares the encoding %s, and the new text would be UTF-8; "+
			"write what is not ASCII as escapes, or change the declaration to UTF-8 as well", declared)
	}
	isEastAsian := func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hangul, unicode.Hiragana, unicode.Katakana)
	}
	if mayBeEUC(before) && bytes.ContainsFunc(after, isEastAsian) {
		return errors.New("its few bytes that are not ASCII may be GBK or EUC as well as UTF-8, " +
			"so the new text could be a second encoding; " + convertHint)
	}
	return nil
}

func declaredEncoding(path string, text []byte) string {
	head, extension := text[:min(len(text), declarationSize)], strings.ToLower(filepath.Ext(path))
	found := leadingDeclaration().FindSubmatch(head)
	switch {
	case found != nil:
	case slices.Contains(scriptExtensions, extension):
		found = scriptDeclaration().FindSubmatch(head)
	case slices.Contains(pageExtensions, extension):
		found = pageDeclaration().FindSubmatch(head)
	}
	if found == nil {
		return ""
	}
	return string(found[1])
}

// mayBeEUC spots valid UTF-8 such as "ģʽ", which is 模式 in GBK: only pairs of high bytes, in no Latin word.
func mayBeEUC(text []byte) bool {
	isLetter := func(i int) bool { return i >= 0 && i < len(text) && 'a' <= text[i]|0x20 && text[i]|0x20 <= 'z' }
	hasWord := false
	for i, b := range text {
		if b < utf8.RuneSelf {
			continue
		}
		if b < 0xA1 || b > 0xDF || isLetter(i-1) || isLetter(i+1) {
			return false
		}
		// A second character in a row, and beyond Latin-1's signs.
		hasWord = hasWord || b > 0xC3 && i > 0 && text[i-1] >= utf8.RuneSelf
	}
	return hasWord
}

func countNonASCII(text []byte) (count int) {
	for _, b := range text {
		if b >= utf8.RuneSelf {
			count++
		}
	}
	return count
}
