package render

import (
	"embed"
	"encoding/xml"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/alecthomas/chroma/v2"
)

//go:embed lexers/*.xml
var lexerFiles embed.FS

const (
	// The lexers backtrack, so a longer line stays plain.
	maxHighlightBytes = 400
	maxLexerDepth     = 64
	// They are slow too, so the rest of a reply or a diff with more code than this stays plain.
	maxColoredBytes = 64 << 10
	// resumeMark precedes each line, and makes the lexer take up where the last line ended.
	resumeMark = "\x00\n"
)

// A longToken is a comment or string that a lexer knows only when it has seen both ends.
type longToken struct {
	open, close string
	kind        chroma.TokenType
}

// A lexer highlights one language a line at a time.
type lexer struct {
	file  string
	names string
	long  []longToken

	mu       sync.Mutex
	compiled chroma.Lexer
	resumeAt []string
	run      *chroma.LexerState // chroma shows its stack of states only to a rule
}

var lexers = sync.OnceValue(func() []*lexer {
	comment := longToken{"/*", "*/", chroma.Comment}
	backticks := longToken{"`", "`", chroma.String}
	likeC, withTextBlocks := []longToken{comment}, []longToken{comment, {`"""`, `"""`, chroma.String}}
	return []*lexer{
		{file: "bash", names: "sh shell zsh ksh env"},
		{file: "cpp", names: "c c++ cc cxx h hpp objc", long: likeC},
		{file: "csharp", names: "cs c#", long: withTextBlocks},
		{file: "css", names: "scss less", long: likeC},
		{file: "diff", names: "patch udiff"},
		{file: "docker", names: "dockerfile containerfile"},
		{file: "go", names: "golang", long: []longToken{comment, backticks}},
		{file: "hcl", names: "terraform tf"},
		{file: "html", names: "htm xml svg vue svelte"},
		{file: "ini", names: "cfg conf gitconfig properties"},
		{file: "java", names: "groovy gradle", long: withTextBlocks},
		{file: "json", names: "jsonc jsonl json5"},
		{file: "kotlin", names: "kt kts", long: withTextBlocks},
		{file: "lua", long: []longToken{{"--[[", "]]", chroma.Comment}, {"[[", "]]", chroma.String}}},
		{file: "makefile", names: "make mk"},
		{file: "php", long: likeC},
		{file: "python", names: "py python3 pyi starlark"},
		{file: "ruby", names: "rb"},
		{file: "rust", names: "rs"},
		{file: "sql", names: "postgres postgresql psql mysql sqlite"},
		{file: "swift"},
		{file: "toml", long: []longToken{{`"""`, `"""`, chroma.String}}},
		{file: "typescript", names: "ts tsx javascript js jsx mjs cjs", long: likeC},
		{file: "yaml", names: "yml"},
	}
})

// lexerFor reads a fence's label, such as "go", "rust,ignore" or "src/app.py". It may return nil.
func lexerFor(info string) *lexer {
	if end := strings.IndexAny(info, " \t,:{"); end >= 0 {
		info = info[:end]
	}
	name := strings.ToLower(path.Base(info))
	name = name[strings.LastIndexByte(name, '.')+1:]
	for _, l := range lexers() {
		if name == l.file || slices.Contains(strings.Fields(l.names), name) {
			return l
		}
	}
	return nil
}

// highlight colours a line that starts in state, and returns the state in which the next one starts.
func (l *lexer) highlight(line string, state []string) (spans []span, next []string) {
	if l == nil || len(line) > maxHighlightBytes {
		return []span{{text: line}}, nil
	}
	tokens, next, err := l.tokenise(hideEscapes(line)+"\n", state)
	if err != nil || len(next) > maxLexerDepth {
		return []span{{text: line}}, nil
	}
	// The text comes from the line and not from the tokens, so no lexer can change it.
	for _, token := range tokens {
		size := min(len(token.Value), len(line))
		spans, line = append(spans, span{text: line[:size], look: tokenLook(token.Type)}), line[size:]
	}
	return append(spans, span{text: line}), next
}

