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
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), raw) // these decoders replace rather than fail
	return strings.ReplaceAll(strings.ToValidUTF8(string(decoded), "\uFFFD"), "\r\n", "\n")
}
