package tools_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"agentrc/internal/testkit"
	"agentrc/tools"
	"agentrc/tools/tooltest"
)

func spills(b *tooltest.Bench) []string {
	found, _ := filepath.Glob(filepath.Join(b.OutputDir, "*"))
	return found
}

func TestOutputWithinTheLimitTouchesNoDisk(t *testing.T) {
	b := tooltest.New(t)
	text := strings.Repeat("x", b.OutputLimit)
	for _, b.OutputLimit = range []int{len(text), math.MaxInt} {
		out := b.NewOutput()
		fmt.Fprint(out, text)
		if out.Finish("") != text || b.Cap(text) != text {
			t.Error("the text changed")
		}
	}
	if _, err := os.Stat(b.OutputDir); err == nil {
		t.Error("the output folder was made")
	}
}

func TestCapKeepsWholeLinesAndSavesAllPrivately(t *testing.T) {
	b := tooltest.New(t)
	var text strings.Builder
	for i := 1; i <= 20000; i++ {
		fmt.Fprintf(&text, "line %d\n", i)
	}
	capped := b.Cap(text.String())
	parts := regexp.MustCompile(`(?s)^(line 1\n.*line (\d+)\n)\[(\d+) bytes left out.* in (\S+) for read_file; go on at offset (\d+)\]\n(line .*line 20000\n)$`).FindStringSubmatch(capped)
	if parts == nil {
		t.Fatalf("got %q", capped)
	}
	number := func(i int) int { n, _ := strconv.Atoi(parts[i]); return n }
	if len(parts[1])+number(3)+len(parts[6]) != text.Len() || number(5) != number(2)+1 {
		t.Errorf("the note's numbers do not add up: %q", parts[2:6])
	}
	if b.Get(parts[4]) != text.String() {
		t.Error("the saved output differs")
	}
	for path, want := range map[string]os.FileMode{parts[4]: 0o600, b.OutputDir: 0o700} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v; want mode %v", path, info.Mode(), err, want)
		}
	}
}

func TestFinishedOutputIsValidAndWithinTheLimit(t *testing.T) {
	b := tooltest.New(t)
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 0))
		pieces := []string{"a", "日本", "😀", "\n", "\xff", "\x00"}[:1+r.IntN(6)]
		b.OutputLimit = 500 + r.IntN(500)
		out, all := b.NewOutput(), ""
		for range r.IntN(12) {
			var chunk string
			for range r.IntN(1 << r.IntN(10)) {
				chunk += pieces[r.IntN(len(pieces))]
			}
			fmt.Fprint(out, chunk)
			all += chunk
		}
		got := out.Finish("[exit status 1]")
		if len(got) > b.OutputLimit || b.Cap(got) != got || !utf8.ValidString(got) || strings.Contains(got, "\x00") || !strings.HasSuffix(got, "[exit status 1]") {
			t.Fatalf("seed %d: %d bytes for a limit of %d: %q", seed, len(got), b.OutputLimit, got)
		}
		if len(pieces) <= 4 && strings.Contains(got, "\uFFFD") {
			t.Fatalf("seed %d: a character was split: %q", seed, got)
		}
		for _, file := range spills(b) {
			if b.Get(file) != all {
				t.Fatalf("seed %d: the saved output differs", seed)
			}
			testkit.Must(t, os.Remove(file))
		}
	}
}

func TestFloodTakesFlatMemoryAndACappedFile(t *testing.T) {
	b := tooltest.New(t)
	chunk := bytes.Repeat([]byte("y\n"), 16<<10)
	tooltest.WantFlatMemory(t, func() {
		out := b.NewOutput()
		for range 2000 {
			_, _ = out.Write(chunk)
		}
		fmt.Fprint(out, "the end")
		tooltest.Want(t, tools.Text(out.Finish("")), false, "The first 50 MB", "y\nthe end")
	})
	if info, err := os.Stat(spills(b)[0]); err != nil || info.Size() != 50_000_000 {
		t.Errorf("saved %d bytes, %v", info.Size(), err)
	}
}

func TestFailedSpillIsSaid(t *testing.T) {
	b := tooltest.New(t)
	b.OutputDir = filepath.Join(b.Put("file", ""), "below")
	tooltest.Want(t, tools.Text(b.Cap("start"+strings.Repeat("x", 50000)+"end")), false, "startx", "could not be saved", "xend")
}

func TestMaskReachesAllTheTextOfAResult(t *testing.T) {
	result := tools.Result{Text: "key", Diff: "key", Show: "key", Pins: map[string]string{"a": "key"}, Todos: []tools.Todo{{Content: "key"}}}
	result.Mask(func(string) string { return "masked" })
	if encoded := fmt.Sprint(result); strings.Contains(encoded, "key") {
		t.Errorf("got %s", encoded)
	}
}
