package vm

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/lua/vm/internal/pattern"
)

// search is a pattern at work on a subject, with its latest match.
type search struct {
	*pattern.Matcher
	subject string
	match   pattern.Span
}

func newSearch(L *lua.LState, subject, text string) search {
	return search{Matcher: pattern.New(L.Context(), subject, text), subject: subject}
}

func (s *search) find(L *lua.LState, from int) bool {
	match, found, err := s.Find(from)
	if err != nil {
		fail(L, err.Error())
	}
	s.match = match
	return found
}

// resumeAt is where the next search starts: an empty match must not be found again.
func (s *search) resumeAt() int { return max(s.match.End, s.match.Start+1) }

func (s *search) value(L *lua.LState, span pattern.Span) lua.LValue {
	if span.IsUnfinished() {
		fail(L, "unfinished capture")
	}
	if span.IsPosition() {
		return lua.LNumber(span.Start + 1)
	}
	return lua.LString(slice(L, s.subject, span.Start, span.End))
}

// results are the captures, or the whole match if the pattern has none.
func (s *search) results() []pattern.Span {
	if captures := s.Captures(); len(captures) > 0 {
		return captures
	}
	return []pattern.Span{s.match}
}

func (s *search) push(L *lua.LState, spans []pattern.Span) int {
	for _, span := range spans {
		L.Push(s.value(L, span))
	}
	return len(spans)
}

func searchStart(L *lua.LState, subject string) int {
	return max(0, min(fromStart(optional(L, 3, checkInteger, 1), subject)-1, len(subject)))
}

func stringFind(L *lua.LState) int {
	subject, text := checkString(L, 1), checkString(L, 2)
	from := searchStart(L, subject)
	if L.ToBool(4) || !strings.ContainsAny(text, "^$*+?.([%-") {
		if index := strings.Index(subject[from:], text); index >= 0 {
			return push(L, lua.LNumber(from+index+1), lua.LNumber(from+index+len(text)))
		}
	} else if s := newSearch(L, subject, text); s.find(L, from) {
		return push(L, lua.LNumber(s.match.Start+1), lua.LNumber(s.match.End)) + s.push(L, s.Captures())
	}
	return push(L, lua.LNil)
}

func stringMatch(L *lua.LState) int {
	if s := newSearch(L, checkString(L, 1), checkString(L, 2)); s.find(L, searchStart(L, s.subject)) {
		return s.push(L, s.results())
	}
	return push(L, lua.LNil)
}

func stringGmatch(L *lua.LState) int {
	subject, text, from := checkString(L, 1), checkString(L, 2), 0
	if strings.HasPrefix(text, "^") {
		text = "%" + text // here it is no anchor
	}
	step := func(L *lua.LState) int {
		// Each step has its own search, since the iterator may outlive a context.
		s := newSearch(L, subject, text)
		if !s.find(L, from) {
			return 0
		}
		from = s.resumeAt()
		return s.push(L, s.results())
	}
	return push(L, L.NewClosure(step, lua.LString(subject))) // as an upvalue, the memory limit sees it
}

func stringGsub(L *lua.LState) int {
	s, replacement := newSearch(L, checkString(L, 1), checkString(L, 2)), L.Get(3)
	limit := optional(L, 4, checkInteger, len(s.subject)+1)
	if kind := replacement.Type(); kind != lua.LTTable && kind != lua.LTFunction && !lua.LVCanConvToString(replacement) {
		badArgument(L, 3, "string/function/table expected")
	}
	if s.Anchored() {
		limit = min(limit, 1)
	}
	out := NewBuilder(L)
	copied, count := 0, 0
	for from := 0; count < limit && s.find(L, from); from = s.resumeAt() {
		out.Add(s.subject[copied:s.match.Start])
		if template, ok := ToString(replacement); ok {
			s.expand(L, &out, template)
		} else {
			out.Add(s.lookUp(L, replacement))
		}
		copied, count = s.match.End, count+1
	}
	out.Add(s.subject[copied:])
	return push(L, lua.LString(out.String()), lua.LNumber(count))
}

// expand writes template with %0 to %9 filled in.
func (s *search) expand(L *lua.LState, out *Builder, template string) {
	for {
		literal, rest, escaped := strings.Cut(template, "%")
		out.Add(literal)
		switch {
		case !escaped:
			return
		case rest == "":
			out.Add("\x00") // lua5.1 reads the end of its C string
			return
		case rest[0] == '0':
			out.Add(s.subject[s.match.Start:s.match.End])
		case '1' <= rest[0] && rest[0] <= '9':
			results, index := s.results(), int(rest[0]-'1')
			if index >= len(results) {
				fail(L, "invalid capture index")
			}
			text, _ := ToString(s.value(L, results[index]))
			out.Add(text)
		default:
			out.Add(rest[:1])
		}
		template = rest[1:]
	}
}

// lookUp asks a table or a function for the replacement.
func (s *search) lookUp(L *lua.LState, source lua.LValue) string {
	CheckContext(L) // a library function runs no instruction
	if source.Type() == lua.LTTable {
		L.Push(L.GetTable(source, s.value(L, s.results()[0])))
	} else {
		L.Push(source)
		L.Call(s.push(L, s.results()), 1)
	}
	value := L.Get(-1)
	L.Pop(1)
	if lua.LVIsFalse(value) {
		return s.subject[s.match.Start:s.match.End]
	}
	text, ok := ToString(value)
	if !ok {
		fail(L, "invalid replacement value (a "+value.Type().String()+")")
	}
	return text
}
