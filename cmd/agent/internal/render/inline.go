package render

import (
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const (
	// goldmark trims the ends of lines, so it is given one line with guarded ends. Both of these count
	// as white space to it, and neither occurs in safe text.
	encodedNewline = "\u2028"
	guard          = "\u2029"

	inlineMarkers = "*_~`[\\&"
	// A backslash before anything else stays: it is more likely a path, a pattern or TeX.
	escapable    = "*_~`|#<>"
	maxEntityLen = 32
)

// With no parser for HTML, tags and <T> are text.
var inlineParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 1)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1),
			util.Prioritized(parser.NewLinkParser(), 2),
			util.Prioritized(emphasis{}, 3),
		))
})

// inline is parsed text.
type inline struct {
	spans      []span
	source     []byte
	keepMarkup bool // there are no looks to stand for it

	// What later text might still close.
	delimiters []*parser.Delimiter
	backticks  string
	brackets   int
}

// parseInline turns safe text into spans, on top of a base look.
func parseInline(source string, base look, s Style) *inline {
	in := &inline{keepMarkup: !s.Color}
	if !strings.ContainsAny(source, inlineMarkers) {
		in.add(source, base)
		return in
	}
	in.source = []byte(guard + strings.ReplaceAll(source, "\n", encodedNewline) + guard)
	context := &inlineContext{Context: parser.NewContext()}
	root := inlineParser().Parse(text.NewReader(in.source), parser.WithContext(context))
	in.delimiters = slices.DeleteFunc(context.delimiters, func(d *parser.Delimiter) bool {
		return !d.CanOpen || d.Length == 0
	})
	in.addChildren(root.FirstChild(), base)
	return in
}

// inlineContext remembers the delimiters, which goldmark turns into text if nothing closes them.
type inlineContext struct {
	parser.Context
	delimiters []*parser.Delimiter
}

func (c *inlineContext) PushDelimiter(d *parser.Delimiter) {
	c.delimiters = append(c.delimiters, d)
	c.Context.PushDelimiter(d)
}

// open reports whether more text could change the meaning of this.
func (in *inline) open() bool { return len(in.delimiters) > 0 || in.backticks != "" || in.brackets > 0 }

// closeMarkup ends unfinished code and bold text, so that their marks do not show and then vanish.
func closeMarkup(source string) string {
	closed := strings.TrimRight(source, "*` \n")
	in := parseInline(closed, plain, Style{})
	if in.backticks != "" {
		closed += in.backticks
		in = parseInline(closed, plain, Style{})
	}
	for _, d := range slices.Backward(in.delimiters) {
		// A single star may be a pointer, so it is closed only if a closing star was just trimmed.
		if d.Char == '*' && (d.Length > 1 || strings.HasSuffix(strings.TrimSpace(source), "*")) {
			closed += strings.Repeat("*", d.Length)
		}
	}
	return closed
}

func (in *inline) add(text string, l look) {
	text = strings.ReplaceAll(strings.ReplaceAll(text, guard, ""), encodedNewline, "\n")
	if text != "" {
		in.spans = append(in.spans, withLinks(text, l)...)
	}
}

func (in *inline) addChildren(parent ast.Node, l look) {
	var literal []byte // goldmark splits text at each character that might have been markup
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		if part, ok := node.(*ast.Text); ok {
			literal = append(literal, part.Value(in.source)...)
			continue
		}
		in.addLiteral(string(literal), l)
		literal = nil
		switch node := node.(type) {
		case *ast.CodeSpan:
			in.addCode(node, l)
		case *ast.Emphasis:
			in.addEmphasis(node, l)
		case *ast.Link:
			in.addLink(node, string(node.Destination), string(node.Title), l)
		case *ast.Image:
			in.addLink(node, string(node.Destination), string(node.Title), l)
		}
	}
	in.addLiteral(string(literal), l)
}

func (in *inline) addCode(node *ast.CodeSpan, l look) {
	mark := ""
	if in.keepMarkup {
		mark = leadingRun(string(in.source[node.Pos():]))
	}
	in.add(mark+string(node.FirstChild().(*ast.Text).Value(in.source))+mark, l.with(cyan))
}

func (in *inline) addEmphasis(node *ast.Emphasis, l look) {
	mark := strings.Repeat(string(in.source[node.Pos()]), node.Level)
	if mark[0] == '~' {
		l = l.with(dim) // and the tildes stay, since not every terminal can strike text out
	} else {
		l = l.with([...]look{italic, bold}[node.Level-1])
		if !in.keepMarkup {
			mark = ""
		}
	}
	in.add(mark, l)
	in.addChildren(node, l)
	in.add(mark, l)
}

func (in *inline) addLink(node ast.Node, address, title string, l look) {
	target := address
	if title != "" {
		address += ` "` + title + `"`
	}
	// handlers[name](request) is code that was not marked as such.
	if before := in.source[node.Pos()-1]; address == "" || !node.HasChildren() || isWordByte(before) || before == ']' {
		if node.Kind() == ast.KindImage {
			in.add("!", l)
		}
		in.add("[", l)
		in.addChildren(node, l)
		in.add("]("+address+")", l)
		return
	}
	first := len(in.spans)
	in.addChildren(node, l.with(underline))
	if label := (Style{}).paint(in.spans[first:]); label != address {
		in.add(" ("+address+")", l.with(dim))
	}
	// The address always shows, so a label cannot disguise it.
	for i := first; i < len(in.spans) && isWeb(target); i++ {
		in.spans[i].link = target
	}
}

// addLiteral adds text that is not markup, or not yet, and resolves its escapes and entities.
func (in *inline) addLiteral(source string, l look) {
	var out strings.Builder
	for source != "" {
		shown, size := source[:1], 1
		switch source[0] {
		case '\\':
			if len(source) > 1 && util.IsPunct(source[1]) {
				shown, size = source[:2], 2
				if strings.Contains(escapable, source[1:2]) {
					shown = source[1:2]
				}
			}
		case '&':
			shown, size = entity(source)
		case '`':
			shown = leadingRun(source)
			size = len(shown)
			if in.backticks == "" {
				in.backticks = shown
			}
		case '[':
			in.brackets++
		case ']':
			// A link stays open while its address arrives.
			if !strings.HasPrefix(source, "](") || strings.Contains(source, ")") {
				in.brackets = max(in.brackets-1, 0)
			}
		}
		out.WriteString(shown)
		source = source[size:]
	}
	in.add(out.String(), l)
}

// entity resolves the entity that starts source. One that stands for a control stays as it is written.
func entity(source string) (shown string, size int) {
	name, _, ok := strings.Cut(source[1:min(len(source), maxEntityLen)], ";")
	if !ok {
		return "&", 1
	}
	if strings.HasPrefix(name, "#") && strings.Trim(name[1:], "xX0123456789abcdefABCDEF") == "" {
		shown = string(util.ResolveNumericReferences([]byte("&" + name + ";")))
	} else if named, ok := util.LookUpHTML5EntityByName(name); ok {
		shown = string(named.Characters)
	}
	if shown == "" || Safe(shown) != shown || strings.ContainsAny(shown, "\n\t\ufffd") {
		return "&", 1
	}
	return shown, len(name) + len("&;")
}

// leadingRun is the first byte of text and the copies that follow it.
func leadingRun(text string) string {
	return text[:len(text)-len(strings.TrimLeft(text, text[:1]))]
}

func isWordByte(c byte) bool { return util.IsAlphaNumeric(c) || c == '_' }
