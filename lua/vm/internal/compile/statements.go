package compile

import (
	"strconv"

	"github.com/yuin/gopher-lua/ast"
)

// rewriter walks one chunk. The locals that it adds have names in parentheses,
// which no source can spell.
type rewriter struct {
	// locals are those in scope; the first outerLocals belong to enclosing functions.
	locals      []string
	outerLocals int
	functions   int
	sites       []site
	err         error
	levels      int
	// constants are those of the innermost function.
	constants map[string]struct{}
}

func (r *rewriter) fail(line int, message string) {
	if r.err == nil {
		r.err = lineError(line, message)
	}
}

// at puts a new node on a line.
func at[N ast.PositionHolder](line int, node N) N {
	node.SetLine(line)
	node.SetLastLine(line)
	return node
}

func variable(line int, name string) ast.Expr { return at(line, &ast.IdentExpr{Value: name}) }

// block rewrites statements in a scope of their own, which starts with names.
func (r *rewriter) block(statements []ast.Stmt, names ...string) []ast.Stmt {
	outer := len(r.locals)
	r.locals = append(r.locals, names...)
	r.statements(statements)
	r.locals = r.locals[:outer]
	return statements
}

func (r *rewriter) statements(statements []ast.Stmt) {
	for i, statement := range statements {
		statements[i] = r.statement(statement)
	}
}

func (r *rewriter) statement(statement ast.Stmt) ast.Stmt {
	defer r.leave()
	if !r.enter(statement) {
		return statement
	}
	switch s := statement.(type) {
	case *ast.AssignStmt:
		return r.assignment(s)
	case *ast.FuncDefStmt:
		return r.assignment(definition(s))
	case *ast.LocalAssignStmt:
		r.declaration(s)
	case *ast.FuncCallStmt:
		s.Expr = r.expression(s.Expr)
	case *ast.ReturnStmt:
		r.expressions(s.Exprs)
	case *ast.DoBlockStmt:
		r.block(s.Stmts)
	case *ast.IfStmt:
		s.Condition = r.expression(s.Condition)
		r.block(s.Then)
		r.block(s.Else)
	case *ast.WhileStmt:
		r.whileLoop(s)
	case *ast.RepeatStmt:
		r.repeatLoop(s)
	case *ast.NumberForStmt:
		r.numericLoop(s)
	case *ast.GenericForStmt:
		r.genericLoop(s)
	case *ast.GotoStmt, *ast.LabelStmt:
		// gopher-lua has them, but a goto detaches every upvalue of its function.
		r.fail(s.Line(), "Lua 5.1 has no goto or labels; use if, or break out of a 'repeat ... until true'")
	}
	return statement
}

// definition turns "function a.b:c() end" into the assignment that it stands for.
func definition(s *ast.FuncDefStmt) *ast.AssignStmt {
	line, target := s.Line(), s.Name.Func
	if target == nil {
		target = at(line, &ast.AttrGetExpr{Object: s.Name.Receiver, Key: at(line, &ast.StringExpr{Value: s.Name.Method})})
		s.Func.ParList.Names = append([]string{"self"}, s.Func.ParList.Names...)
	}
	return at(line, &ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: []ast.Expr{s.Func}})
}

func (r *rewriter) declaration(s *ast.LocalAssignStmt) {
	// The parser gives a last line only to "local function f".
	if s.LastLine() != 0 {
		r.locals = append(r.locals, s.Names...)
		r.expressions(s.Exprs)
		return
	}
	r.expressions(s.Exprs)
	r.locals = append(r.locals, s.Names...)
	// The compiler takes "local f = function" for "local function f", which hides
	// an outer f from the body. A spare value stops that.
	if len(s.Exprs) == 1 {
		if _, ok := s.Exprs[0].(*ast.FunctionExpr); ok {
			s.Exprs = append(s.Exprs, at(s.Line(), &ast.NilExpr{}))
		}
	}
}

// assignment evaluates everything into fresh locals before it assigns, from the
// right. The compiler writes into a target while later values still need it.
func (r *rewriter) assignment(s *ast.AssignStmt) ast.Stmt {
	r.expressions(s.Lhs)
	r.expressions(s.Rhs)
	if isPlainAssignment(s) {
		return s
	}
	line := s.Line()
	places, values := at(line, &ast.LocalAssignStmt{}), at(line, &ast.LocalAssignStmt{Exprs: s.Rhs})
	hold := func(expr ast.Expr) ast.Expr {
		name := "(place " + strconv.Itoa(len(places.Names)) + ")"
		places.Names, places.Exprs = append(places.Names, name), append(places.Exprs, single(expr))
		return variable(line, name)
	}
	stores := make([]ast.Stmt, len(s.Lhs))
	for i, target := range s.Lhs {
		if field, ok := target.(*ast.AttrGetExpr); ok {
			field.Object = hold(field.Object)
			if _, constant := field.Key.(*ast.StringExpr); !constant {
				field.Key = hold(field.Key)
			}
		}
		name := "(value " + strconv.Itoa(i) + ")"
		values.Names = append(values.Names, name)
		stores[len(stores)-1-i] = at(line, &ast.AssignStmt{Lhs: []ast.Expr{target}, Rhs: []ast.Expr{variable(line, name)}})
	}
	return at(line, &ast.DoBlockStmt{Stmts: append([]ast.Stmt{places, values}, stores...)})
}

func isPlainAssignment(s *ast.AssignStmt) bool {
	if len(s.Lhs) > 1 || len(s.Rhs) > 1 {
		return false
	}
	if field, ok := s.Lhs[0].(*ast.AttrGetExpr); ok {
		switch field.Object.(type) {
		case *ast.IdentExpr, *ast.AttrGetExpr, *ast.FuncCallExpr:
			return true
		}
		return false
	}
	switch value := s.Rhs[0].(type) {
	case *ast.LogicalOpExpr, *ast.Comma3Expr:
		return false
	case *ast.FuncCallExpr:
		return !value.AdjustRet
	}
	return true
}
