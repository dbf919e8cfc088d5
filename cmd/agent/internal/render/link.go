package render

import (
	"regexp"
	"strings"
	"sync"
)

// maxLinkBytes is the longest address that the common terminals take.
const maxLinkBytes = 2000

// webAddress finds an address in prose, without the punctuation after it.
var webAddress = sync.OnceValue(func() *regexp.Regexp {
	const part = `[!#-'*-;=?-Z^_a-z~]`
	return regexp.MustCompile(`https?://(?:` + part + `|\(` + part + `*\))*(?:[\w/=#]|\(` + part + `*\))`)
})

// Link makes safe text open an address, by OSC 8. An address that could end the sequence gives only the text.
func (s Style) Link(address, text string) string {
	if !s.Links || !s.Color || address == "" || text == "" || len(address) > maxLinkBytes {
		return text
	}
	if strings.ContainsFunc(address, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return text
	}
	return "\x1b]8;;" + address + "\x1b\\" + text + "\x1b]8;;\x1b\\"
}

// isWeb leaves out the addresses by which a click could start a program.
func isWeb(address string) bool {
	return strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")
}

// withLinks makes a link of each address in a text.
func withLinks(text string, l look) []span {
	var spans []span
	done := 0
	if strings.Contains(text, "://") {
		for _, at := range webAddress().FindAllStringIndex(text, -1) {
			address := text[at[0]:at[1]]
			// A longer one may have been cut at the end of a chunk.
			if len(address) < maxChunk-minChunk-len("...") {
				spans = append(spans, span{text: text[done:at[0]], look: l}, span{text: address, look: l, link: address})
				done = at[1]
			}
		}
	}
	return append(spans, span{text: text[done:], look: l})
}
