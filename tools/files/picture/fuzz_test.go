package picture

import (
	"bytes"
	"image"
	"image/gif"
	"net/http"
	"testing"
)

// What is accepted is of the type that it claims, and needs no more fitting.
func FuzzFit(f *testing.F) {
	thin := image.NewGray(image.Rect(0, 0, maxSide+1, 1))
	for _, lossless := range []bool{true, false} {
		seed, _ := encode(thin, lossless)
		f.Add(seed.Data)
	}
	var animated bytes.Buffer
	_ = gif.Encode(&animated, image.NewGray(image.Rect(0, 0, 2, 2)), &gif.Options{NumColors: 2})
	f.Add(animated.Bytes())
	f.Add([]byte("RIFF\x16\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x01\x00\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		fitted, _, err := Fit(bytes.NewReader(data))
		if err != nil {
			return
		}
		again, _, err := Fit(bytes.NewReader(fitted.Data))
		if found := http.DetectContentType(fitted.Data); err != nil || found != fitted.MediaType || !bytes.Equal(again.Data, fitted.Data) {
			t.Fatalf("%s is %s, or changes when it is fitted again: %v", fitted.MediaType, found, err)
		}
	})
}
