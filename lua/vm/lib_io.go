package vm

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"syscall"

	lua "github.com/yuin/gopher-lua"
)

// ioLibrary holds the default files of io.read and io.write.
type ioLibrary struct {
	vm            *VM
	methods       *lua.LTable
	input, output *lua.LUserData
}

func openIO(v *VM) {
	lib := &ioLibrary{vm: v}
	lib.methods = library{
		"close":      func(L *lua.LState) int { return lib.close(L, checkFile(L)) },
		"flush":      func(L *lua.LState) int { checkFile(L); return push(L, lua.LTrue) },
		"lines":      func(L *lua.LState) int { return lib.lines(L, checkFile(L), false) },
		"read":       func(L *lua.LState) int { return lib.read(L, checkFile(L), 2) },
		"seek":       lib.seek,
		"setvbuf":    func(L *lua.LState) int { checkFile(L); return push(L, lua.LTrue) },
		"write":      func(L *lua.LState) int { return lib.write(L, checkFile(L), 2) },
		"__tostring": describeFile,
	}.table(v.root)
	lib.methods.RawSetString("__index", lib.methods)
	lib.input = lib.handle(&file{source: strings.NewReader("")})
	lib.output = lib.handle(&file{sink: v.output, stdout: true})

	functions := v.register("io", library{
		"close": func(L *lua.LState) int {
			if L.GetTop() == 0 {
				L.Push(lib.output)
			}
			return lib.close(L, checkFile(L))
		},
		"flush":   func(L *lua.LState) int { return push(L, lua.LTrue) },
		"input":   func(L *lua.LState) int { return lib.redirect(L, &lib.input, "r") },
		"lines":   lib.linesOfName,
		"open":    lib.open,
		"output":  func(L *lua.LState) int { return lib.redirect(L, &lib.output, "w") },
		"popen":   lib.popen,
		"read":    func(L *lua.LState) int { return lib.read(L, defaultFile(L, lib.input, "input"), 1) },
		"tmpfile": lib.tmpFile,
		"type":    fileType,
		"write":   func(L *lua.LState) int { return lib.write(L, defaultFile(L, lib.output, "output"), 1) },
	})
	functions.RawSetString("stdin", lib.input)
	functions.RawSetString("stdout", lib.output)
	functions.RawSetString("stderr", lib.handle(&file{sink: v.output}))
}

func (lib *ioLibrary) handle(f *file) *lua.LUserData {
	return &lua.LUserData{Value: f, Metatable: lib.methods}
}

func toFile(value lua.LValue) (*file, bool) {
	if handle, ok := value.(*lua.LUserData); ok {
		f, ok := handle.Value.(*file)
		return f, ok
	}
	return nil, false
}

func checkFile(L *lua.LState) *file {
	f, ok := toFile(L.Get(1))
	if !ok {
		badType(L, 1, "FILE*")
	}
	if f.closed {
		fail(L, "attempt to use a closed file")
	}
	return f
}

func defaultFile(L *lua.LState, handle *lua.LUserData, role string) *file {
	f := handle.Value.(*file)
	if f.closed {
		fail(L, "standard "+role+" file is closed")
	}
	return f
}

func fileType(L *lua.LState) int {
	f, ok := toFile(checkAny(L, 1))
	switch {
	case !ok:
		return push(L, lua.LNil)
	case f.closed:
		return push(L, lua.LString("closed file"))
	}
	return push(L, lua.LString("file"))
}

func describeFile(L *lua.LState) int {
	if f, ok := toFile(L.Get(1)); ok && f.closed {
		return push(L, lua.LString("file (closed)"))
	}
	return push(L, lua.LString(fmt.Sprintf("file (%p)", checkFile(L))))
}

func (lib *ioLibrary) openFile(L *lua.LState, name, mode string) (*file, error) {
	var flags int
	switch {
	case strings.HasPrefix(mode, "w"):
		flags = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	case strings.HasPrefix(mode, "a"):
		flags = os.O_WRONLY | os.O_CREATE | os.O_APPEND
	case !strings.HasPrefix(mode, "r"):
		return nil, syscall.EINVAL
	}
	if strings.Contains(mode, "+") {
		flags = flags&^os.O_WRONLY | os.O_RDWR
	}
	path := lib.vm.path(L, name)
	if flags&os.O_CREATE != 0 && SkipInDryRun(L, "write "+name) {
		path = os.DevNull
	}
	// Without O_NONBLOCK, opening a named pipe waits, and nothing could stop that.
	system, err := os.OpenFile(path, flags|syscall.O_NONBLOCK, 0o666)
	if err != nil {
		return nil, err
	}
	return newFile(system), nil
}

func (lib *ioLibrary) pushFile(L *lua.LState, name string, f *file, err error) int {
	if err != nil {
		return pushStatus(L, name, err)
	}
	return push(L, lib.handle(f))
}

func (lib *ioLibrary) open(L *lua.LState) int {
	name := checkString(L, 1)
	f, err := lib.openFile(L, name, optional(L, 2, checkString, "r"))
	return lib.pushFile(L, name, f, err)
}

func (lib *ioLibrary) mustOpen(L *lua.LState, mode string) *file {
	name := checkString(L, 1)
	f, err := lib.openFile(L, name, mode)
	if err != nil {
		badArgument(L, 1, name+": "+reason(err))
	}
	return f
}

