package vm

import (
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/suggest"
	"agentrc/lua/vm/internal/compile"
)

var noName compile.Operand

// reword gives an error of the virtual machine, raised in frame f, the words of
// lua5.1, which name the variable at fault.
func reword(L *lua.LState, f frame, message string) string {
	instruction := f.fn.Proto.Code[f.pc]
	register := func(index uint32) lua.LValue {
		_, value := L.GetLocal(f.debug, int(index)+1)
		return value
	}
	if rest, ok := strings.CutPrefix(message, "attempt to index a non-table object("); ok {
		kind, _, _ := strings.Cut(rest, ")")
		if f.opcode() == lua.OP_SELF {
			return misuse("index", f.operand(1), kind)
		}
		return misuse("index", f.operand(0), kind)
	}
	if _, kinds, ok := strings.Cut(message, " operation between "); ok {
		left, right, _ := strings.Cut(kinds, " and ")
		if left == "number" {
			return misuse(doArithmetic, f.operand(1), right)
		}
		return misuse(doArithmetic, f.operand(0), left)
	}
	if kinds, ok := strings.CutPrefix(message, "attempt to compare "); ok {
		if left, right, _ := strings.Cut(kinds, " with "); left == right {
			return "attempt to compare two " + left + " values"
		}
	}
	switch message {
	case "attempt to call a non-function object":
		return badCall(L, f, register(instruction>>18&0xff))
	case "__unm undefined":
		return misuse(doArithmetic, f.operand(0), register(instruction&0x1ff).Type().String())
	case "registry overflow":
		return "stack overflow"
	case "too many recursions in gettable", "too many recursions in settable":
		return "loop in " + strings.TrimPrefix(message, "too many recursions in ")
	}
	return message
}

const doArithmetic = "perform arithmetic on"

func misuse(action string, operand compile.Operand, kind string) string {
	if operand == noName {
		return fmt.Sprintf("attempt to %s a %s value", action, kind)
	}
	return fmt.Sprintf("attempt to %s %s '%s' (a %s value)", action, operand.Kind, operand.Name, kind)
}

// badCall suggests the nearest global function for an undefined one.
func badCall(L *lua.LState, f frame, called lua.LValue) string {
	callee := f.callee()
	if callee.Kind == "global" && called == lua.LNil {
		known := globalFunctions(L, f.fn.Env)
		if _, near := suggest.Nearest(callee.Name, known); near {
			return suggest.Unknown("function", callee.Name, known).Error()
		}
	}
	return misuse("call", callee, called.Type().String())
}

// globalFunctions lists what can be called in env, and in the tables that it inherits from.
func globalFunctions(L *lua.LState, env *lua.LTable) []string {
	var names []string
	for depth := 0; env != nil && depth < lua.MaxTableGetLoop; depth++ {
		env.ForEach(func(key, value lua.LValue) {
			if name, ok := key.(lua.LString); ok && isCallable(L, value) {
				names = append(names, string(name))
			}
		})
		env, _ = L.GetMetaField(env, "__index").(*lua.LTable)
	}
	return names
}
