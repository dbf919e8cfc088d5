package vm

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/permissions/trust"
)

// loadLibrary has the functions that compile code.
type loadLibrary struct{ vm *VM }

func openLoading(v *VM) {
	lib := loadLibrary{v}
	L := v.root
	modules := &modules{vm: v, preload: L.CreateTable(0, 0), loading: map[string]chan struct{}{}}
	library{
		"dofile":     lib.doFile,
		"load":       lib.loadPieces,
		"loadfile":   lib.loadFile,
		"loadstring": lib.loadString,
		"module":     modules.declare,
		"require":    modules.require,
	}.fill(L, L.G.Global)
	pkg := v.register("package", library{"seeall": seeAll})
	pkg.RawSetString("loaded", v.loaded())
	pkg.RawSetString("preload", modules.preload)
	pkg.RawSetString("path", lua.LString(""))
	pkg.RawSetString("cpath", lua.LString(""))
	pkg.RawSetString("config", lua.LString("/\n;\n?\n!\n-"))
}

// loaded returns package.loaded, from where gopher-lua keeps it too.
func (v *VM) loaded() *lua.LTable {
	return v.root.FindTable(v.root.G.Registry, "_LOADED", 16).(*lua.LTable)
}

// pushChunk returns the compiled function, or nil and the error.
func (lib loadLibrary) pushChunk(L *lua.LState, name, source string) int {
	const copies = 8 // what scanning a long literal twice takes
	reserve(L, copies*len(source))
	fn, err := lib.vm.Load(L, name, []byte(source))
	if err != nil {
		return push(L, lua.LNil, lua.LString(err.Error()))
	}
	return push(L, fn)
}

// shortName is how error messages show the chunk name given to load.
func shortName(name string) string {
	const maxShown = 43
	if strings.HasPrefix(name, "=") || strings.HasPrefix(name, "@") {
		return name[1:]
	}
	end := min(len(name), maxShown, strings.IndexAny(name+"\n", "\r\n"))
	if end < len(name) {
		name = name[:end] + "..."
	}
	return `[string "` + name + `"]`
}

func (lib loadLibrary) loadString(L *lua.LState) int {
	source := checkString(L, 1)
	return lib.pushChunk(L, shortName(optional(L, 2, checkString, source)), source)
}

func (lib loadLibrary) loadPieces(L *lua.LState) int {
	reader, name := checkFunction(L, 1), optional(L, 2, checkString, "=(load)")
	source := NewBuilder(L)
	for {
		results, failed := lib.vm.try(below(L), reader)
		if failed != nil {
			CheckContext(L)
			return push(L, lua.LNil, failed.value)
		}
		if len(results) == 0 || results[0] == lua.LNil || results[0] == lua.LString("") {
			return lib.pushChunk(L, shortName(name), source.String())
		}
		piece, ok := ToString(results[0])
		if !ok {
			return push(L, lua.LNil, lua.LString(located(Where(L), "reader function must return a string")))
		}
		source.Add(piece)
	}
}

func (lib loadLibrary) loadFile(L *lua.LState) int {
	if L.Get(1) == lua.LNil {
		return lib.pushChunk(L, "stdin", "")
	}
	name := checkString(L, 1)
	source, err := trust.ReadNamed(lib.vm.path(L, name))
	if err != nil {
		return push(L, lua.LNil, lua.LString("cannot open "+name+": "+reason(err)))
	}
	return lib.pushChunk(L, name, string(source))
}

func (lib loadLibrary) doFile(L *lua.LState) int {
	L.SetTop(1)
	if lib.loadFile(L) > 1 {
		throw(L, L.Get(-1))
	}
	L.Call(0, lua.MultRet)
	return L.GetTop() - 1
}

// modules is the state of require.
type modules struct {
	vm      *VM
	preload *lua.LTable
	// loading has a channel for each module that is running, closed when it ends.
	loading map[string]chan struct{}
}

func (m *modules) require(L *lua.LState) int {
	name, loaded := checkString(L, 1), m.vm.loaded()
	m.await(L, name)
	if module := loaded.RawGetString(name); lua.LVAsBool(module) {
		return push(L, module)
	}
	loader, done := m.find(L, name), make(chan struct{})
	a := below(L)
	a.module, m.loading[name] = name, done
	results, failed := m.vm.try(a, loader, lua.LString(name))
	delete(m.loading, name)
	close(done)
	switch {
	case failed != nil:
		loaded.RawSetString(name, lua.LNil)
		throw(L, failed.value)
	case len(results) > 0 && results[0] != lua.LNil:
		loaded.RawSetString(name, results[0])
	case loaded.RawGetString(name) == lua.LNil:
		loaded.RawSetString(name, lua.LTrue)
	}
	return push(L, loaded.RawGetString(name))
}

// await waits while another goroutine loads name, so that a module runs once.
func (m *modules) await(L *lua.LState, name string) {
	for done := m.loading[name]; done != nil; done = m.loading[name] {
		// A module that has published itself early may be required by those that it requires.
		if lua.LVAsBool(m.vm.loaded().RawGetString(name)) {
			return
		}
		for thread := L; thread != nil; thread = activationOf(thread).caller {
			if activationOf(thread).module == name {
				fail(L, "loop or previous error loading module '"+name+"'")
			}
		}
		ctx := L.Context()
		m.vm.Unlocked(func() {
			select {
			case <-done:
			case <-ctx.Done():
			}
		})
		CheckContext(L)
	}
}

func (m *modules) find(L *lua.LState, name string) lua.LValue {
	if loader := L.GetField(m.preload, name); loader != lua.LNil {
		return loader
	}
	if m.vm.options.Module == nil {
		fail(L, "module '"+name+"' not found")
	}
	chunkName, source, err := m.vm.options.Module(name)
	if err != nil {
		fail(L, "module '"+name+"' not found: "+err.Error())
	}
	loader, err := m.vm.Load(L, chunkName, source)
	if err != nil {
		throw(L, lua.LString(err.Error()))
	}
	return loader
}

// declare is module(name, ...).
func (m *modules) declare(L *lua.LState) int {
	name, loaded := checkString(L, 1), m.vm.loaded()
	module, ok := loaded.RawGetString(name).(*lua.LTable)
	if !ok {
		module, ok = L.FindTable(L.G.Global, name, 1).(*lua.LTable)
		if !ok {
			fail(L, "name conflict for module '"+name+"'")
		}
		loaded.RawSetString(name, module)
	}
	module.RawSetString("_M", module)
	module.RawSetString("_NAME", lua.LString(name))
	module.RawSetString("_PACKAGE", lua.LString(name[:strings.LastIndex(name, ".")+1]))
	caller, _ := frameAt(L, 1)
	if !caller.isLua() {
		fail(L, "'module' not called from a Lua function")
	}
	caller.fn.Env = module
	for _, option := range arguments(L, 2) {
		callOne(L, option, module)
	}
	return 0
}

func seeAll(L *lua.LState) int {
	module := checkTable(L, 1)
	if module.Metatable == lua.LNil {
		module.Metatable = L.CreateTable(0, 1)
	}
	L.SetField(module.Metatable, "__index", L.G.Global)
	return 0
}
