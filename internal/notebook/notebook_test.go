package notebook

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
)

const (
	start = "{\n \"cells\": [\n"
	title = `  {
   "cell_type": "markdown",
   "id": "a",
   "metadata": {},
   "source": "# Title"
  }`
	code = `  {
   "cell_type": "code",
   "execution_count": 1,
   "id": "b",
   "metadata": {},
   "outputs": [{"text": ["1\n"]}, {"data": {"image/png": "AAAA", "text/plain": ["<Figure>"]}},
    {"ename": "E", "evalue": "v", "traceback": ["\u001b[31mat 1\u001b[0m"]}],
   "source": [
    "s = \"\u00e9\"\n",
    "x = 1"
   ]
  }`
	added = `  {
   "cell_type": "code",
   "execution_count": null,
   "id": "new",
   "metadata": {},
   "outputs": [],
   "source": [
    "y"
   ]
  }`
	end    = "\n ],\n \"metadata\": {},\n \"nbformat\": 4,\n \"nbformat_minor\": 5\n}\n"
	sample = start + title + ",\n" + code + end
)

func TestShow(t *testing.T) {
	n, _ := Parse(sample)
	want := "[cell 1: markdown]\n# Title\n[cell 2: code]\ns = \"é\"\nx = 1\n" +
		"[out] 1\n[out] (image/png not shown)\n[out] <Figure>\n[out] at 1\n[out] E: v\n"
	if got := n.TextWithOutputs(); got != want || WithoutOutputs(got) != n.Text() {
		t.Errorf("got %q", got)
	}
	n, _ = Parse(strings.Replace(sample, `"1\n"`, quote(strings.Repeat(strings.Repeat("x", 999)+"\n", 999)), 1))
	if got := n.TextWithOutputs(); len(got) > 3000 || !strings.Contains(got, "991 more lines") {
		t.Errorf("a long output gave %q", got)
	}
}

func TestRewritten(t *testing.T) {
	n, _ := Parse(sample)
	newID := regexp.MustCompile(`"id": "\w{8}"`)
	between := start + title + ",\n" + added + ",\n" + code + end
	for _, c := range [][3]string{
		{"x = 1", "x < 2\nü", strings.Replace(sample, `"x = 1"`, "\"x < 2\\n\",\n    \"ü\"", 1)},
		{"Title", "A\nB", strings.Replace(sample, "Title", `A\nB`, 1)},
		{"Title\n", "A", strings.Replace(sample, "Title", "A", 1)},
		{"[cell 1: markdown]\n# Title\n", "", start + code + end},
		{"x = 1", "x = 1\n[new cell: code]\ny", start + title + ",\n" + code + ",\n" + added + end},
		{"[cell 2: code]", "[cell 2: code]\ny\n[cell 3: code]", between},
		{"[cell 2: code]", "[cell 2: code]\ny\n[cell 2: code]", between},
		{"markdown]\n# Title", "code]\ny", start + strings.Replace(added, "new", "a", 1) + ",\n" + code + end},
		{"[cell 1: markdown]\n", "", "it would have text above its first [cell] line"},
		{"2: code", "2: python", "[cell 2: python] must give the cell's type: code, markdown or raw"},
	} {
		got, err := n.Rewritten(strings.Replace(n.Text(), c[0], c[1], 1))
		if err != nil {
			got = err.Error()
		}
		if newID.ReplaceAllString(got, `"id": "new"`) != c[2] {
			t.Errorf("%q to %q gave %s", c[0], c[1], got)
		}
	}
}

func TestWhatCannotBeShown(t *testing.T) {
	for _, raw := range []string{
		"", "null", "[]", "{}", `{"cells": null}`, `{"cells": [1]}`, `{"cells": [{}]}`, sample[:99],
		strings.Replace(sample, "# Title", "[cell 2: code]", 1),
	} {
		if _, ok := Parse(raw); ok {
			t.Errorf("%q was taken", raw)
		}
	}
}

func FuzzRewritten(f *testing.F) {
	f.Add(sample, "[cell 2: raw]\na\n[new cell: code]\n")
	f.Add(`{"cells":[]}`, "[new cell: code]\n\"\n")
	f.Fuzz(func(t *testing.T, raw, text string) {
		n, ok := Parse(raw)
		if !ok {
			return
		}
		n.TextWithOutputs()
		if got, err := n.Rewritten(text); err == nil && !json.Valid([]byte(got)) {
			t.Fatalf("got %q", got)
		}
	})
}
