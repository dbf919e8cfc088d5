package vm

import (
	"iter"
	"reflect"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/lua/vm/internal/compile"
)

const maxTraceback = 10

// frame is a call in progress. Its fn is nil if a tail call has replaced it.
type frame struct {
	fn    *lua.LFunction
	debug *lua.Debug
	// pc is the instruction being run.
	pc int
	// tailCalls counts the frames that this one has replaced.
	tailCalls int
}

// frames lists the calls in progress, innermost first, going on through the
// threads that wait for L.
func frames(L *lua.LState) iter.Seq[frame] {
	return func(yield func(frame) bool) {
		for thread := L; thread != nil; thread = activationOf(thread).caller {
			for level := 0; ; level++ {
				debug, ok := thread.GetStack(level)
				if !ok {
					break
				}
				fn, _ := thread.GetInfo("f", debug, lua.LNil)
				// gopher-lua exports neither number, but lets reflection read them.
				hidden := reflect.ValueOf(debug).Elem().FieldByName("frame").Elem()
				pc, tailCalls := int(hidden.FieldByName("Pc").Int()), int(hidden.FieldByName("TailCall").Int())
				if !yield(frame{fn.(*lua.LFunction), debug, max(0, pc-1), tailCalls}) {
					return
				}
				level += tailCalls
			}
		}
	}
}

// frameAt counts levels as Lua does: 0 is the running function, 1 its caller.
func frameAt(L *lua.LState, level int) (frame, bool) {
	for f := range frames(L) {
		if level == 0 {
			return f, true
		}
		level -= 1 + f.tailCalls
		if level < 0 {
			return frame{}, true
		}
	}
	return frame{}, false
}

func (f frame) isLua() bool { return f.fn != nil && !f.fn.IsG }

func (f frame) line() int { return f.fn.Proto.DbgSourcePositions[f.pc] }

// position is "file:line", or empty for a frame that has none.
func (f frame) position() string {
	if !f.isLua() {
		return ""
	}
	return f.fn.Proto.SourceName + ":" + strconv.Itoa(f.line())
}

func (f frame) opcode() int { return int(f.fn.Proto.Code[f.pc] >> 26) }

func (f frame) operand(index int) compile.Operand {
	if !f.isLua() {
		return noName
	}
	return compile.OperandAt(f.fn.Proto, f.pc, index)
}

// callee is the name by which f is calling a function.
func (f frame) callee() compile.Operand {
	if !f.isLua() || f.opcode() != lua.OP_CALL && f.opcode() != lua.OP_TAILCALL {
		return noName
	}
	return f.operand(0)
}

// Where returns the "file:line" of the nearest Lua code that called the running
// Go function, or "" if there is none. The line is the one where the call starts.
func Where(L *lua.LState) string {
	for f := range frames(L) {
		if f.isLua() {
			return f.position()
		}
	}
	return ""
}

// traceback lists the innermost Lua frames, after skipping some of any kind.
func traceback(L *lua.LState, skip int) []string {
	var lines []string
	var called frame
	describe := func(caller frame) {
		if called.isLua() {
			lines = append(lines, called.position()+": in "+functionName(called, caller))
		}
	}
	for f := range frames(L) {
		skip--
		if skip >= 0 {
			continue
		}
		if len(lines) == maxTraceback {
			return append(lines, "...")
		}
		describe(f)
		called = f
	}
	describe(frame{})
	return lines
}

func functionName(called, caller frame) string {
	proto := called.fn.Proto
	if proto.LineDefined == 0 {
		return "main chunk"
	}
	if name := caller.callee().Name; name != "" && called.tailCalls == 0 {
		return "function '" + name + "'"
	}
	return "function <" + proto.SourceName + ":" + strconv.Itoa(proto.LineDefined) + ">"
}

// hasPosition reports whether message starts with something like "file:line:".
func hasPosition(message string) bool {
	head, _, _ := strings.Cut(message, ": ")
	file := strings.TrimRight(head, "0123456789")
	return file != head && head != message && strings.HasSuffix(file, ":") && !strings.Contains(file, "\n")
}
