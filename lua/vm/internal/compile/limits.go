package compile

import (
	"bytes"
	"fmt"

	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"
)

// Nothing can interrupt the parser or the compiler, so these bound what they are given.
const (
	// maxTokens: the parser may hold a kilobyte for each.
	maxTokens = 500_000
	// maxLevels: the compiler recurses for each. lua5.1 allows 200, but does not count those of a+b+c or elseif.
	maxLevels = 2000
	// maxFunctions: the compiler holds 12 KB for each.
	maxFunctions = 10_000
	// maxConstants is for one function, whose constants the compiler searches one by one at each use.
	maxConstants = 30_000

	dataHint = "; keep large data in JSON"
)

func checkTokens(source []byte) error {
	if len(source) <= maxTokens {
		return nil
	}
	scanner, lexer := parse.NewScanner(bytes.NewReader(source), ""), &parse.Lexer{}
	for range maxTokens + 1 {
		if token, unreadable := scanner.Scan(lexer); unreadable != nil || token.Type == parse.EOF {
			return nil //nolint:nilerr // the parser stops there too, and says why
		}
	}
	return lineError(scanner.Pos.Line, fmt.Sprintf("the file has more than %d tokens%s", maxTokens, dataHint))
}

// enter goes one level down, unless the chunk is refused. The caller comes back up either way.
func (r *rewriter) enter(node ast.PositionHolder) bool {
	r.levels++
	if r.levels > maxLevels {
		r.fail(node.Line(), fmt.Sprintf("the code nests deeper than %d levels", maxLevels))
	}
	return r.err == nil
}

func (r *rewriter) leave() { r.levels-- }

func (r *rewriter) countConstant(line int, text string) {
	if r.constants == nil {
		r.constants = map[string]struct{}{}
	}
	r.constants[text] = struct{}{}
	if len(r.constants) > maxConstants {
		r.fail(line, fmt.Sprintf("a function has more than %d different strings, numbers and names%s",
			maxConstants, dataHint))
	}
}
