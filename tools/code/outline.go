package code

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"agentrc/internal/fingerprint"
	"agentrc/internal/text"
)

//go:embed outline.yml
var outlineRules string

// item is a symbol as ast-grep outline gives it.
type item struct {
	Role, SymbolType, Name, Signature string
	Range                             struct{ Start struct{ Line int } }
	IsExported, IsPublic              bool
	Members                           []item
}

// decodeOutline reads one line of output, which holds one file.
func decodeOutline(record []byte) (path string, items []item, ok bool) {
	var file struct {
		Path  string
		Items []item
	}
	err := json.Unmarshal(record, &file)
	return file.Path, file.Items, err == nil
}

// kind is the sort of a symbol, from the least telling to the most.
type kind uint8

const (
	field kind = iota
	value
	method
	function
	typeName
)

func kindOf(it item) kind {
	switch it.SymbolType {
	case "field", "property", "enumMember":
		return field
	case "method", "constructor":
		return method
	case "function":
		return function
	case "class", "struct", "interface", "enum", "typeParameter":
		return typeName
	}
	// JavaScript's functions are often constants.
	if strings.Contains(it.Signature, "=>") {
		return function
	}
	return value
}

// symbol is one definition. A large tree has hundreds of thousands, so it holds no pointer.
type symbol struct {
	// Its owner, name and signature follow each other in the outline's text.
	start                              uint32
	ownerSize, nameSize, signatureSize uint8
	kind                               kind
	exported, member                   bool
	line                               uint32
	// word is its name, and qualified is how a Go file in another package would write it.
	word, qualified word
}

// outline is what is known of one state of one file. It is not changed once it is in the index.
type outline struct {
	fingerprint fingerprint.Fingerprint
	flaw        flaw
	text        string
	symbols     []symbol
	// words has each name that the file mentions, once.
	words     []word
	generated bool
	// unit is the name of a Go file's package.
	unit string
}

func (o *outline) parts(s *symbol) (owner, name, signature string) {
	text := o.text[s.start:]
	return text[:s.ownerSize], text[s.ownerSize:][:s.nameSize], text[s.ownerSize:][s.nameSize:][:s.signatureSize]
}

func (o *outline) fill(l *language, items []item) {
	var text []byte
	add := func(it item, owner string, exported bool) {
		s := symbol{
			start:    uint32(len(text)),
			kind:     kindOf(it),
			exported: exported,
			member:   it.Role == "member",
			line:     uint32(it.Range.Start.Line + 1),
			word:     wordOf(lastName(it.Name)),
		}
		signature := it.Signature
		if l.name == "go" {
			owner, signature = cmp.Or(owner, receiver(it)), goKeyword(it)+signature
			if owner == "" {
				s.qualified = qualify(wordOf(o.unit), s.word)
			}
		}
		for _, part := range []struct {
			text string
			size *uint8
		}{{owner, &s.ownerSize}, {it.Name, &s.nameSize}, {strings.TrimRight(signature, " \t\r{"), &s.signatureSize}} {
			*part.size = uint8(min(len(part.text), math.MaxUint8))
			text = append(text, part.text[:*part.size]...)
		}
		o.symbols = append(o.symbols, s)
	}
	for _, it := range items {
		if it.Name == "_" {
			continue
		}
		exported := isExported(l, it, it.IsExported)
		add(it, "", exported && (l.name != "go" || receiver(it) == "" || startsUpper(receiver(it))))
		for _, member := range it.Members {
			// A Rust impl block, an object to ast-grep, has no visibility of its own.
			add(member, it.Name, (exported || it.SymbolType == "object") && isExported(l, member, member.IsPublic))
		}
	}
	o.text, o.symbols = string(text), slices.Clone(o.symbols)
}

// lastName is the word by which other files mention a name such as $Type or View.prototype.render.
func lastName(name string) string { return name[strings.LastIndexAny(name, ".:$")+1:] }

// isExported goes by the name where the language does, since ast-grep calls all of those exported.
func isExported(l *language, it item, marked bool) bool {
	switch l.name {
	case "go":
		return startsUpper(it.Name)
	case "python":
		return !strings.HasPrefix(it.Name, "_")
	case "lua":
		return !strings.HasPrefix(it.Signature, "local ")
	}
	return marked
}

func startsUpper(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}

// receiver is the type of a Go method.
func receiver(it item) string {
	rest, isMethod := strings.CutPrefix(it.Signature, "func (")
	if !isMethod {
		return ""
	}
	if end := strings.IndexAny(rest, "[)"); end >= 0 {
		rest = rest[:end]
	}
	return rest[strings.LastIndexAny(rest, " *")+1:]
}

// goKeyword is the word that a declaration shares with the rest of its group, and so lacks.
func goKeyword(it item) string {
	switch it.SymbolType {
	case "struct":
		return "type "
	case "constant":
		return "const "
	case "variable":
		return "var "
	}
	return ""
}

// describe gives a symbol's line in a result.
func (o *outline) describe(s *symbol) string {
	owner, name, signature := o.parts(s)
	// A signature is a definition's first line, which may be only an annotation.
	if !strings.Contains(signature, name) {
		signature += " " + name
	}
	if s.member {
		return text.OneLine(owner) + " > " + excerpt(signature)
	}
	return excerpt(signature)
}
