package compile

import (
	"fmt"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"agentrc/lua/vm/internal/number"
)

func (r *rewriter) expressions(list []ast.Expr) {
	for i, expr := range list {
		list[i] = r.expression(expr)
	}
}

func (r *rewriter) expression(expr ast.Expr) ast.Expr {
	defer r.leave()
	if !r.enter(expr) {
		return expr
	}
	switch e := expr.(type) {
	case *ast.StringExpr:
		r.countConstant(e.Line(), e.Value)
	case *ast.IdentExpr:
		r.countConstant(e.Line(), e.Value)
	case *ast.NumberExpr:
		// The compiler reads 0010 as octal, and what it cannot read as NaN.
		n, ok := number.Parse(e.Value)
		if !ok {
			r.fail(e.Line(), "malformed number near "+quote(strings.TrimSpace(strings.ToValidUTF8(e.Value, ""))))
		}
		e.Value = strconv.FormatFloat(n, 'g', -1, 64)
		r.countConstant(e.Line(), e.Value)
	case *ast.FunctionExpr:
		r.function(e)
	case *ast.TableExpr:
		return r.table(e)
	case *ast.FuncCallExpr:
		if e.Func != nil {
			r.operation(e, &e.Func)
		} else {
			r.countConstant(e.Line(), e.Method)
			r.mark(e, Operand{"method", e.Method}, r.name(e.Receiver))
			e.Receiver = r.expression(e.Receiver)
		}
		r.expressions(e.Args)
	case *ast.AttrGetExpr:
		r.operation(e, &e.Object, &e.Key)
	case *ast.ArithmeticOpExpr:
		if e.Operator == "%" {
			return r.operator(e.Line(), Modulo, e.Lhs, e.Rhs)
		}
		r.operation(e, &e.Lhs, &e.Rhs)
	case *ast.UnaryMinusOpExpr:
		r.operation(e, &e.Expr)
	case *ast.UnaryLenOpExpr:
		return r.operator(e.Line(), Length, e.Expr)
	case *ast.StringConcatOpExpr:
		return r.operator(e.Line(), Concat, chain(e)...)
	case *ast.UnaryNotOpExpr:
		e.Expr = r.expression(e.Expr)
	case *ast.RelationalOpExpr:
		e.Lhs, e.Rhs = r.expression(e.Lhs), r.expression(e.Rhs)
	case *ast.LogicalOpExpr:
		e.Lhs, e.Rhs = r.expression(e.Lhs), r.expression(e.Rhs)
	}
	return expr
}

// operation rewrites the operands of node, and records their names.
func (r *rewriter) operation(node ast.Expr, operands ...*ast.Expr) {
	names := make([]Operand, len(operands))
	for i, operand := range operands {
		names[i] = r.name(*operand)
		*operand = r.expression(*operand)
	}
	r.mark(node, names...)
}

// operator hands an operator that the virtual machine gets wrong to a helper.
func (r *rewriter) operator(line int, helper Helper, operands ...ast.Expr) ast.Expr {
	node := call(line, helper, operands...)
	places := make([]*ast.Expr, len(operands))
	for i := range operands {
		node.Args[i] = single(operands[i])
		places[i] = &node.Args[i]
	}
	r.operation(node, places...)
	return node
}

func call(line int, helper Helper, args ...ast.Expr) *ast.FuncCallExpr {
	return at(line, &ast.FuncCallExpr{Func: at(line, &ast.StringExpr{Value: string(helper)}), Args: args, AdjustRet: true})
}

// chain lists the operands of a .. b .. c.
func chain(e *ast.StringConcatOpExpr) []ast.Expr {
	var operands []ast.Expr
	for {
		operands = append(operands, e.Lhs)
		next, ok := e.Rhs.(*ast.StringConcatOpExpr)
		if !ok {
			return append(operands, e.Rhs)
		}
		e = next
	}
}

func (r *rewriter) function(e *ast.FunctionExpr) {
	r.functions++
	if r.functions > maxFunctions {
		r.fail(e.Line(), fmt.Sprintf("the file has more than %d functions; split it into modules", maxFunctions))
	}
	outer, constants := r.outerLocals, r.constants
	r.outerLocals, r.constants = len(r.locals), nil
	r.block(e.Stmts, e.ParList.Names...)
	r.outerLocals, r.constants = outer, constants
}

// table mends constructors. The compiler stores list items in batches, and
// loses track of them when a keyed field or a call follows a full batch, or
// when there are too many batches. Such a list gets explicit keys.
func (r *rewriter) table(e *ast.TableExpr) ast.Expr {
	const maxBatches = 511
	var items []*ast.Field
	for _, field := range e.Fields {
		if field.Key == nil {
			field.Value, items = r.expression(field.Value), append(items, field)
		} else {
			// Unless it is cut to one value, a last field's call is also taken for a list item.
			field.Key, field.Value = r.expression(field.Key), single(r.expression(field.Value))
		}
	}
	if len(items) < lua.FieldsPerFlush {
		return e
	}
	last := e.Fields[len(e.Fields)-1]
	open := isMultiple(last.Value)
	if !open && len(items) == len(e.Fields) && len(items) <= maxBatches*lua.FieldsPerFlush {
		return e
	}
	integer := func(n int) ast.Expr { return r.expression(at(e.Line(), &ast.NumberExpr{Value: strconv.Itoa(n)})) }
	for i, item := range items {
		item.Key = integer(i + 1)
	}
	if !open {
		return e
	}
	e.Fields = e.Fields[:len(e.Fields)-1]
	return call(e.Line(), Append, e, integer(len(items)-1), last.Value)
}

// isMultiple reports whether expr can yield any number of values.
func isMultiple(expr ast.Expr) bool {
	switch e := expr.(type) {
	case *ast.FuncCallExpr:
		return !e.AdjustRet
	case *ast.Comma3Expr:
		return !e.AdjustRet
	}
	return false
}

// single cuts expr to one value, as parentheses do.
func single(expr ast.Expr) ast.Expr {
	switch e := expr.(type) {
	case *ast.FuncCallExpr:
		e.AdjustRet = true
	case *ast.Comma3Expr:
		e.AdjustRet = true
	}
	return expr
}
