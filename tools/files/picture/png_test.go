package picture

import (
	"bytes"
	"image"
	"image/png"
	"slices"
	"testing"
)

func TestADamagedColourProfileCostsOnlyItself(t *testing.T) {
	var whole bytes.Buffer
	if err := png.Encode(&whole, image.NewGray(image.Rect(0, 0, 2, 1))); err != nil {
		t.Fatal(err)
	}
	const afterHeader = 33
	damaged := slices.Concat(whole.Bytes()[:afterHeader], []byte("\x00\x00\x00\x01iCCPx1234"), whole.Bytes()[afterHeader:])
	if fitted, _, err := Fit(bytes.NewReader(damaged)); err != nil || !bytes.Equal(fitted.Data, whole.Bytes()) {
		t.Errorf("got %q, %v", fitted.Data, err)
	}
}
