package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"strings"
	"testing"

	"agentrc/internal/testkit"
)

func TestFitMeetsTheLimits(t *testing.T) {
	wide := image.NewGray(image.Rect(0, 0, 4000, 40))
	for i := 0; i < len(wide.Pix); i += 2 {
		wide.Pix[i] = 200
	}
	noise := image.NewNRGBA64(image.Rect(0, 0, 700, 700))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	var widePNG, wideJPEG, smallGIF, heavyPNG bytes.Buffer
	testkit.Must(t, png.Encode(&widePNG, wide))
	testkit.Must(t, jpeg.Encode(&wideJPEG, wide, nil))
	testkit.Must(t, gif.Encode(&smallGIF, image.NewGray(image.Rect(0, 0, 5, 4)), nil))
	testkit.Must(t, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&heavyPNG, noise))

	for _, c := range []struct {
		source          *bytes.Buffer
		format, caption string
	}{
		{&widePNG, "png", "png image, 4000x40, shown at 2000x20"},
		{&wideJPEG, "jpeg", "jpeg image, 4000x40, shown at 2000x20"},
		{&smallGIF, "png", "gif image, 5x4, shown at 5x4"},
		{&heavyPNG, "jpeg", "png image, 700x700, shown at 700x700"},
	} {
		if !Is(c.source.Bytes()[:40]) {
			t.Errorf("%s: not recognised", c.caption)
		}
		fitted, caption, err := Fit(c.source)
		testkit.Must(t, err)
		decoded, format, err := image.Decode(bytes.NewReader(fitted.Data))
		testkit.Must(t, err)
		if size := decoded.Bounds().Size(); caption != c.caption || format != c.format || fitted.MediaType != "image/"+format || !fits(size.X, size.Y, fitted.Data) {
			t.Errorf("%s: got %q, %s, %d bytes", c.caption, caption, fitted.MediaType, len(fitted.Data))
		}
		if gray := color.GrayModel.Convert(decoded.At(1, 1)); c.source == &widePNG && gray != (color.Gray{Y: 100}) {
			t.Errorf("stripes of 0 and 200 became %v", gray)
		}
	}
}

func webp(chunk, header string) string {
	return "RIFF\x16\x00\x00\x00WEBP" + chunk + "\x0a\x00\x00\x00" + header
}

func TestHeaders(t *testing.T) {
	bomb := []byte("IHDR\x00\x01\x00\x00\x00\x01\x00\x00\x08\x00\x00\x00\x00")
	bomb = binary.BigEndian.AppendUint32(bomb, crc32.ChecksumIEEE(bomb))
	for data, want := range map[string]string{
		webp("VP8 ", "\x00\x00\x00\x9d\x01\x2a\x20\x00\x10\x00"):                                     "webp image, 32x16",
		webp("VP8L", "\x2f\x1f\xc0\x03\x00\x00\x00\x00\x00\x00"):                                     "webp image, 32x16",
		webp("VP8X", "\x00\x00\x00\x00\x1f\x00\x00\x0f\x00\x00"):                                     "webp image, 32x16",
		webp("VP8X", "\x00\x00\x00\x00\xff\x0f\x00\x0f\x00\x00"):                                     "4096x16 and 30 bytes is too large",
		strings.Replace(webp("VP8X", "\x00\x00\x00\x00\x1f\x00\x00\x0f\x00\x00"), "\x16", "\x7f", 1): "damaged",
		"\x89PNG\r\n\x1a\n\x00\x00\x00\x0d" + string(bomb):                                           "65536x65536 pixels",
		"<svg/>": "not a PNG",
	} {
		_, got, err := Fit(strings.NewReader(data))
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", data, got, want)
		}
	}
}
