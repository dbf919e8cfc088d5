package main

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentrc/agent/llm/llmtest"
)

const (
	kib, mib = 1 << 10, 1 << 20
	ownDir   = "~/.config/agent/"
)

// capped is the program under caps on memory and processor time.
type capped struct {
	*rig
	memory int
	stdin  string
}

func newCapped(t *testing.T) *capped {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector takes more memory than the cap allows")
	}
	c := &capped{rig: newRig(t), memory: 1536 * mib}
	c.write("~/.agentrc.lua", `provider "custom" { context_window = 1e8 } set { mode = "edit" }`) // or large inputs are compacted away
	return c
}

// says returns all that the user and the model are told.
func (c *capped) says(args ...string) string {
	c.Helper()
	caps := "ulimit -t 30"
	if runtime.GOOS == "linux" { // macOS has no cap on memory
		caps += fmt.Sprintf(" -d %d", c.memory/kib)
	}
	ctx, cancel := context.WithTimeout(c.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", append([]string{"-c", caps + ` && exec agent "$@"`, "bash"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.WaitDelay = c.project, c.env, strings.NewReader(c.stdin), time.Second
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() < 0 || bytes.Contains(output, []byte("\ngoroutine ")) {
		c.Fatalf("it crashed, or passed a cap: %v\n%.500s", err, output)
	}
	if requests := c.model.Requests(); len(requests) > 0 {
		last := c.last()
		return string(output) + last.System + strings.Join(slices.Concat(last.UserTexts, last.ToolResults), "\n")
	}
	return string(output)
}

func (c *capped) turn(steps ...llmtest.Step) string {
	c.model.Push(steps...)
	return c.says("-p", "hello", "-m", llmtest.ModelID)
}

func (c *capped) turnWith(name, content string, steps ...llmtest.Step) string {
	c.write(name, content)
	return c.turn(steps...)
}

// lua prints "it ran" after source, unless that fails.
func (c *capped) lua(format string, args ...any) string {
	c.write("rc.lua", fmt.Sprintf(format, args...)+` print "it ran"`)
	return c.says("--rc", "rc.lua", "check")
}

func (c *capped) calls(name, args string) string {
	return c.turn(llmtest.Step{Calls: []llmtest.Call{{Name: name, Args: args}}})
}

// serves answers every request with head and then with piece, that many times.
func (c *capped) serves(status int, head, piece string, times int) (url string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, err := w.Write([]byte(head))
		for bytes := []byte(piece); err == nil && times > 0; times-- {
			_, err = w.Write(bytes)
		}
	}))
	c.Cleanup(server.Close)
	c.env = append(c.env, "CUSTOM_BASE_URL="+server.URL)
	return server.URL
}

func padded(text string, size int) string { return text + strings.Repeat(" ", size-len(text)) }

func brackets(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func numbered(format string, n int) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

func blankPNG(width, height int) string {
	var out bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, image.NewGray(image.Rect(0, 0, width, height)))
	return out.String()
}

const finishEvent = `data: {"choices":[{"delta":{"content":"it ran"},"finish_reason":"stop"}]}`

// bigResultServer is an MCP server whose one tool returns $1 bytes of text, or runs the file reply if there is one.
const bigResultServer = `while read -r line; do
  [[ $line =~ \"id\":([0-9]+) ]] || continue
  [[ $line == *tools/call* && -f reply ]] && source reply "${BASH_REMATCH[1]}" && continue
  printf '{"jsonrpc":"2.0","id":%s,' "${BASH_REMATCH[1]}"
  case $line in
  *'"initialize"'*) echo '"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}}' ;;
  *tools/list*) echo '"result":{"tools":[{"name":"big","inputSchema":{"type":"object"}}]}}' ;;
  *tools/call*) printf '"result":{"content":[{"type":"text","text":"it ran'; head -c "$1" /dev/zero | tr '\0' ' '; echo '"}]}}' ;;
  *) echo '"error":{"code":-32601,"message":"no such method"}}' ;;
  esac
done`

