package web

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// markdown converts a page that came from location.
func markdown(page string, location *url.URL) (string, error) {
	var notes string
	simple := simplify(page, false)
	doc, err := html.Parse(&simple.markup)
	if err != nil { // it refuses more than 512 levels
		notes, simple = "[The page is nested too deeply, so this is only its text.]\n", simplify(page, true)
		doc, err = html.Parse(&simple.markup)
		if err != nil {
			return "", err
		}
	}
	if simple.cut {
		notes += "[The page has too much markup, so this is only its start.]\n"
	}
	if simple.title != "" {
		notes += fmt.Sprintf("Title: %.300s\n\n", simple.title)
	}
	declared, err := location.Parse(strings.TrimSpace(simple.base))
	if err == nil && declared.Host != "" && len(simple.base) <= maxURL {
		location = declared
	}
	(&sanitizer{base: location, linkRoom: 2 * maxBody}).sanitize(doc, 0, false)
	text, err := newConverter().ConvertNode(doc)
	return notes + cmp.Or(string(text), "[The page has no text. It may need JavaScript, which is not run.]"), err
}

// newConverter escapes nothing: the text is for a model to read and quote, not to be rendered.
func newConverter() *converter.Converter {
	c := converter.NewConverter(converter.WithEscapeMode(converter.EscapeModeDisabled), converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(
			commonmark.WithLinkEmptyHrefBehavior(commonmark.LinkBehaviorSkip),
			commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip),
			commonmark.WithListEndComment(false), commonmark.WithHorizontalRule("---")),
		strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
			table.WithNewlineBehavior(table.NewlineBehaviorPreserve), table.WithHeaderPromotion(true)),
	))
	// The base plugin writes Vec<T> as Vec&lt;T&gt; in every mode.
	for priority, replacer := range map[int]*strings.Replacer{
		converter.PriorityEarly: strings.NewReplacer("&", "&amp;"),
		converter.PriorityLate:  strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">"),
	} {
		c.Register.TextTransformer(func(_ converter.Context, text string) string { return replacer.Replace(text) }, priority)
	}
	// Where a table cannot be one in Markdown, its cells would run together.
	c.Register.TagType("td", converter.TagTypeBlock, converter.PriorityStandard)
	c.Register.TagType("th", converter.TagTypeBlock, converter.PriorityStandard)
	return c
}

// maxIndents is how deeply lists and quotations nest in the result. Each level copies all within it.
const maxIndents = 8

// sanitizer makes a page's links absolute, and removes what would make its Markdown far larger than itself.
type sanitizer struct {
	base *url.URL
	// linkRoom is how many more bytes the links may take.
	linkRoom int
}

func (t *sanitizer) sanitize(n *html.Node, indents int, inGrid bool) {
	switch n.DataAtom {
	case atom.A, atom.Img:
		t.resolve(n)
	case atom.Ul, atom.Ol, atom.Blockquote:
		indents++
		if indents > maxIndents {
			n.DataAtom, n.Data = atom.Div, "div"
		}
	case atom.Table:
		inGrid = isGrid(n)
		if !inGrid {
			n.DataAtom, n.Data = atom.Div, "div"
		}
	default:
		if inGrid && n.Type == html.TextNode {
			n.Data = strings.ReplaceAll(n.Data, "|", `\|`)
		}
	}
	for child := range n.ChildNodes() {
		t.sanitize(child, indents, inGrid)
	}
}

// resolve drops a target that cannot be fetched, such as a script, inline data or a place on the same page.
func (t *sanitizer) resolve(n *html.Node) {
	i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "href" || a.Key == "src" })
	if i < 0 {
		return
	}
	written := strings.TrimSpace(n.Attr[i].Val)
	n.Attr[i].Val = ""
	if t.linkRoom < 0 || written == "" || written[0] == '#' {
		return
	}
	target, err := t.base.Parse(written)
	if err == nil && slices.Contains([]string{"http", "https", "mailto"}, target.Scheme) {
		n.Attr[i].Val = target.String()
	}
	t.linkRoom -= max(len(written), len(n.Attr[i].Val))
}

// isGrid reports whether a table holds data, and not a layout, and would not be mostly empty cells.
func isGrid(table *html.Node) bool {
	span := func(cell *html.Node, key string) int {
		number, _ := strconv.Atoi(attribute(cell.Attr, key))
		return min(max(number, 1), maxElements)
	}
	var rows, cells, width, widest, spanned, tallest int
	for n := range table.Descendants() {
		switch n.DataAtom {
		case atom.Table, atom.Pre, atom.Ul, atom.Ol, atom.Blockquote, atom.Hr,
			atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
			return false
		case atom.Tr:
			rows, width = rows+1, 0
		case atom.Td, atom.Th:
			across, down := span(n, "colspan"), span(n, "rowspan")
			cells, width, spanned = cells+1, width+across, spanned+across*down
			widest, tallest = max(widest, width), max(tallest, rows+down-1)
		default:
		}
	}
	return widest <= 100 && max(spanned, widest*tallest) <= 10*cells
}
