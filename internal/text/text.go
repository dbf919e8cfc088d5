// Package text decodes, clips and lists text, and encodes and bounds JSON.
package text

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode gives the text of a file however an editor saved it: without its BOM,
// as UTF-8, and with LF for CRLF. What cannot be decoded becomes U+FFFD, so the
// result is for reading, not for writing back.
func Decode(raw []byte) string {
	return strings.ReplaceAll(strings.ToValidUTF8(string(UTF8(raw)), "\uFFFD"), "\r\n", "\n")
}

// UTF8 drops a BOM, and converts UTF-16. Other bytes stay, as a Lua string needs them to.
func UTF8(raw []byte) []byte {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), raw) // these decoders replace rather than fail
	return decoded
}
