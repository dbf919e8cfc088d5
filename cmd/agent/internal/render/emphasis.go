package render

import (
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	gmtext "github.com/yuin/goldmark/text"

	"agentrc/internal/text"
)

// emphasis parses *italic*, **bold** and ~~struck~~ text. It is stricter than CommonMark, which would
// eat the marks of 2*3*4, src/**/*.go and __init__.py.
type emphasis struct{}

func (emphasis) Trigger() []byte                               { return []byte("*_~") }
func (emphasis) IsDelimiter(c byte) bool                       { return c == '*' || c == '_' || c == '~' }
func (emphasis) CanOpenCloser(from, to *parser.Delimiter) bool { return from.Char == to.Char }
func (emphasis) OnMatch(marks int) ast.Node                    { return ast.NewEmphasis(marks) }

func (e emphasis) Parse(_ ast.Node, block gmtext.Reader, context parser.Context) ast.Node {
	before := block.PrecendingCharacter()
	rest, segment := block.PeekLine()
	d := parser.ScanDelimiter(rest, before, 1, e)
	d.Segment = segment.WithStop(segment.Start + d.Length)
	block.Advance(d.Length)
	after, _ := utf8.DecodeRune(rest[d.Length:])

	switch {
	case d.Char == '_' && d.Length > 1, d.Char == '~' && d.Length != 2, d.Length > 3, before == '/' && after == '/':
		return ast.NewTextSegment(d.Segment)
	case d.Length == 1:
		d.CanOpen = d.CanOpen && !endsOperand(before) && before != '/' && after != '.' && after != '/'
		d.CanClose = d.CanClose && before != '/' && !text.IsAlphanumeric(after)
	case isEastAsian(before) || isEastAsian(after):
		// With no spaces between words, CommonMark cannot close **注意：**这里.
		d.CanOpen, d.CanClose = !unicode.IsSpace(after), !unicode.IsSpace(before)
	default:
		d.CanOpen = d.CanOpen && !endsOperand(before)
	}
	context.PushDelimiter(d)
	return d
}

func endsOperand(r rune) bool { return text.IsAlphanumeric(r) || r == ')' || r == ']' }
func isEastAsian(r rune) bool { return 0x2e80 <= r && r <= 0xffef }