// Each input works at its limit, and is refused just past it.
func TestLimits(t *testing.T) {
	t.Parallel()
	ran, readPicture := says("it ran"), call("read_file", "path", "a.png")
	for name, limit := range map[string]struct {
		within, past   int
		works, refusal string
		try            func(c *capped, n int) string
	}{
		"rc": {4 * mib, 4*mib + 1, "it ran", "larger than 4 MiB", func(c *capped, n int) string {
			return c.turnWith("~/.agentrc.lua", padded(`print "it ran"`, n))
		}},
		"module": {4 * mib, 4*mib + 1, "it ran", "larger than 4 MiB", func(c *capped, n int) string {
			c.write(ownDir+"lua/m.lua", padded("", n))
			return c.lua(`require "m"`)
		}},
		"Lua tokens": {166_000, 167_000, "it ran", "more than 500000 tokens", func(c *capped, n int) string {
			return c.lua("%s", strings.Repeat("x = 1\n", n))
		}},
		"Lua nesting": {1990, 2000, "it ran", "deeper than 2000 levels", func(c *capped, n int) string {
			return c.lua("x = %s1", strings.Repeat("not ", n))
		}},
		"Lua functions": {10_000, 10_001, "it ran", "more than 10000 functions", func(c *capped, n int) string {
			return c.lua("%s", strings.Repeat("f = function() end\n", n))
		}},
		"Lua constants": {20_000, 30_000, "it ran", "more than 30000 different", func(c *capped, n int) string {
			return c.lua("x = {%s}", numbered(`"%d",`, n))
		}},
		"Lua memory": {900, 1e9, "it ran", "rc.lua:1: not enough memory: one run of Lua may take 1 GiB", func(c *capped, n int) string {
			c.memory *= 2
			return c.lua(`local t = {} for i = 1, %d do pcall(function() t[i] = ("x"):rep(2^20) for _ = 1, 1e4 do end end) end`, n)
		}},
		"json.decode nesting": {1000, 1001, "it ran", "deeper than 1000 levels", func(c *capped, n int) string {
			return c.lua("json.encode(json.decode %q)", brackets(n))
		}},
		"json.decode values": {4999, 5000, "it ran", "more than 5000000 values", func(c *capped, n int) string {
			return c.lua(`json.decode("[" .. ("[" .. ("0,"):rep(998) .. "0],"):rep(%d) .. "0]")`, n)
		}},
		"json.encode nesting": {1000, 1001, "it ran", "deeper than 1000 levels", func(c *capped, n int) string {
			return c.lua("local t for i = 1, %d do t = {t} end json.encode(t)", n)
		}},
		"sh": {64 * mib, 1 << 40, "it ran", "more than 64 MB", func(c *capped, n int) string {
			return c.lua(`sh "head -c %d /dev/zero"`, n)
		}},
		"http": {64, 1 << 30, "it ran", "larger than 64 MB", func(c *capped, n int) string {
			return c.lua("http.get %q", c.serves(http.StatusOK, "", padded("", mib), n))
		}},
		"settings nesting": {999, 1000, "mode", "deeper than 1000 levels", func(c *capped, n int) string {
			return c.turnWith(ownDir+"settings.json", `{"mode":`+brackets(n)+"}")
		}},
		"hooks.json": {mib, mib + 1, "it ran", "hooks.json is larger than 1 MB", func(c *capped, n int) string {
			return c.turnWith(ownDir+"hooks.json", padded("{}", n), ran)
		}},
		"hooks.json nesting": {999, 400_000, "it ran", "deeper than 1000 levels", func(c *capped, n int) string {
			return c.turnWith(ownDir+"hooks.json", `{"hooks":{},"other":`+brackets(n)+"}", ran)
		}},
		"mcp.json": {4 * mib, 4*mib + 1, "it ran", "larger than 4 MiB", func(c *capped, n int) string {
			return c.turnWith(ownDir+"mcp.json", padded("{}", n), ran)
		}},
		"mcp.json nesting": {999, 2_000_000, "it ran", "deeper than 1000 levels", func(c *capped, n int) string {
			return c.turnWith(ownDir+"mcp.json", `{"mcpServers":{},"other":`+brackets(n)+"}", ran)
		}},
		"AGENTS.md": {256 * kib, 256*kib + 1, "Use tabs.", "at most 256 KiB", func(c *capped, n int) string {
			return c.turnWith("AGENTS.md", padded("Use tabs.", n))
		}},
		"SKILL.md": {256 * kib, 256*kib + 1, "Use tabs.", "over 256 KiB", func(c *capped, n int) string {
			return c.turnWith("~/.agents/skills/a/SKILL.md", padded("Use tabs.", n), call("read_skill", "name", "a"))
		}},
		"skill arguments": {160, 20_000, "it ran", "over 16 MiB", func(c *capped, n int) string {
			c.write("~/.agents/skills/a/SKILL.md", strings.Repeat("$ARGUMENTS ", n))
			c.model.Push(ran)
			return c.says("-p", "/a "+strings.Repeat("x", 100_000))
		}},
		"edit": {2, 100_000, "in 100000 places", "over 128 MB", func(c *capped, n int) string {
			c.write("f", strings.Repeat("a\n", 100_000))
			return c.calls("edit_file", `{"path":"f","old_string":"a","replace_all":true,"new_string":"`+strings.Repeat("b", n)+`"}`)
		}},
		"MEMORY.md": {4 * mib, 4*mib + 1, "Use tabs", "over 4 MiB", func(c *capped, n int) string {
			return c.turnWith(ownDir+"MEMORY.md", padded("## Use tabs\n", n))
		}},
		"stdin": {10 * mib, 10*mib + 1, "it ran", "more than 10 MiB", func(c *capped, n int) string {
			c.stdin = strings.Repeat("x", n)
			return c.turn(ran)
		}},
		"event": {7, 1 << 30, "it ran", "larger than 8 MiB", func(c *capped, n int) string {
			c.serves(http.StatusOK, finishEvent, padded("", mib), n)
			return c.turn()
		}},
		"event values": {124_000, 2_000_000, "it ran", "more than 250000 values", func(c *capped, n int) string {
			return c.turn(llmtest.Step{Raw: finishEvent + "\n\n" + `data: {"choices":[{}` + strings.Repeat(",{}", n) + "]}\n\n"})
		}},
		"reply": {255, 1 << 30, "it ran", "longer than 256 MiB", func(c *capped, n int) string {
			c.serves(http.StatusOK, finishEvent+"\n\n", padded(":", mib-1)+"\n", n)
			return c.turn()
		}},
		"calls": {1000, 1001, "it ran", "more than 1000 calls", func(c *capped, n int) string {
			return c.turn(llmtest.Step{Chunk: 100, Calls: slices.Repeat(call("list_files").Calls, n)}, ran)
		}},
		"arguments": {999, 1000, `want "string"`, "deeper than 1000 levels", func(c *capped, n int) string {
			return c.calls("read_file", `{"path":`+brackets(n)+"}")
		}},
		"schema": {49_000, 100_000, "it ran", "more than 100000 values", func(c *capped, n int) string {
			return c.lua(`tool "t" { description = "d", run = print, schema = { type = "object", examples = json.decode("[" .. ("{},"):rep(%d) .. "0]") } }`, n)
		}},
		"schema references": {13, 40, "it ran", "more than 100000 schemas", func(c *capped, n int) string {
			return c.lua(`local defs = { d0 = {} }
				for i = 1, %d do local ref = { ["$ref"] = "#/$defs/d" .. i - 1 } defs["d" .. i] = { allOf = { ref, ref } } end
				tool "t" { description = "d", run = print, schema = { type = "object", ["$defs"] = defs, ["$ref"] = "#/$defs/d%[1]d" } }`, n)
		}},
		"path": {4000, 4097, "does not exist", "longer than 4096 bytes", func(c *capped, n int) string {
			return c.turn(call("read_file", "path", strings.Repeat("./", n/2)+"a"))
		}},
		"glob": {4000, 4097, "found.txt", "longer than 4096 bytes", func(c *capped, n int) string {
			return c.turnWith("found.txt", "", call("list_files", "pattern", strings.Repeat("*", n-4)+".txt"))
		}},
		"braces": {6, 7, "aaaaaa", "more than 64 alternatives", func(c *capped, n int) string {
			return c.turnWith("aaaaaa", "", call("list_files", "pattern", strings.Repeat("{a,b}", n)))
		}},
		"grep": {32 * kib, 32*kib + 1, "found.txt", "longer than 32 KiB", func(c *capped, n int) string {
			return c.turnWith("found.txt", "x", call("grep", "pattern", padded("x|y", n)))
		}},
		"command": {128*kib - 1, 128*kib + 1, "it ran", "longer than 128 KiB", func(c *capped, n int) string {
			c.write("~/.agentrc.lua", `allow_commands { "echo *" }`)
			return c.turn(shell(padded("echo it ran", n-1) + "."))
		}},
		"wrappers": {30, 33, "ask", "nests or expands too far", func(c *capped, n int) string {
			return c.says("explain", strings.Repeat("env ", n)+"make")
		}},
		"image bytes": {32 * mib, 32*mib + 1, "png image, 1x1", "over 32 MB", func(c *capped, n int) string {
			return c.turnWith("a.png", padded(blankPNG(1, 1), n), readPicture)
		}},
		"image pixels": {5000, 5001, "shown at 2000x1000", "over 50 megapixels", func(c *capped, n int) string {
			return c.turnWith("a.png", blankPNG(10_000, n), readPicture)
		}},
		"image side": {100_000, 100_001, "shown at 2000x1", "100000 on a side", func(c *capped, n int) string {
			return c.turnWith("a.png", blankPNG(n, 1), readPicture)
		}},
		"MCP result": {63 * mib, 1 << 40, "it ran", "over 64 MB", func(c *capped, n int) string {
			c.write("server", bigResultServer)
			rc := fmt.Sprintf(`mcp_server "s" { command = "bash", args = { "server", "%d" } } approve_tools { "mcp_*" }`, n)
			return c.turnWith("~/.agentrc.lua", rc, call("mcp_s__big"))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			if said := limit.try(newCapped(t), limit.within); !strings.Contains(said, limit.works) || strings.Contains(said, limit.refusal) {
				t.Errorf("at %d, want %q:\n%.700s", limit.within, limit.works, said)
			}
			if said := limit.try(newCapped(t), limit.past); !strings.Contains(said, limit.refusal) {
				t.Errorf("at %d, want %q:\n%.700s", limit.past, limit.refusal, said)
			}
		})
	}
}

