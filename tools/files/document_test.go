package files

import (
	"math/rand/v2"
	"strings"
	"testing"

	"agentrc/internal/safewrite"
)

func document(t *testing.T, raw string) Document {
	t.Helper()
	d, err := NewDocument("/f", safewrite.Entry{Kind: safewrite.Executable, Content: []byte(raw)})
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestDocumentEdited(t *testing.T) {
	for _, c := range []struct {
		name, raw     string
		edits         []Edit
		want, wantErr string
	}{
		{"any order", "a b\n", []Edit{{2, 3, "Y"}, {0, 1, "X"}}, "X Y\n", ""},
		{"inserts keep their order", "ab", []Edit{{1, 2, "3"}, {1, 1, "1"}, {1, 1, "2"}}, "a123", ""},
		{"BOM", bomUTF8 + "a\n", []Edit{{0, 1, "é"}}, bomUTF8 + "é\n", ""},
		{"UTF-16", bomUTF16LE + "a\x00\n\x00", []Edit{{0, 1, "é"}}, bomUTF16LE + "\xe9\x00\n\x00", ""},
		{"new lines end as their neighbours", "a\r\nb\nc\r\n", []Edit{{0, 1, "1\n2"}, {3, 4, "3\r\n4"}, {5, 6, "5"}}, "1\r\n2\r\n3\n4\n5\r\n", ""},
		{"whole text", "a\r\nb\nc\r\n", []Edit{{0, 8, "a\nb\nC\n"}}, "a\r\nb\nC\r\n", ""},
		{"ends inside a CRLF", "//a\r\nb\r\n", []Edit{{0, 4, "//c\r"}, {5, 6, "d"}}, "//c\r\nd\r\n", ""},
		{"Latin-1 is kept", "\xe9 a\n", []Edit{{2, 3, "b"}}, "\xe9 b\n", ""},
		{"Latin-1 takes no UTF-8", "\xe9 a\n", []Edit{{2, 3, "é"}}, "", "not UTF-8"},
		{"overlap", "a\nbcd", []Edit{{2, 4, ""}, {3, 5, ""}}, "", "overlap at line 2"},
		{"past the end", "a", []Edit{{0, 2, ""}}, "", "outside"},
	} {
		change, err := document(t, c.raw).Edited(c.edits)
		switch {
		case c.wantErr != "":
			if err == nil || !strings.Contains(err.Error(), c.wantErr) {
				t.Errorf("%s: got error %v, want %q", c.name, err, c.wantErr)
			}
		case err != nil || string(change.After.Content) != c.want || string(change.Before.Content) != c.raw || change.After.Kind != safewrite.Executable:
			t.Errorf("%s: got %v %q, %v; want %q", c.name, change.After.Kind, change.After.Content, err, c.want)
		}
	}
}

func TestDocumentRewritten(t *testing.T) {
	for _, c := range []struct{ raw, text, want string }{
		{bomUTF8 + "a\r\nb\nc\r\n", "a\nb\nc\nd\n", bomUTF8 + "a\r\nb\nc\r\nd\r\n"},
		{"\xe9\na\n", "\xe9\nb\n", "\xe9\nb\n"},
	} {
		if change, err := document(t, c.raw).Rewritten(c.text); err != nil || string(change.After.Content) != c.want {
			t.Errorf("%q: got %q, %v; want %q", c.raw, change.After.Content, err, c.want)
		}
	}
}

// But for line ends, edits do what plain replacement does.
func TestDocumentEditsAreReplacements(t *testing.T) {
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 0))
		random := func() (text string) {
			for range r.IntN(4) {
				text += []string{"a", "é", "😀", "\n", "\r\n"}[r.IntN(5)]
			}
			return text
		}
		var raw, want string
		var edits []Edit
		for range 4 {
			kept, old, added := random(), random(), random()
			raw, want = raw+kept+old, want+kept+added
			edits = append(edits, Edit{len(raw) - len(old), len(raw), added})
		}
		change, err := document(t, raw).Edited(edits)
		if got := string(change.After.Content); err != nil || unixLines(got) != unixLines(want) {
			t.Fatalf("seed %d: %q with %v gave %q, %v; want %q", seed, raw, edits, got, err, want)
		}
	}
}
