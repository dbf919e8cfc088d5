package web

import (
	"bytes"
	"cmp"
	"strings"

	"agentrc/internal/text"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A page is cut where it passes one of these.
const maxElements, maxAttributes = 100_000, 1000

// simplified is a page with only the tags and attributes that Markdown can show.
//
// The parser opens each unclosed formatting element again in every paragraph, if
// its attributes differ, and the converter joins text in quadratic time wherever it
// removes a node. Neither can be interrupted, so neither gets the page as it came.
type simplified struct {
	markup      bytes.Buffer
	title, base string
	cut         bool
	// flat keeps only the breaks between blocks.
	flat bool
}

func simplify(page string, flat bool) *simplified {
	s, tokens := &simplified{flat: flat}, html.NewTokenizer(strings.NewReader(page))
	var elements int
	var opened atom.Atom // by the token before
	for tokens.Next() != html.ErrorToken {
		token, within := tokens.Token(), opened
		opened = 0
		switch token.Type {
		case html.TextToken:
			s.text(token.Data, within)
		case html.EndTagToken:
			// The parser makes an element of a stray </p> or </br>.
			if s.end(token) && (token.DataAtom == atom.P || token.DataAtom == atom.Br) {
				elements++
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			opened = token.DataAtom
			if token.Type == html.SelfClosingTagToken { // <script/>, in XHTML or SVG
				tokens.NextIsNotRawText()
				opened = 0
			}
			if s.start(token) {
				elements++
			}
		default:
		}
		s.cut = elements > maxElements || len(token.Attr) > maxAttributes
		if s.cut {
			break
		}
	}
	return s
}

func (s *simplified) text(content string, within atom.Atom) {
	switch within {
	case atom.Title:
		s.title = cmp.Or(s.title, text.OneLine(content))
	case atom.Script, atom.Style, atom.Noscript, atom.Iframe, atom.Noembed, atom.Noframes:
	default:
		s.markup.WriteString(html.EscapeString(content))
	}
}

// start reports whether it kept the tag.
func (s *simplified) start(token html.Token) bool {
	name := s.name(token.DataAtom)
	class := attribute(token.Attr, "class")
	switch {
	case token.DataAtom == atom.Base:
		s.base = cmp.Or(s.base, attribute(token.Attr, "href"))
	case token.DataAtom == atom.Option, token.DataAtom == atom.Button:
		s.markup.WriteByte(' ')
	case name == atom.Pre && !strings.Contains(class, "lang"):
		token.Attr = nil
	case name == atom.Code && bytes.HasSuffix(s.markup.Bytes(), []byte("<pre>")):
		// The block takes over the class that names its language.
		s.markup.Truncate(s.markup.Len() - len("<pre>"))
		name = atom.Pre
	}
	if name == 0 {
		return false
	}
	s.markup.WriteString("<" + name.String())
	for _, a := range token.Attr {
		if keeps(name, a.Key) && len(a.Val) <= maxURL {
			s.markup.WriteString(" " + a.Key + `="` + html.EscapeString(a.Val) + `"`)
		}
	}
	s.markup.WriteByte('>')
	if token.Type == html.SelfClosingTagToken && name != atom.Br { // <a id="x"/>, in XHTML
		s.end(token)
	}
	return true
}

func (s *simplified) end(token html.Token) bool {
	name := s.name(token.DataAtom)
	if name != 0 {
		s.markup.WriteString("</" + name.String() + ">")
	}
	return name != 0
}

// name gives the tag that stands for one, or zero if only its content stays.
func (s *simplified) name(tag atom.Atom) atom.Atom {
	var inline atom.Atom
	switch tag {
	case atom.B, atom.Strong:
		inline = atom.B
	case atom.I, atom.Em:
		inline = atom.I
	case atom.Code, atom.Kbd, atom.Samp, atom.Tt:
		inline = atom.Code
	case atom.Del, atom.S, atom.Strike:
		inline = atom.Del
	case atom.A, atom.Img:
		inline = tag
	case atom.P, atom.Br, atom.Hr, atom.Pre, atom.Blockquote, atom.Ul, atom.Ol, atom.Li, atom.Dl, atom.Dt, atom.Dd,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6,
		atom.Table, atom.Caption, atom.Thead, atom.Tbody, atom.Tr, atom.Th, atom.Td,
		atom.Div, atom.Main, atom.Article, atom.Section, atom.Nav, atom.Aside,
		atom.Header, atom.Footer, atom.Address, atom.Center,
		atom.Figure, atom.Figcaption, atom.Details, atom.Summary, atom.Form, atom.Fieldset:
		if s.flat {
			return atom.P
		}
		return tag
	default:
	}
	if s.flat {
		return 0
	}
	return inline
}

func keeps(tag atom.Atom, key string) bool {
	switch tag {
	case atom.A:
		return key == "href"
	case atom.Img:
		return key == "src" || key == "alt"
	case atom.Pre:
		return key == "class"
	case atom.Ol:
		return key == "start"
	case atom.Td, atom.Th:
		return key == "colspan" || key == "rowspan"
	default:
		return false
	}
}

func attribute(attributes []html.Attribute, key string) string {
	for _, a := range attributes {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}
