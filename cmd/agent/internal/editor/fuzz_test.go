package editor

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func decodeIn(pieceSize int, input string) []key {
	var d decoder
	for piece := range slices.Chunk([]byte(input), pieceSize) {
		d.feed(piece, time.Time{})
		d.due()
	}
	d.flush()
	return d.keys
}

func FuzzKeys(f *testing.F) {
	f.Add("a語\t\x1b[1;5C\x1b\x1b[D\x1b]11;?\a\x1bOM\r\n\xff"+pasteStart+"b\r"+pasteEnd, uint8(2))
	f.Fuzz(func(t *testing.T, input string, n uint8) {
		size := 1 + int(n)
		keys := decodeIn(len(input)+1, input)
		if split := decodeIn(size, input); !slices.Equal(keys, split) {
			t.Fatalf("%q gives %q whole and %q in pieces", input, keys, split)
		}
		for _, k := range keys {
			if k.code == keyText && strings.ContainsAny(k.text, "\r\n\x1b\x03") {
				t.Fatalf("%q holds a key that is taken for text: %q", input, k.text)
			}
		}
		if pasted := decodeIn(size, pasteStart+input+pasteEnd); !strings.Contains(input, pasteEnd) && !slices.Equal(pasted, []key{{code: keyPaste, text: input}}) {
			t.Fatalf("a paste of %q gives %q", input, pasted)
		}
	})
}
