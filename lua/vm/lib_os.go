package vm

import (
	"cmp"
	"os"
	"syscall"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/proc"
)

// osLibrary has the functions of os that need the state.
type osLibrary struct{ vm *VM }

func openOS(v *VM) {
	lib := osLibrary{v}
	v.register("os", library{
		"clock":    osClock,
		"date":     v.Declare("os.date", Repeatable, osDate),
		"difftime": osDiffTime,
		"execute":  v.Declare("os.execute", Risky, lib.execute),
		"exit": func(L *lua.LState) int {
			Raise(L, "os.exit cannot end the agent; use return, or error(reason) to fail")
			return 0
		},
		"getenv": func(L *lua.LState) int {
			if value, ok := v.Getenv(checkString(L, 1)); ok {
				return push(L, lua.LString(value))
			}
			return push(L, lua.LNil)
		},
		"remove": v.Declare("os.remove", Risky, lib.remove),
		"rename": v.Declare("os.rename", Risky, lib.rename),
		"setenv": func(L *lua.LState) int { return pushStatus(L, "", v.Setenv(checkString(L, 1), checkString(L, 2))) },
		"setlocale": func(L *lua.LState) int {
			if locale := optional(L, 1, checkString, ""); locale != "" && locale != "C" && locale != "POSIX" {
				return push(L, lua.LNil)
			}
			return push(L, lua.LString("C"))
		},
		"time":    v.Declare("os.time", Repeatable, osTime),
		"tmpname": v.Declare("os.tmpname", Repeatable, lib.tmpName),
	})
}

func (lib osLibrary) remove(L *lua.LState) int {
	name := checkString(L, 1)
	if SkipInDryRun(L, "remove "+name) {
		return push(L, lua.LTrue)
	}
	return pushStatus(L, name, os.Remove(lib.vm.path(L, name)))
}

func (lib osLibrary) rename(L *lua.LState) int {
	name := checkString(L, 1)
	if SkipInDryRun(L, "rename "+name) {
		return push(L, lua.LTrue)
	}
	return pushStatus(L, name, syscall.Rename(lib.vm.path(L, name), lib.vm.path(L, checkString(L, 2))))
}

func osClock(L *lua.LState) int {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		fail(L, reason(err))
	}
	return push(L, lua.LNumber(usage.Utime.Nano()+usage.Stime.Nano())/1e9)
}

// execute returns the status as C's system does: the exit code times 256.
func (lib osLibrary) execute(L *lua.LState) int {
	if L.Get(1) == lua.LNil {
		return push(L, lua.LNumber(1))
	}
	job := proc.Job{Argv: proc.Shell(checkString(L, 1)), Stdout: lib.vm.output, Stderr: lib.vm.output}
	exit, err := lib.vm.Run(L.Context(), L, job)
	if err != nil {
		Raise(L, "os.execute: %lib.vm", err)
	}
	return push(L, lua.LNumber(exit.Code<<8))
}

func (v *VM) createTemp(L *lua.LState) (*os.File, error) {
	dir, _ := v.Getenv("TMPDIR")
	return os.CreateTemp(v.path(L, cmp.Or(dir, "/tmp")), "lua_")
}

func (lib osLibrary) tmpName(L *lua.LState) int {
	file, err := lib.vm.createTemp(L)
	if err == nil {
		err = file.Close()
	}
	if err != nil {
		fail(L, "unable to generate a unique filename: "+err.Error())
	}
	return push(L, lua.LString(file.Name()))
}
