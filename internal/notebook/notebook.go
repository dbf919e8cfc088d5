// Package notebook shows a Jupyter notebook as the text of its cells, and
// turns a change to that text into the smallest change to its JSON.
package notebook

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// Help tells the model how the text is edited.
const Help = "Edit cells as shown. A line such as [new cell: code] or [new cell: markdown] starts a new one; " +
	"to delete one, remove its [cell] line and its text. [out] lines cannot be changed."

var (
	cellTypes = []string{"code", "markdown", "raw"}
	// header also takes the near misses, which would otherwise end up in a cell's text.
	header = regexp.MustCompile(`^\[(?:new )?cell ?(\d*)(?:: ?(\w+))?\]\s*$`)
	// gluedHeader has lost the newline before it.
	gluedHeader = regexp.MustCompile(`(?m)(.)(\[cell \d+: (?:code|markdown|raw)\])$`)
)

// Notebook is a file in nbformat 4.
type Notebook struct {
	raw   string
	cells []cell
	// list is the JSON array of the cells.
	list   *hujson.Value
	layout layout
	hasIDs bool
}

type cell struct {
	Type    string    `json:"cell_type"`
	Source  multiline `json:"source"`
	Outputs []output  `json:"outputs"`

	value *hujson.Value
}

// multiline is a text that is stored whole, or as a list of lines.
type multiline string

func (m *multiline) UnmarshalJSON(raw []byte) error {
	var lines []string
	if json.Unmarshal(raw, &lines) != nil {
		return json.Unmarshal(raw, (*string)(m))
	}
	*m = multiline(strings.Join(lines, ""))
	return nil
}

// Named reports whether a path has a notebook's name.
func Named(path string) bool { return strings.EqualFold(filepath.Ext(path), ".ipynb") }

// Parse fails for what is no notebook, and for one whose cells could not be told apart once shown.
func Parse(raw string) (*Notebook, bool) {
	var content struct {
		Cells []cell `json:"cells"`
		Minor int    `json:"nbformat_minor"`
	}
	if json.Unmarshal([]byte(raw), &content) != nil {
		return nil, false
	}
	root, err := hujson.Parse([]byte(raw))
	if err != nil {
		return nil, false
	}
	n := &Notebook{raw: raw, cells: content.Cells, list: root.Find("/cells"), hasIDs: content.Minor >= 5}
	if n.list == nil {
		return nil, false
	}
	list, isList := n.list.Value.(*hujson.Array)
	if !isList || len(list.Elements) != len(n.cells) {
		return nil, false
	}
	for i := range n.cells {
		n.cells[i].value = &list.Elements[i]
		if !n.cells[i].canShow() {
			return nil, false
		}
	}
	n.layout = layoutOf(root.Value.(*hujson.Object))
	return n, true
}

func (c cell) canShow() bool {
	for line := range strings.Lines(string(c.Source)) {
		if header.MatchString(line) || gluedHeader.MatchString(line) || IsOutput(line) {
			return false
		}
	}
	return slices.Contains(cellTypes, c.Type) && c.value.Find("/source") != nil
}

// IsShown reports whether text starts as a notebook does when it is shown.
func IsShown(text string) bool {
	first, _, _ := strings.Cut(text, "\n")
	return header.MatchString(first)
}
