package vm

import (
	"cmp"
	"os"
	"syscall"

	lua "github.com/yuin/gopher-lua"

	"agentrc/internal/proc"
)

func (v *VM) openOS() {
	v.register("os", library{
		"clock":    osClock,
		"date":     v.Declare("os.date", Repeatable, osDate),
		"difftime": osDiffTime,
		"execute":  v.Declare("os.execute", Risky, v.execute),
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
		"remove": v.Declare("os.remove", Risky, v.remove),
		"rename": v.Declare("os.rename", Risky, v.rename),
		"setenv": func(L *lua.LState) int { return pushStatus(L, "", v.Setenv(checkString(L, 1), checkString(L, 2))) },
		"setlocale": func(L *lua.LState) int {
			if locale := optional(L, 1, checkString, ""); locale != "" && locale != "C" && locale != "POSIX" {
				return push(L, lua.LNil)
			}
			return push(L, lua.LString("C"))
		},
		"time":    v.Declare("os.time", Repeatable, osTime),
		"tmpname": v.Declare("os.tmpname", Repeatable, v.tmpName),
	})
}

func (v *VM) remove(L *lua.LState) int {
	name := checkString(L, 1)
	if Pretends(L, "remove "+name) {
		return push(L, lua.LTrue)
	}
	return pushStatus(L, name, os.Remove(v.path(L, name)))
}

func (v *VM) rename(L *lua.LState) int {
	name := checkString(L, 1)
	if Pretends(L, "rename "+name) {
		return push(L, lua.LTrue)
	}
	return pushStatus(L, name, syscall.Rename(v.path(L, name), v.path(L, checkString(L, 2))))
}

func osClock(L *lua.LState) int {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		fail(L, reason(err))
	}
	return push(L, lua.LNumber(usage.Utime.Nano()+usage.Stime.Nano())/1e9)
}

// execute returns the status as C's system does: the exit code times 256.
func (v *VM) execute(L *lua.LState) int {
	if L.Get(1) == lua.LNil {
		return push(L, lua.LNumber(1))
	}
	exit, err := v.Run(L.Context(), L, proc.Job{Argv: proc.Shell(checkString(L, 1)), Stdout: v.output, Stderr: v.output})
	if err != nil {
		Raise(L, "os.execute: %v", err)
	}
	return push(L, lua.LNumber(exit.Code<<8))
}

func (v *VM) createTemp(L *lua.LState) (*os.File, error) {
	dir, _ := v.Getenv("TMPDIR")
	return os.CreateTemp(v.path(L, cmp.Or(dir, "/tmp")), "lua_")
}

func (v *VM) tmpName(L *lua.LState) int {
	file, err := v.createTemp(L)
	if err == nil {
		err = file.Close()
	}
	if err != nil {
		fail(L, "unable to generate a unique filename: "+err.Error())
	}
	return push(L, lua.LString(file.Name()))
}
