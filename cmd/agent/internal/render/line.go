package render

import (
	"strconv"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// goldmark reads only whole documents, but a line must be printed before the next one exists. So it is
// given one line at a time, and the quotes, list items and fence that stay open are tracked here.

const (
	maxDepth     = 16 // of quotes and list items; deeper markers are text
	codeIndent   = 4
	blockMarkers = ">-+*_#`~0123456789"
)

type lineKind int

const (
	blankLine lineKind = iota
	textLine
	rowLine // text with pipes, which may belong to a table
	headingLine
	ruleLine
	fenceLine
	codeLine
)

// A container is an open quote or list item.
type container struct {
	quote  bool
	marker string // an item's, as written
	shown  bool   // the marker has been printed
	start  int    // the column of the marker
	indent int    // the column of the item's text
}

// A line is one line of Markdown, taken apart.
type line struct {
	kind   lineKind
	kept   int // how many of the open containers it continues
	opened []container
	indent int    // its own, within the containers
	margin int    // columns before text, counted from the last quote mark
	level  int    // a heading's
	body   string // all that follows the kept containers and the indent
	text   string // the content
}

// flows reports whether the line can be rendered before its end is known.
func (l line) flows() bool { return l.kind == textLine || l.kind == headingLine }

// asProse takes a line that does not flow for plain text.
func (l line) asProse() line {
	if !l.flows() {
		l.kind, l.opened, l.text = textLine, nil, l.body
	}
	return l
}

var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewThematicBreakParser(), 1),
		util.Prioritized(parser.NewListParser(), 2),
		util.Prioritized(parser.NewListItemParser(), 3),
		util.Prioritized(parser.NewCodeBlockParser(), 4),
		util.Prioritized(parser.NewATXHeadingParser(), 5),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 6),
		util.Prioritized(parser.NewBlockquoteParser(), 7),
		util.Prioritized(parser.NewParagraphParser(), 8),
	))
})

// read takes apart a safe line, or its start, and changes nothing.
func (d *document) read(source string) line {
	if d.fence != nil {
		if code, ok := d.insideQuotes(source); ok {
			return line{kind: codeLine, kept: len(d.containers), text: code}
		}
	}
	var l line
	for _, c := range d.containers {
		rest, ok := c.strip(source)
		if !ok {
			break
		}
		l.margin += indentOf(source) - indentOf(rest)
		if c.quote {
			l.margin = 0
		}
		source = rest
		l.kept++
	}
	l.indent, l.body = indentOf(source), strings.TrimLeft(source, " \t")
	l.margin += l.indent
	if l.body == "" {
		return l
	}

	parsed := l.parse()
	// Models indent lists and fences at will, so indentation alone does not make those code.
	listed := len(parsed.opened) > 0 && !parsed.opened[0].quote && (l.kept > 0 || d.prose != nil)
	if l.indent < codeIndent || listed || parsed.kind == fenceLine {
		return parsed
	}
	if d.prose != nil {
		return l.asProse()
	}
	l.kind, l.text = codeLine, source
	return l
}

// parse finds what the line's body opens, and its content.
func (l line) parse() line {
	l.kind, l.text = textLine, l.body
	if strings.IndexByte(blockMarkers, l.body[0]) >= 0 {
		root := blockParser().Parse(text.NewReader([]byte(l.body + "\n")))
		parsed := l
		for node := root.FirstChild(); node != nil && node.Type() == ast.TypeBlock; node = node.FirstChild() {
			parsed.take(node)
		}
		if l.kept+len(parsed.opened) <= maxDepth {
			l = parsed
		}
	}
	if l.kind == textLine && (strings.HasPrefix(l.text, "|") || hasCells(l.text)) {
		l.kind = rowLine
	}
	return l
}

// take notes the next node on the way down from the line's outermost block to its innermost.
func (l *line) take(node ast.Node) {
	switch node := node.(type) {
	case *ast.List:
	case *ast.Blockquote:
		l.opened = append(l.opened, container{quote: true})
		l.kind, l.text, l.indent, l.margin = blankLine, "", 0, 0
	case *ast.ListItem:
		list := node.Parent().(*ast.List)
		item := container{marker: string(list.Marker), start: l.indent, indent: l.indent + node.Offset}
		if list.IsOrdered() {
			item.marker = strconv.Itoa(list.Start) + item.marker
		}
		l.opened = append(l.opened, item)
		l.kind, l.text, l.indent, l.margin = textLine, "", 0, l.margin+node.Offset
	case *ast.ThematicBreak:
		l.kind = ruleLine
	case *ast.FencedCodeBlock:
		l.kind, l.text = fenceLine, l.body[strings.IndexAny(l.body, "`~"):]
	default:
		l.kind = textLine
		if node.Lines().Len() == 0 { // a heading with no title
			l.text = l.body[strings.IndexByte(l.body, '#'):]
			return
		}
		l.text = l.body[node.Lines().At(0).Start:]
		if heading, ok := node.(*ast.Heading); ok {
			l.kind, l.level = headingLine, heading.Level
		}
	}
}

// strip removes the container's mark or indent from a line that continues it.
func (c container) strip(source string) (rest string, ok bool) {
	body := strings.TrimLeft(source, " \t")
	if c.quote {
		rest, ok = strings.CutPrefix(body, ">")
		return strings.TrimPrefix(rest, " "), ok
	}
	// Two columns are enough, though "1. " asks for three.
	return dedent(source, c.indent), body == "" || indentOf(source) >= c.start+2
}

// insideQuotes removes the marks of the open quotes. A fence ends with them, but not with a list item:
// models often leave the code in one unindented.
func (d *document) insideQuotes(source string) (rest string, ok bool) {
	for _, c := range d.containers {
		if c.quote {
			source, ok = c.strip(source)
			if !ok {
				return "", false
			}
		}
	}
	return source, true
}

func indentOf(source string) int {
	columns, _ := util.IndentWidth(util.StringToReadOnlyBytes(source), 0)
	return columns
}

// dedent removes up to so many columns of indentation.
func dedent(source string, columns int) string {
	removed := 0
	for ; removed < columns && source != ""; source = source[1:] {
		switch source[0] {
		case ' ':
			removed++
		case '\t':
			removed += util.TabWidth(removed)
		default:
			return source
		}
	}
	return spaces(removed-columns) + source
}