func TestLimitsOnAnswersWithoutEnd(t *testing.T) {
	t.Parallel()
	c := newCapped(t)
	c.serves(http.StatusUnauthorized, "", strings.Repeat("no ", kib), 1<<40)
	if said := c.turn(); !strings.Contains(said, "HTTP 401") || len(said) > kib {
		t.Errorf("an error's body gives:\n%.2000s", said)
	}
	c.serves(http.StatusOK, `{"data":[`, strings.Repeat(`{"id":"m"},`, kib), 1<<40)
	c.wantIn(c.says("-p", "hello"), "longer than 16 MiB")
}

func TestLimitsOnFilesWithoutEnd(t *testing.T) {
	t.Parallel()
	for kind, plant := range map[string]func(path string) error{
		"pipe":   func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"device": func(path string) error { return os.Symlink("/dev/zero", path) },
		"8 GiB":  nil,
	} {
		for _, name := range []string{
			"~/.agentrc.lua", ".agentrc.lua", ".agents/lua/m.lua", ".agents/hooks.json", ".mcp.json", "~/.agents/skills/a/SKILL.md",
			ownDir + "settings.json", ownDir + "hooks.json", ownDir + "mcp.json", ownDir + "AGENTS.md", ownDir + "MEMORY.md",
			"~/.local/share/agent/credentials.json",
		} {
			c := newCapped(t)
			c.write(name, "")
			err := os.Truncate(c.path(name), 8<<30)
			if plant != nil {
				_ = os.Remove(c.path(name))
				err = plant(c.path(name))
			}
			if err != nil {
				t.Fatal(err)
			}
			if said := c.turn(); !strings.Contains(said, strings.TrimPrefix(name, "~")) {
				t.Errorf("%s, as %s, is not named in:\n%.500s", name, kind, said)
			}
		}
	}
	c := newCapped(t)
	for _, said := range []string{
		c.says("--rc", "/dev/zero", "check"), c.says("run", "/dev/zero"), c.says("-p", "hello", "--schema", "/dev/zero"), c.lua(`dofile "/dev/zero"`),
	} {
		c.wantIn(said, "/dev/zero is larger than")
	}
	if err := syscall.Mkfifo(c.path("pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	c.wantIn(c.says("--rc", "pipe", "check"), "nothing was written to it")
	c.wantIn(c.says("-p", "hello", "--schema", "pipe"), "pipe")
	c.stdin = `print "it ran"`
	c.wantIn(c.says("--rc", "/dev/stdin", "check"), "it ran")
}
