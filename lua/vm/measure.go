package vm

import (
	"reflect"
	"unsafe"

	lua "github.com/yuin/gopher-lua"
)

// What gopher-lua's values take on the heap, roughly, in bytes.
const (
	slotSize   = 16 // one place in a list, or one register
	numberSize = 8
	objectSize = 96   // a table, function or userdata with nothing in it
	hashSize   = 2500 // a table that began empty gets room for 32 keys with its first
	codeSize   = 1000
	keySize    = 190
	threadSize = 24 << 10
	// Shorter strings are counted at each use, which is cheaper than remembering them.
	sharedStringLength = 32
)

// gopher-lua exports none of these fields, but lets reflection read them.
var (
	tableList   = fieldIndex[lua.LTable]("array")
	tableKeys   = fieldIndex[lua.LTable]("keys")
	threadStack = fieldIndex[lua.LState]("reg")
)

func fieldIndex[T any](name string) int {
	field, _ := reflect.TypeFor[T]().FieldByName(name)
	return field.Index[0]
}

func valuesIn(field reflect.Value) []lua.LValue {
	return *(*[]lua.LValue)(field.Addr().UnsafePointer())
}

// heldBytes estimates the size of all that the running code can reach: the
// globals, its own variables and those of its callers. It needs the lock.
func heldBytes(a *activation) uint64 {
	m := measurer{seen: addressSet{}}
	m.add(a.thread.G.Global)
	m.add(a.thread.G.Registry)
	for thread := a.thread; thread != nil; thread = activationOf(thread).caller {
		m.add(thread)
	}
	for len(m.pending) > 0 {
		last := len(m.pending) - 1
		object := m.pending[last]
		m.pending = m.pending[:last]
		m.addContent(object)
	}
	return uint64(m.bytes)
}

type measurer struct {
	bytes int
	seen  addressSet
	// pending holds the objects whose content is yet to be counted. A long chain would overflow a recursion.
	pending []lua.LValue
}

// addressSet has a bit for each word of the heap, in pages. A map with an entry
// for each of ten million tables would be too slow, and too large itself.
type addressSet map[uintptr]*[pageWords / 64]uint64

const pageWords = 1 << 13

// insert adds address, and reports whether it is new.
func (s addressSet) insert(address unsafe.Pointer) bool {
	word := uintptr(address) / 8
	page := s[word/pageWords]
	if page == nil {
		page = new([pageWords / 64]uint64)
		s[word/pageWords] = page
	}
	bits, bit := &page[word%pageWords/64], uint64(1)<<(word%64)
	isNew := *bits&bit == 0
	*bits |= bit
	return isNew
}

// firstVisit reports whether address is not nil and has not been counted, and remembers it.
func (m *measurer) firstVisit(address unsafe.Pointer) bool {
	return address != nil && m.seen.insert(address)
}

func (m *measurer) add(value lua.LValue) {
	switch typed := value.(type) {
	case lua.LNumber:
		m.bytes += numberSize
	case lua.LString:
		if len(typed) < sharedStringLength || m.firstVisit(unsafe.Pointer(unsafe.StringData(string(typed)))) {
			m.bytes += slotSize + len(typed)
		}
	case *lua.LTable, *lua.LFunction, *lua.LUserData, *lua.LState:
		if m.firstVisit(reflect.ValueOf(value).UnsafePointer()) {
			m.bytes += objectSize
			m.pending = append(m.pending, value)
		}
	}
}

func (m *measurer) addList(values []lua.LValue) {
	m.bytes += cap(values) * slotSize
	for _, value := range values {
		m.add(value)
	}
}

func (m *measurer) addContent(object lua.LValue) {
	switch object := object.(type) {
	case *lua.LTable:
		m.addTable(object)
	case *lua.LFunction:
		m.add(object.Env)
		m.addCode(object.Proto)
		for _, upvalue := range object.Upvalues {
			if upvalue != nil {
				m.add(upvalue.Value())
			}
		}
	case *lua.LUserData:
		m.add(object.Metatable)
	case *lua.LState:
		m.addThread(object)
	}
}

func (m *measurer) addTable(t *lua.LTable) {
	fields := reflect.ValueOf(t).Elem()
	m.add(t.Metatable)
	m.bytes += fields.Field(tableList).Cap() * slotSize
	t.ForEach(func(_, value lua.LValue) { m.add(value) })
	// A table keeps every key that it has ever had, even one whose value is nil again.
	keys := valuesIn(fields.Field(tableKeys))
	if len(keys) > 0 {
		m.bytes += hashSize + len(keys)*keySize
	}
	for _, key := range keys {
		m.add(key)
	}
}

func (m *measurer) addCode(proto *lua.FunctionProto) {
	if !m.firstVisit(unsafe.Pointer(proto)) {
		return
	}
	m.bytes += codeSize + len(proto.Code)*slotSize
	m.addList(proto.Constants)
	for _, inner := range proto.FunctionPrototypes {
		m.addCode(inner)
	}
}

func (m *measurer) addThread(thread *lua.LState) {
	if stack := reflect.ValueOf(thread).Elem().Field(threadStack); !stack.IsNil() {
		m.bytes += threadSize
		m.addList(valuesIn(stack.Elem().FieldByName("array")))
	} else if co := activationOf(thread).coroutine; co != nil { // a coroutine's handle has no stack
		m.add(co.body)
		if co.status != dead {
			m.add(co.thread)
		}
	}
}
