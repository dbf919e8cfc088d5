package notebook

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// draft is a cell as an edited text has it.
type draft struct {
	// number is 0 if the header gives none.
	number       int
	kind, source string
	// origin is the cell that it was, if any.
	origin *cell
}

// Rewritten gives the JSON of which text is the Text. Cells keep their outputs, ids and metadata.
func (n *Notebook) Rewritten(text string) (string, error) {
	if text == n.Text() {
		return n.raw, nil
	}
	drafts, err := parseDrafts(text)
	if err != nil {
		return "", err
	}
	n.identify(drafts)
	var cells []string
	for _, d := range drafts {
		cells = append(cells, n.encodeCell(d))
	}
	return n.raw[:n.list.StartOffset] + n.layout.like(n.list, cells, 1) + n.raw[n.list.EndOffset:], nil
}

func parseDrafts(text string) ([]draft, error) {
	var drafts []draft
	var sources [][]string
	for line := range strings.Lines(gluedHeader.ReplaceAllString(text, "$1\n$2")) {
		parts := header.FindStringSubmatch(line)
		switch {
		case parts != nil && !slices.Contains(cellTypes, parts[2]):
			return nil, fmt.Errorf("%s must give the cell's type: code, markdown or raw", strings.TrimSpace(line))
		case parts != nil:
			number, _ := strconv.Atoi(parts[1])
			drafts = append(drafts, draft{number: number, kind: parts[2]})
			sources = append(sources, nil)
		case drafts != nil:
			sources[len(sources)-1] = append(sources[len(sources)-1], line)
		case strings.TrimSpace(line) != "":
			return nil, errors.New("it would have text above its first [cell] line")
		}
	}
	for i, lines := range sources {
		drafts[i].source = strings.TrimSuffix(strings.Join(lines, ""), "\n")
	}
	return drafts, nil
}

// identify finds each draft's cell. Text counts for more than numbers, which a model may have counted anew.
func (n *Notebook) identify(drafts []draft) {
	taken := make([]bool, len(n.cells))
	claim := func(d *draft, index int) {
		if d.origin == nil && 0 <= index && index < len(n.cells) && !taken[index] {
			d.origin, taken[index] = &n.cells[index], true
		}
	}
	for i, d := range drafts {
		if 0 < d.number && d.number <= len(n.cells) && string(n.cells[d.number-1].Source) == d.source {
			claim(&drafts[i], d.number-1)
		}
	}
	bySource := map[string]int{}
	for index, c := range n.cells {
		if !taken[index] {
			bySource[string(c.Source)] = index + 1
		}
	}
	for i, d := range drafts {
		claim(&drafts[i], bySource[d.source]-1)
	}
	for i, d := range drafts {
		claim(&drafts[i], d.number-1)
	}
}

func (n *Notebook) text(value *hujson.Value) string { return n.raw[value.StartOffset:value.EndOffset] }

func (n *Notebook) encodeCell(d draft) string {
	if d.origin == nil || d.origin.Type != d.kind {
		return n.encodeNewCell(d)
	}
	whole, source := d.origin.value, d.origin.value.Find("/source")
	if string(d.origin.Source) == d.source {
		return n.text(whole)
	}
	encoded := n.encodeSource(d.source, source)
	return n.raw[whole.StartOffset:source.StartOffset] + encoded + n.raw[source.EndOffset:whole.EndOffset]
}

// encodeSource keeps the form of the old source, and the escapes of the lines that stay.
func (n *Notebook) encodeSource(text string, old *hujson.Value) string {
	if old.Value.Kind() == '"' {
		return quote(text)
	}
	written := map[string]string{}
	for value := range old.All() {
		if value.Value.Kind() == '"' {
			written[value.Value.(hujson.Literal).String()] = n.text(value)
		}
	}
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, cmp.Or(written[line], quote(line)))
	}
	return n.layout.like(old, lines, 3)
}

// encodeNewCell sorts the keys, as Jupyter does. A cell that only changes its type keeps what both types have.
func (n *Notebook) encodeNewCell(d draft) string {
	var members []string
	add := func(key, value string) {
		if value != "" {
			members = append(members, quote(key)+n.layout.colon+value)
		}
	}
	inherited := func(key string) string {
		if d.origin == nil || d.origin.value.Find("/"+key) == nil {
			return ""
		}
		return n.text(d.origin.value.Find("/" + key))
	}
	if d.kind != "code" {
		add("attachments", inherited("attachments"))
	}
	add("cell_type", quote(d.kind))
	if d.kind == "code" {
		add("execution_count", "null")
	}
	if n.hasIDs {
		add("id", cmp.Or(inherited("id"), quote(strings.ToLower(rand.Text()[:8]))))
	}
	add("metadata", cmp.Or(inherited("metadata"), "{}"))
	if d.kind == "code" {
		add("outputs", "[]")
	}
	add("source", n.encodeSource(d.source, &hujson.Value{Value: &hujson.Array{}}))
	return "{" + n.layout.join(members, 2) + "}"
}
