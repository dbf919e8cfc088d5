// Package compile turns source into gopher-lua's bytecode. That library's
// compiler gets several ordinary constructs wrong, so between parsing and
// compiling each is rewritten into a form that it gets right.
package compile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"

	"agentrc/internal/text"
)

// Helper names a Go function that rewritten code calls.
type Helper string

// Each helper enters the bytecode as a string constant, which is then swapped
// for the function. A global would not survive setfenv.
const (
	// Concat joins its arguments, as a chain of ".." does.
	Concat Helper = "\x00\xffconcat"
	// Length is the "#" operator.
	Length Helper = "\x00\xfflength"
	// Modulo is the "%" operator.
	Modulo Helper = "\x00\xffmodulo"
	// LoopBound takes a bound of a numeric "for" and its name, and returns a number.
	LoopBound Helper = "\x00\xffbound"
	// Pass returns its arguments.
	Pass Helper = "\x00\xffpass"
	// Append takes a table, a count and values, stores those after count, and returns the table.
	Append Helper = "\x00\xffappend"
)

// Source compiles a chunk. An error reads "name:line: what".
func Source(name string, source []byte, helpers map[Helper]*lua.LFunction) (*lua.FunctionProto, error) {
	source = text.UTF8(source)
	if bytes.HasPrefix(source, []byte("#")) {
		source = append([]byte("--"), source...)
	}
	if err := checkTokens(source); err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	chunk, err := parse.Parse(bytes.NewReader(source), name)
	if syntax, ok := errors.AsType[*parse.Error](err); ok {
		err = explain(syntax, source)
	}
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	r := &rewriter{}
	chunk = r.block(chunk)
	if r.err != nil {
		return nil, fmt.Errorf("%s:%w", name, r.err)
	}
	proto, err := lua.Compile(chunk, name)
	if refused, ok := errors.AsType[*lua.CompileError](err); ok {
		err = lineError(max(1, refused.Line), refused.Message)
	}
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	r.finish(proto, helpers)
	return proto, nil
}

func lineError(line int, message string) error { return fmt.Errorf("%d: %s", line, message) }

// finish puts helpers and line numbers in place of their stand-ins.
func (r *rewriter) finish(proto *lua.FunctionProto, helpers map[Helper]*lua.LFunction) {
	for i, constant := range proto.Constants {
		if name, ok := constant.(lua.LString); ok && helpers[Helper(name)] != nil {
			proto.Constants[i] = helpers[Helper(name)]
		}
	}
	// The compiler leaves each function, however small, holding 12 KB.
	proto.Code = slices.Clone(proto.Code)
	proto.DbgSourcePositions = slices.Clone(proto.DbgSourcePositions)
	r.resolveSites(proto)
	for _, inner := range proto.FunctionPrototypes {
		r.finish(inner, helpers)
	}
}
