// Package picture makes an image one that every provider accepts. An image
// that a provider refuses would fail each later request of the conversation.
package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/draw"
	_ "image/gif" // registers the decoder
	"image/jpeg"
	"image/png"
	"io"

	"agentrc/tools"
)

const (
	// maxSide and maxBytes are Anthropic's limits, the tightest: 2000 pixels in a
	// request with many images, and 5 MB once in base64.
	maxSide  = 2000
	maxBytes = 3_750_000

	// These bound the memory that decoding takes.
	maxInput     = 32 << 20
	maxPixels    = 50_000_000
	maxInputSide = 100_000

	jpegQuality = 85
)

// Is reports whether a file that starts with head is a PNG, JPEG, GIF or WebP image.
func Is(head []byte) bool {
	_, _, err := image.DecodeConfig(bytes.NewReader(head))
	return isWebP(head) || !errors.Is(err, image.ErrFormat)
}

// Fit reads an image, scales it down if it must, and describes it in a few words.
func Fit(source io.Reader) (fitted tools.Image, caption string, err error) {
	data, err := io.ReadAll(io.LimitReader(source, maxInput+1))
	switch {
	case err != nil:
		return fitted, "", err
	case len(data) > maxInput:
		return fitted, "", fmt.Errorf("the image is over %d MB; make a smaller copy", maxInput>>20)
	case isWebP(data):
		return fitWebP(data)
	}
	data = withoutDamagedExtras(data)
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err == nil && (max(config.Width, config.Height) > maxInputSide || config.Width*config.Height > maxPixels) {
		return fitted, "", fmt.Errorf("the image has %dx%d pixels, over %d megapixels or %d on a side; make a smaller copy",
			config.Width, config.Height, maxPixels/1_000_000, maxInputSide)
	}
	// Decoded even when it fits, to find out whether it is whole.
	var decoded image.Image
	if err == nil {
		decoded, _, err = image.Decode(bytes.NewReader(data))
	}
	if err != nil {
		return fitted, "", fmt.Errorf("the image is damaged, or not a PNG, JPEG, GIF or WebP: %w", err)
	}
	caption = fmt.Sprintf("%s image, %dx%d", format, config.Width, config.Height)
	// Not every provider takes a GIF, so its first frame goes as a PNG.
	if format != "gif" && fits(config.Width, config.Height, data) {
		return tools.Image{MediaType: "image/" + format, Data: data}, caption, nil
	}
	for side := maxSide; ; side = side * 3 / 4 {
		small := shrink(decoded, side)
		fitted, err = encode(small, format != "jpeg")
		if size := small.Bounds().Size(); err != nil || len(fitted.Data) <= maxBytes {
			return fitted, fmt.Sprintf("%s, shown at %dx%d", caption, size.X, size.Y), err
		}
	}
}

func fits(width, height int, data []byte) bool {
	return max(width, height) <= maxSide && len(data) <= maxBytes
}

func encode(picture image.Image, lossless bool) (tools.Image, error) {
	var out bytes.Buffer
	if lossless {
		if err := png.Encode(&out, picture); err != nil || out.Len() <= maxBytes {
			return tools.Image{MediaType: "image/png", Data: out.Bytes()}, err
		}
		out.Reset()
	}
	err := jpeg.Encode(&out, picture, &jpeg.Options{Quality: jpegQuality})
	return tools.Image{MediaType: "image/jpeg", Data: out.Bytes()}, err
}

// shrink averages the pixels that merge, which keeps small text legible.
func shrink(source image.Image, side int) image.Image {
	bounds := source.Bounds()
	width, height := bounds.Dx(), bounds.Dy()
	longer := max(width, height)
	if longer <= side {
		return source
	}
	small := image.NewRGBA(image.Rect(0, 0, max(1, width*side/longer), max(1, height*side/longer)))
	columns, rows := small.Rect.Dx(), small.Rect.Dy()
	strip := image.NewRGBA(image.Rect(0, 0, width, height/rows+1))
	for y := range rows {
		top, bottom := y*height/rows, (y+1)*height/rows
		draw.Draw(strip, strip.Rect, source, bounds.Min.Add(image.Pt(0, top)), draw.Src)
		for x := range columns {
			left, right := x*width/columns, (x+1)*width/columns
			var sums [4]int
			for row := range bottom - top {
				for i, value := range strip.Pix[strip.PixOffset(left, row):strip.PixOffset(right, row)] {
					sums[i%4] += int(value)
				}
			}
			for channel, sum := range sums {
				small.Pix[small.PixOffset(x, y)+channel] = uint8(sum / ((right - left) * (bottom - top)))
			}
		}
	}
	return small
}

func isWebP(data []byte) bool {
	return len(data) >= 30 && string(data[:4]) == "RIFF" && string(data[8:12]) == "WEBP"
}

// fitWebP goes by the header alone: Go has no decoder for the rest.
func fitWebP(data []byte) (tools.Image, string, error) {
	at := func(offset int) int { return int(binary.LittleEndian.Uint32(data[offset:])) }
	var width, height int
	switch string(data[12:16]) {
	case "VP8 ":
		width, height = at(26)&0x3fff, at(26)>>16&0x3fff
	case "VP8L":
		width, height = at(21)&0x3fff+1, at(21)>>14&0x3fff+1
	case "VP8X":
		width, height = at(24)&0xffffff+1, at(26)>>8+1
	}
	switch {
	case width == 0 || height == 0 || at(4)+8 > len(data):
		return tools.Image{}, "", errors.New("the WebP image is damaged")
	case !fits(width, height, data):
		return tools.Image{}, "", fmt.Errorf("a WebP image of %dx%d and %d bytes is too large; "+
			"convert it to PNG or JPEG", width, height, len(data))
	}
	return tools.Image{MediaType: "image/webp", Data: data}, fmt.Sprintf("webp image, %dx%d", width, height), nil
}