func (lib *ioLibrary) popen(L *lua.LState) int {
	line, mode := checkString(L, 1), optional(L, 2, checkString, "r")
	if mode != "r" && mode != "w" {
		return pushStatus(L, line, syscall.EINVAL)
	}
	f, err := lib.vm.popen(L, line, mode == "w")
	return lib.pushFile(L, line, f, err)
}

func (lib *ioLibrary) tmpFile(L *lua.LState) int {
	system, err := lib.vm.createTemp(L)
	if err != nil {
		return pushStatus(L, "", err)
	}
	return lib.pushFile(L, "", newFile(system), os.Remove(system.Name()))
}

// redirect is io.input and io.output.
func (lib *ioLibrary) redirect(L *lua.LState, current **lua.LUserData, mode string) int {
	if lua.LVCanConvToString(L.Get(1)) {
		*current = lib.handle(lib.mustOpen(L, mode))
	} else if L.Get(1) != lua.LNil {
		checkFile(L)
		*current = L.ToUserData(1)
	}
	return push(L, *current)
}

func (lib *ioLibrary) close(L *lua.LState, f *file) int {
	if f.system == nil {
		return push(L, lua.LNil, lua.LString("cannot close standard file"))
	}
	f.closed = true
	return pushStatus(L, "", lib.vm.use(L, f, f.close))
}

func (lib *ioLibrary) readOne(L *lua.LState, f *file, format byte, count int) (value lua.LValue, err error) {
	if format == 'n' {
		err = lib.vm.use(L, f, func() error {
			value, err = f.readNumber()
			return err
		})
		return value, err
	}
	if format == 'a' {
		count = math.MaxInt
	}
	// It is read in parts, since the limits can be checked only with the lock held.
	text := NewBuilder(L)
	for {
		var part string
		var more bool
		err = lib.vm.use(L, f, func() error {
			if format == 'l' {
				part, more, err = f.readLine()
			} else {
				part, more, err = f.readUpTo(count - text.Len())
			}
			return err
		})
		atEnd := errors.Is(err, io.EOF)
		switch {
		case atEnd && text.Len() == 0 && format != 'a':
			return lua.LNil, nil
		case err != nil && !atEnd:
			return lua.LNil, err
		}
		text.Add(part)
		if !more {
			return lua.LString(text.String()), nil
		}
	}
}

func (lib *ioLibrary) read(L *lua.LState, f *file, first int) int {
	if L.GetTop() < first {
		L.Push(lua.LString("*l"))
	}
	last := L.GetTop()
	for n := first; n <= last; n++ {
		format, count := readFormat(L, n)
		value, err := lib.readOne(L, f, format, count)
		if err != nil {
			return pushStatus(L, "", err)
		}
		L.Push(value)
		if value == lua.LNil {
			break
		}
	}
	return L.GetTop() - last
}

func readFormat(L *lua.LState, n int) (format byte, count int) {
	if L.Get(n).Type() == lua.LTNumber {
		return 0, checkInteger(L, n)
	}
	text, starred := strings.CutPrefix(L.ToString(n), "*")
	if !starred {
		badArgument(L, n, "invalid option")
	}
	if strings.IndexAny(text, "lna") != 0 {
		badArgument(L, n, "invalid format")
	}
	return text[0], 0
}

func (lib *ioLibrary) linesOfName(L *lua.LState) int {
	if L.Get(1) == lua.LNil {
		return lib.lines(L, defaultFile(L, lib.input, "input"), false)
	}
	return lib.lines(L, lib.mustOpen(L, "r"), true)
}

func (lib *ioLibrary) lines(L *lua.LState, f *file, closeAtEnd bool) int {
	return push(L, L.NewFunction(func(L *lua.LState) int {
		if f.closed {
			fail(L, "file is already closed")
		}
		line, err := lib.readOne(L, f, 'l', 0)
		if line == lua.LNil && closeAtEnd {
			f.closed, err = true, errors.Join(err, f.close())
		}
		if err != nil {
			fail(L, reason(err))
		}
		return push(L, line)
	}))
}

func (lib *ioLibrary) write(L *lua.LState, f *file, first int) int {
	text := NewBuilder(L)
	for n := first; n <= L.GetTop(); n++ {
		text.Add(checkString(L, n))
	}
	if stdout := ScopeOf(L.Context()).Stdout; f.stdout && stdout != nil {
		_, err := io.WriteString(stdout, text.String())
		return pushStatus(L, "", err)
	}
	// The file may have been opened outside this scope.
	if f.system != nil && f.command == nil && f.system.Name() != os.DevNull && SkipInDryRun(L, "write "+f.system.Name()) {
		return push(L, lua.LTrue)
	}
	return pushStatus(L, "", lib.vm.use(L, f, func() error { return f.write(text.String()) }))
}

func (lib *ioLibrary) seek(L *lua.LState) int {
	f, whence := checkFile(L), checkOption(L, 2, "cur", "set", "cur", "end")
	position := int64(optional(L, 3, checkInteger, 0))
	err := lib.vm.use(L, f, func() (err error) {
		position, err = f.seek(position, whence)
		return err
	})
	if err != nil {
		return pushStatus(L, "", err)
	}
	return push(L, lua.LNumber(position))
}