// hideEscapes puts a letter of the same size in bytes for each escape, since many lexers take
// exponential time on an unfinished string that is full of them.
func hideEscapes(line string) string {
	hidden := []byte(line)
	for i := 0; i+1 < len(hidden); i++ {
		next := hidden[i+1]
		switch {
		case hidden[i] != '\\':
		case next == '`' || next >= utf8.RuneSelf: // a raw string may end in a backslash
			hidden[i] = 'e'
		default:
			copy(hidden[i:], "é")
		}
	}
	return string(hidden)
}

func (l *lexer) tokenise(line string, state []string) (tokens []chroma.Token, next []string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer func() {
		if fault := recover(); fault != nil { // how chroma reports a rule that goes wrong
			err = fmt.Errorf("highlighting %s: %v", l.file, fault)
		}
	}()
	if l.compiled == nil {
		l.compiled, err = l.load()
		if err != nil {
			return nil, nil, err
		}
	}
	l.resumeAt = state
	tokens, err = chroma.Tokenise(l.compiled, &chroma.TokeniseOptions{State: "root"}, resumeMark+line)
	if err != nil {
		return nil, nil, err
	}
	if chroma.Stringify(tokens...) != line {
		return nil, nil, fmt.Errorf("highlighting %s: the lexer dropped text", l.file)
	}
	return tokens, l.run.Stack, nil
}

func (l *lexer) resume(run *chroma.LexerState) error {
	l.run = run
	if len(l.resumeAt) > 0 {
		run.Stack = slices.Clone(l.resumeAt)
	}
	return nil
}

func (l *lexer) load() (chroma.Lexer, error) {
	data, err := lexerFiles.ReadFile("lexers/" + l.file + ".xml")
	if err != nil {
		return nil, err
	}
	var file struct {
		Config chroma.Config `xml:"config"`
		Rules  chroma.Rules  `xml:"rules"`
	}
	if err := xml.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	file.Config.EnsureNL = false
	rules := file.Rules

	main := "root"
	if l.file == "lua" {
		main = "base" // its root only skips a #! line
	}
	for _, token := range l.long {
		open, end, inside := regexp.QuoteMeta(token.open), regexp.QuoteMeta(token.close), "inside "+token.open
		rules[main] = slices.Insert(rules[main], 0,
			chroma.Rule{Pattern: open + `(?![^\n]*` + end + `)`, Type: token.kind, Mutator: chroma.Push(inside)})
		rules[inside] = []chroma.Rule{
			{Pattern: `[^\n]*?` + end, Type: token.kind, Mutator: chroma.Pop(1)},
			{Pattern: `[^\n]*\n`, Type: token.kind},
		}
	}
	rules["root"] = slices.Insert(rules["root"], 0, chroma.Rule{Pattern: `\x00\n`, Mutator: chroma.MutatorFunc(l.resume)})

	compiled, err := chroma.NewLexer(&file.Config, func() chroma.Rules { return rules })
	if err != nil {
		return nil, err
	}
	// Dockerfiles, makefiles and HTML hold these. Each is compiled only if it is met.
	embedded := chroma.NewLexerRegistry()
	for _, name := range [...]string{"bash", "css", "json", "typescript"} {
		inner, err := chroma.NewXMLLexer(lexerFiles, "lexers/"+name+".xml")
		if err != nil {
			return nil, err
		}
		embedded.Register(inner)
	}
	return compiled.SetRegistry(embedded), nil
}

// tokenLook uses neither yellow nor blue: one is faint on light backgrounds and the other on dark.
func tokenLook(kind chroma.TokenType) look {
	switch kind {
	case chroma.KeywordType, chroma.KeywordConstant, chroma.NameTag, chroma.GenericSubheading:
		return cyan
	case chroma.OperatorWord, chroma.CommentPreproc, chroma.NameDecorator:
		return magenta
	case chroma.GenericInserted, chroma.CommentPreprocFile:
		return green
	case chroma.GenericDeleted:
		return red
	case chroma.GenericHeading:
		return bold
	}
	switch {
	case kind.InCategory(chroma.Keyword):
		return magenta
	case kind.InCategory(chroma.Comment):
		return dim
	case kind.InSubCategory(chroma.String):
		return green
	case kind.InSubCategory(chroma.Number):
		return cyan
	}
	return plain
}
