package files_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"

	"agentrc/tools/tooltest"
)

func TestRead(t *testing.T) {
	b := bench(t)
	for _, c := range []struct {
		content       string
		offset, limit int
		want          string
	}{
		{"a\nb\n", 0, 0, "1\ta\n2\tb\n"},
		{"a\r\n\r\nb", 0, 0, "1\ta\n2\t\n3\tb\n"},
		{"", 0, 0, "[empty file]"},
		{"a\nb\nc\nd", 2, 2, "2\tb\n3\tc\n[Lines 2-3 of 4. Go on with offset 4.]"},
		{"a\nb\n", 2, 1, "2\tb\n"},
		{"a\nb\n", 3, 0, "offset 3 is past the end; the last line is 2"},
		{"a\nb", 9, 0, "offset 9 is past the end; the last line is 2"},
		{"\xef\xbb\xbfa", 0, 0, "1\ta\n"},
		{utf16Of("é\r\n😀", false), 0, 0, "1\té\n2\t😀\n"},
		{utf16Of("é\nb", true), 2, 0, "2\tb\n"},
		{"GIF89a is a format", 0, 0, "1\tGIF89a is a format\n"},
	} {
		b.Put("f", c.content)
		if got := b.Call("read_file", args{"path": "f", "offset": c.offset, "limit": c.limit}); got.Text != c.want {
			t.Errorf("%q: got %q, want %q", c.content, got.Text, c.want)
		}
	}
}

func TestPagesCoverTheFileWithinTheLimit(t *testing.T) {
	b := bench(t)
	var content, wanted, got strings.Builder
	for i := 1; i <= 3000; i++ {
		line := strings.Repeat("é", i*i%97) + strings.Repeat("x", i%1000/999*20000)
		fmt.Fprintln(&content, line)
		fmt.Fprintf(&wanted, "%d\t%s\n", i, line)
	}
	b.Put("f", content.String())
	for offset, more := 1, true; more; {
		text := b.Call("read_file", args{"path": "f", "offset": offset}).Text
		if len(text) > b.OutputLimit {
			t.Fatalf("a page of %d bytes", len(text))
		}
		var page, note string
		page, note, more = strings.Cut(text, "[Lines ")
		got.WriteString(page)
		if _, err := fmt.Sscanf(note, "%d-%d of 3000. Go on with offset %d.]", new(int), new(int), &offset); more && err != nil {
			t.Fatalf("%q: %v", note, err)
		}
	}
	if got.String() != wanted.String() {
		t.Error("the pages do not add up to the file")
	}
}

func TestReadHugeFilesInFlatMemory(t *testing.T) {
	b := bench(t)
	b.Put("log", strings.Repeat(strings.Repeat("x", 99)+"\n", 1_000_000))
	b.Put("line", "before\n"+strings.Repeat("é", 25_000_000)+"\nafter\n")
	tooltest.WantFlatMemory(t, func() {
		want(t, b.Call("read_file", args{"path": "log"}), false, "1\tx", "of 1000000. Go on")
		want(t, b.Call("read_file", args{"path": "log", "offset": 1_000_000}), false, "1000000\tx")
		want(t, b.Call("read_file", args{"path": "line"}), false, "1\tbefore\n2\té", "é[… cut: the line has 50000000 bytes", "3\tafter")
		alone := b.Call("read_file", args{"path": "line", "offset": 2, "limit": 1}).Text
		if len(alone) > b.OutputLimit || len(alone) < b.OutputLimit/2 || !utf8.ValidString(alone) {
			t.Errorf("a long line alone took %d bytes", len(alone))
		}
	})
}

func TestReadWhatIsNotText(t *testing.T) {
	b := bench(t)
	b.Put("src/main.go", "")
	b.Put("secret.pem", "")
	b.ExecCtx.Hidden = func(path string) bool { return strings.HasSuffix(path, ".pem") }
	must(t, syscall.Mkfifo(b.Abs("pipe"), 0o644))
	for path, reason := range map[string]string{
		"pipe": "named pipe", os.DevNull: "device", "src": "list_files", "": "empty", "a\x00": "NUL",
		"src/mian.go": "did you mean src/main.go?", "scr/main.go": "did you mean src/main.go?",
		"secret.pen": "does not exist; list_files", "no/where": "does not exist; list_files",
	} {
		want(t, b.Call("read_file", args{"path": path}), true, reason)
	}
	want(t, b.Call("read_file", args{"path": "src/main.go", "offset": -1}), true, "negative")
	b.Put("program", "\x7fELF\x00\x01")
	want(t, b.Call("read_file", args{"path": "program"}), false, "binary file of 6 bytes", "ELF")
}

func TestReadImage(t *testing.T) {
	b := bench(t)
	var encoded bytes.Buffer
	must(t, png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 3, 2))))
	b.Put("shot", encoded.String())
	got := b.Call("read_file", args{"path": "shot"})
	want(t, got, false, "png image, 3x2")
	if len(got.Images) != 1 || got.Images[0].MediaType != "image/png" || !bytes.Equal(got.Images[0].Data, encoded.Bytes()) {
		t.Errorf("images: %+v", got.Images)
	}
	b.Put("cut.png", encoded.String()[:40])
	want(t, b.Call("read_file", args{"path": "cut.png"}), true, "damaged")
}
