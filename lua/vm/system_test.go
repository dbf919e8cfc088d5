package vm_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"agentrc/lua/vm"
)

func TestEnvironmentIsTheStatesOwn(t *testing.T) {
	t.Setenv("OF_THE_PROCESS", "1")
	s := newState(t, vm.Options{Environ: []string{"OPENAI_API_KEY=secret", "TWICE=old", "TWICE=a=b", "EMPTY="}})
	s.expect(t, `print(os.getenv "OF_THE_PROCESS", os.getenv "OPENAI_API_KEY", os.getenv "TWICE", os.getenv "EMPTY", os.getenv "TWICE=a")`, "nil\tsecret\ta=b\t\tnil")
	s.expect(t, `os.setenv("SET_BY_LUA", "no") os.setenv("SET_BY_LUA", "yes") print(os.getenv "SET_BY_LUA")`, "yes")
	s.expect(t, `os.execute 'echo "$SET_BY_LUA[$OPENAI_API_KEY$OF_THE_PROCESS]" >&2'`, "yes[]")
	s.expect(t, `io.write(io.popen('echo "$SET_BY_LUA[$OPENAI_API_KEY]"'):read "*a")`, "yes[]")
	s.expect(t, `print(os.setenv("A=B", "x"))`, "nil\t\"A=B\" cannot be the name of a variable\t0")
	if _, leaked := os.LookupEnv("SET_BY_LUA"); leaked {
		t.Error("os.setenv changed the process's environment")
	}
	newState(t, vm.Options{}).expect(t, `print(os.getenv "SET_BY_LUA")`, "nil")
}

func TestFilesAndStreamsAreTheStatesOwn(t *testing.T) {
	s := newState(t, vm.Options{})
	s.expect(t, `io.open("never-closed", "w"):write("kept") io.stderr:write("e") print(io.stdin:read(), loadfile()())`, "enil")
	if content, err := os.ReadFile(filepath.Join(s.Cwd(), "never-closed")); string(content) != "kept" {
		t.Errorf("got %q, %v", content, err)
	}
	s.expect(t, `print(os.tmpname():find(os.getenv "TMPDIR", 1, true) == 1)`, "true")
}

func TestCloseEndsCommandsLeftOpen(t *testing.T) {
	s := newState(t, vm.Options{})
	if err := s.run(t.Context(), `print(io.popen("echo $$; exec yes"):read())`); err != nil {
		t.Fatal(err)
	}
	s.Close()
	pid, err := strconv.Atoi(strings.TrimSpace(s.output.String()))
	if err != nil {
		t.Fatal(err)
	}
	if err := syscall.Kill(pid, 0); !errors.Is(err, syscall.ESRCH) {
		t.Errorf("process %d is still there: %v", pid, err)
	}
}

func TestRequireAsksOnlyTheModuleOption(t *testing.T) {
	sources := map[string]string{
		"swap":   "\ufeff#!lua\r\nlocal a, b = 1, 2; a, b = b, a; return ... .. a",
		"broken": "\nreturn (",
		"flaky":  "tries = (tries or 0) + 1; assert(tries > 1, 'not yet'); return tries",
	}
	s := newState(t, vm.Options{Module: func(name string) (string, []byte, error) {
		if source, ok := sources[name]; ok {
			return "lua/" + name + ".lua", []byte(source), nil
		}
		return "", nil, errors.New("looked everywhere")
	}})
	s.expect(t, `print(require "swap", package.path)`, "swap2\t")
	s.expect(t, `print(pcall(require, "broken"))`, "false\tlua/broken.lua:2: ')' expected (to close '(' at line 2) near '<eof>'")
	s.expect(t, `print(select(2, pcall(require, "flaky")), require "flaky", require "flaky")`, "lua/flaky.lua:1: not yet\t2\t2")
	s.expect(t, `io.open("near.lua", "w"):write("return 1") package.path = "./?.lua" print(pcall(require, "near"))`,
		"false\tmodule 'near' not found: looked everywhere")
}
