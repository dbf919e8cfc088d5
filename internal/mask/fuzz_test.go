package mask_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"agentrc/internal/mask"
)

// A secret is gone wherever it stands and however a stream is cut, and masking twice changes nothing.
func FuzzMask(f *testing.F) {
	const secret = "sk-0123456789"
	f.Add("https://u:", "@h [masked:KEY] [masked:\r\n_auth=abcdefghijk1\n", uint8(3))
	f.Add("://abcdefghijklmnopqrs1@ sk-0123", "_authToken = \"abcdefghijk1", uint8(0))
	f.Add("-----BEGIN PRIVATE KEY-----\nMIIdummy012345\r\n", "\ndiff --git a/.env b/.env\n+KEY=a\n.env:KEY=b", uint8(1))
	var m mask.Masker
	m.Add("KEY", secret)
	f.Fuzz(func(t *testing.T, before, after string, n uint8) {
		text := before + secret + after
		masked := m.Mask(text)
		if again := m.Mask(masked); strings.Contains(masked, secret) || again != masked {
			t.Fatalf("%q became %q, and then %q", text, masked, again)
		}
		var streamed bytes.Buffer
		w := m.Writer(&streamed)
		for piece := range slices.Chunk([]byte(text), 1+int(n)) {
			_, _ = w.Write(piece)
		}
		if err := w.Flush(); err != nil || streamed.String() != masked {
			t.Fatalf("%q became %q whole and %q in pieces", text, masked, &streamed)
		}
	})
}
