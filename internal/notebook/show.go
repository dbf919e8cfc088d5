package notebook

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentrc/internal/termtext"
	"agentrc/internal/text"
)

const (
	outputMark = "[out]"
	// Of a cell's outputs, the first and the last lines are shown.
	headLines, tailLines = 6, 6
	maxOutputWidth       = 200
)

type output struct {
	Text      multiline                  `json:"text"`
	Data      map[string]json.RawMessage `json:"data"`
	Name      string                     `json:"ename"`
	Value     string                     `json:"evalue"`
	Traceback []string                   `json:"traceback"`
}

// Text is the cells, each below a line that names it. It is what edits apply to.
func (n *Notebook) Text() string { return n.show(false) }

// TextWithOutputs is Text with the gist of each cell's outputs.
func (n *Notebook) TextWithOutputs() string { return n.show(true) }

func (n *Notebook) show(outputs bool) string {
	var out strings.Builder
	for i, c := range n.cells {
		fmt.Fprintf(&out, "[cell %d: %s]\n%s\n", i+1, c.Type, c.Source)
		if outputs {
			out.WriteString(c.showOutputs())
		}
	}
	if len(n.cells) == 0 {
		return "[new cell: code]\n"
	}
	return out.String()
}

func (c cell) showOutputs() string {
	var lines []string
	for _, o := range c.Outputs {
		plain := termtext.Strip([]byte(o.gist()))
		lines = slices.AppendSeq(lines, strings.Lines(string(plain)))
	}
	omitted := len(lines) - headLines - tailLines
	if omitted > 1 {
		lines = slices.Replace(lines, headLines, headLines+omitted, fmt.Sprintf("… %d more lines", omitted))
	}
	var out strings.Builder
	for _, line := range lines {
		// A progress bar writes its line again and again.
		line = strings.TrimRight(line, "\r\n")
		line = line[strings.LastIndexByte(line, '\r')+1:]
		if len(line) > maxOutputWidth {
			line = text.Clip([]byte(line), maxOutputWidth) + "…"
		}
		fmt.Fprintf(&out, "%s %s\n", outputMark, line)
	}
	return out.String()
}

// gist gives an output's plain text, and only names its other forms.
func (o output) gist() string {
	if o.Name != "" {
		return strings.Join(append(slices.Clone(o.Traceback), o.Name+": "+o.Value), "\n")
	}
	text := o.Text
	var others []string
	for _, kind := range slices.Sorted(maps.Keys(o.Data)) {
		if kind != "text/plain" || json.Unmarshal(o.Data[kind], &text) != nil {
			others = append(others, kind)
		}
	}
	if others == nil {
		return string(text)
	}
	return fmt.Sprintf("(%s not shown)\n%s", strings.Join(others, ", "), text)
}

// IsOutput reports whether a line is one that TextWithOutputs adds.
func IsOutput(line string) bool { return strings.HasPrefix(line, outputMark) }

// WithoutOutputs turns a part of TextWithOutputs into that part of Text.
func WithoutOutputs(text string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), IsOutput), "\n")
}
