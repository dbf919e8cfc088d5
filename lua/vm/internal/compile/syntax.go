package compile

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"
)

// explain words a parse error. The parser says only "syntax error", and gives
// no line at the end of the source, so the tokens are read again for context.
func explain(err *parse.Error, source []byte) error {
	var open []ast.Token
	var previous ast.Token
	scanner := parse.NewScanner(bytes.NewReader(source), "")
	for {
		line := scanner.Pos.Line
		token, unreadable := scanner.Scan(&parse.Lexer{})
		switch {
		case unreadable != nil:
			// A token has no position if it was a comment that failed.
			return badToken(err, cmp.Or(token.Pos.Line, commentLine(source, line)), source)
		case token.Type == parse.EOF:
			return lineError(max(1, previous.Pos.Line), expected(open)+" near '<eof>'")
		case scanner.Pos.Line == err.Pos.Line && scanner.Pos.Column >= err.Pos.Column:
			return lineError(token.Pos.Line, unexpected(previous, token, open))
		}
		open, previous = nest(open, token), token
	}
}

// commentLine returns the first line, from the given one on, that opens a long comment.
func commentLine(source []byte, from int) int {
	for i, line := range bytes.Split(source, []byte("\n")) {
		if i+1 >= from && (bytes.Contains(line, []byte("--[[")) || bytes.Contains(line, []byte("--[="))) {
			return i + 1
		}
	}
	return max(1, from)
}

func badToken(err *parse.Error, line int, source []byte) error {
	message := strings.ToLower(err.Message)
	switch {
	case strings.Contains(message, "multiline comment") && err.Pos.Line != parse.EOF:
		return lineError(err.Pos.Line, "'--[=' must open a long comment; for a plain one, put a space after '--'")
	case strings.Contains(message, "multiline comment"):
		return lineError(line, "unfinished long comment")
	case strings.Contains(message, "token"):
		return lineError(line, "unexpected symbol near "+quote(symbolAt(err, source)))
	}
	return lineError(line, strings.Replace(message, "unterminated", "unfinished", 1)+" near "+quote(err.Token))
}

// symbolAt returns the whole character, such as a curly quote, of which the
// scanner saw one byte.
func symbolAt(err *parse.Error, source []byte) string {
	lines := bytes.Split(source, []byte("\n"))
	row, column := err.Pos.Line-1, err.Pos.Column-1
	if row >= 0 && row < len(lines) && column >= 0 && column < len(lines[row]) {
		symbol, _ := utf8.DecodeRune(lines[row][column:])
		return string(symbol)
	}
	return err.Token
}

func unexpected(previous, token ast.Token, open []ast.Token) string {
	near := " near " + quote(token.Str)
	inTable := len(open) > 0 && open[len(open)-1].Type == '{'
	switch {
	case token.Type == parse.TGoto:
		return "syntax error" + near + ", which is a reserved word"
	case inTable && endsValue(previous) && (token.Type == parse.TIdent || token.Type == parse.TString):
		return expected(open) + near + "; is a comma missing?"
	case endsValue(previous) && isCloser(token) && len(nest(open, token)) == len(open):
		return expected(open) + near
	}
	return "syntax error" + near
}

func endsValue(token ast.Token) bool {
	switch token.Type {
	case parse.TIdent, parse.TString, parse.TNumber, parse.TTrue, parse.TFalse, parse.TNil:
		return true
	}
	return isCloser(token)
}

func isCloser(token ast.Token) bool {
	return token.Type == parse.TEnd || token.Type == ')' || token.Type == ']' || token.Type == '}'
}

func expected(open []ast.Token) string {
	if len(open) == 0 {
		return "syntax error"
	}
	opener := open[len(open)-1]
	return fmt.Sprintf("'%s' expected (to close '%s' at line %d)", closer(opener), opener.Str, opener.Pos.Line)
}

// nest keeps the stack of the tokens that are not closed yet.
func nest(open []ast.Token, token ast.Token) []ast.Token {
	switch {
	case closer(token) != "":
		return append(open, token)
	case len(open) > 0 && token.Type != parse.TString && token.Str == closer(open[len(open)-1]):
		return open[:len(open)-1]
	}
	return open
}

func closer(opener ast.Token) string {
	switch opener.Type {
	case parse.TFunction, parse.TIf, parse.TDo:
		return "end"
	case parse.TRepeat:
		return "until"
	case '(':
		return ")"
	case '[':
		return "]"
	case '{':
		return "}"
	}
	return ""
}

// quote shows the start of a token, with what cannot be seen escaped.
func quote(token string) string {
	quoted := fmt.Sprintf("%.40q", token)
	return "'" + quoted[1:len(quoted)-1] + "'"
}
