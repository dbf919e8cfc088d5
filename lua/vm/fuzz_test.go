//go:build interop

package vm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func agreeWithLua51(t *testing.T, body string) {
	source := prelude + "case(function(...) " + body + " end)"
	if difference := firstDifference(runOurs(t, "fuzz.lua", source), runReal(t, "fuzz.lua", source)); difference != "" {
		t.Fatalf("%s\n%s", body, difference)
	}
}

// literal writes any bytes as a Lua string.
func literal(text string) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&out, `\%03d`, b)
		} else {
			out.WriteByte(b)
		}
	}
	return `"` + out.String() + `"`
}

func FuzzPatterns(f *testing.F) {
	f.Add("key = (a(b)) 12", "^(%w+)%s*=%s*(%b())()", "%2%1")
	f.Add("THE (quick) fox", "%f[%a][^%l-]-(.)%1?$", "%%%0")
	f.Add("a]-^\xe9", "[]%]a-c^]+%z*%X", "%")
	f.Fuzz(func(t *testing.T, subject, pattern, replacement string) {
		// Both backtrack, so the sizes bound the time. lua5.1 ends a pattern at a NUL.
		if len(subject) > 16 || len(pattern) > 24 || strings.Contains(pattern, "\x00") {
			t.Skip()
		}
		agreeWithLua51(t, fmt.Sprintf(`local s, p = %s, %s; show(pcall(string.find, s, p)); show(pcall(string.match, s, p, 2)); `+
			`show(pcall(string.gsub, s, p, %s)); for x, y in s:gmatch(p) do show(x, y) end`, literal(subject), literal(pattern), literal(replacement)))
	})
}

func FuzzNumbersAndFormats(f *testing.F) {
	f.Add(" 0x1F ", "%5.2f|%-+8d|%.3s", 3.14159)
	f.Add("-.5e+10", "%#o %#X %e %g %q%%", 1e15)
	f.Fuzz(func(t *testing.T, text, format string, n float64) {
		// C ends text at a NUL, and leaves the rest to the machine or its library.
		if strings.Contains(text+format, "\x00") || math.IsNaN(n) || math.IsInf(n, 0) || strings.Contains(format, "c") ||
			strings.ContainsAny(format, "uoxX") && (n < 0 || n >= 1<<63) || strings.Contains(format, "#") && strings.ContainsAny(format, "gG") {
			t.Skip()
		}
		agreeWithLua51(t, fmt.Sprintf(`local s, n = %s, tonumber "%s"; show(tonumber(s), tonumber(s, 16), tonumber(s, 36), n .. ""); `+
			`return string.format(%s, n, n, n, n, n)`, literal(text), strconv.FormatFloat(n, 'g', -1, 64), literal(format)))
	})
}

// choices lets each byte of an input steer one choice of the generator.
type choices struct {
	bytes []byte
	made  uint64
}

func (c *choices) Uint64() uint64 {
	var steer byte
	if c.made < uint64(len(c.bytes)) {
		steer = c.bytes[c.made]
	}
	c.made++
	return rand.NewPCG(uint64(steer), c.made).Uint64()
}

func FuzzRewrittenPrograms(f *testing.F) {
	f.Add([]byte("assignments, loops, closures and calls with many results"))
	f.Fuzz(func(t *testing.T, input []byte) {
		g := generator{Rand: rand.New(&choices{bytes: input})}
		agreeWithLua51(t, g.withVariables(func() string { return g.fill("$T = $E; ", 2) + g.block(3) }))
	})
}
