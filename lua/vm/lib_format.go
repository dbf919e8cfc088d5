package vm

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"agentrc/lua/vm/internal/number"
)

// conversion is one %-item of string.format. It follows C, from which Go's fmt
// differs in how it pads, counts and signs.
type conversion struct {
	flags string
	width int
	// precision is -1 if none is given.
	precision int
	verb      byte
}

func stringFormat(L *lua.LState) int {
	format := checkString(L, 1)
	out := NewBuilder(L)
	for n := 1; ; {
		literal, rest, found := strings.Cut(format, "%")
		out.Add(literal)
		if !found {
			return push(L, lua.LString(out.String()))
		}
		format, found = strings.CutPrefix(rest, "%")
		if found {
			out.Add("%")
			continue
		}
		n++
		if n > L.GetTop() {
			badArgument(L, n, "no value")
		}
		var c conversion
		c, format = parseConversion(L, rest)
		if c.verb == 'q' {
			addQuoted(&out, checkString(L, n))
		} else {
			out.Add(c.apply(L, n))
		}
	}
}

func parseConversion(L *lua.LState, format string) (c conversion, rest string) {
	rest = strings.TrimLeft(format, "-+ #0")
	c.flags = format[:len(format)-len(rest)]
	if len(c.flags) > 5 {
		fail(L, "invalid format (repeated flags)")
	}
	digits := func() (n int) {
		for count := 0; rest != "" && '0' <= rest[0] && rest[0] <= '9'; count++ {
			if count == 2 {
				fail(L, "invalid format (width or precision too long)")
			}
			n, rest = n*10+int(rest[0]-'0'), rest[1:]
		}
		return n
	}
	c.width, c.precision = digits(), -1
	if strings.HasPrefix(rest, ".") {
		rest = rest[1:]
		c.precision = digits()
	}
	if rest == "" {
		fail(L, "invalid option '%' to 'format'")
	}
	c.verb = rest[0]
	return c, rest[1:]
}

func (c conversion) has(flag string) bool { return strings.Contains(c.flags, flag) }

func (c conversion) apply(L *lua.LState, n int) string {
	switch c.verb {
	case 'c':
		return c.pad("", string([]byte{byte(checkInteger(L, n))}), false)
	case 's':
		text := checkString(L, n)
		if c.precision >= 0 {
			text = text[:min(len(text), c.precision)]
		}
		return c.pad("", text, false)
	case 'd', 'i':
		value := toInt64(checkNumber(L, n))
		return c.integer(c.sign(value < 0), strings.TrimPrefix(strconv.FormatInt(value, 10), "-"))
	case 'u', 'o', 'x', 'X':
		return c.unsigned(checkNumber(L, n))
	case 'e', 'E', 'f', 'g', 'G':
		return c.float(checkNumber(L, n))
	}
	fail(L, "invalid option '%"+string([]byte{c.verb})+"' to 'format'")
	return ""
}

// toInt64 gives the smallest integer for what does not fit, as lua5.1 does on x86.
func toInt64(value float64) int64 {
	if math.Abs(value) < 1<<63 {
		return int64(value)
	}
	return math.MinInt64
}

func (c conversion) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case c.has("+"):
		return "+"
	case c.has(" "):
		return " "
	}
	return ""
}

func (c conversion) unsigned(value float64) string {
	bits := uint64(toInt64(value))
	if 1<<63 <= value && value < 1<<64 {
		bits = uint64(value)
	}
	switch c.verb {
	case 'u':
		return c.integer("", strconv.FormatUint(bits, 10))
	case 'o':
		return c.integer("", strconv.FormatUint(bits, 8))
	}
	prefix := ""
	if c.has("#") && bits != 0 {
		prefix = "0x"
	}
	return c.inCase(c.integer(prefix, strconv.FormatUint(bits, 16)))
}

func (c conversion) integer(prefix, digits string) string {
	if digits == "0" && c.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(0, c.precision-len(digits))) + digits
	if c.verb == 'o' && c.has("#") && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	return c.pad(prefix, digits, c.precision < 0)
}

func (c conversion) float(value float64) string {
	sign, size := c.sign(math.Signbit(value) && !math.IsNaN(value)), math.Abs(value)
	if math.IsNaN(size) || math.IsInf(size, 0) {
		return c.inCase(c.pad(sign, number.Format(size), false))
	}
	precision := c.precision
	if precision < 0 {
		precision = 6
	}
	if c.has("#") {
		return c.pad(sign, fmt.Sprintf("%#.*"+string(c.verb), precision, size), true)
	}
	return c.pad(sign, strconv.FormatFloat(size, c.verb, precision, 64), true)
}

func (c conversion) inCase(text string) string {
	if c.verb <= 'Z' {
		return strings.ToUpper(text)
	}
	return text
}

// pad fills the width, counting bytes. Zeros go between the prefix and the body.
func (c conversion) pad(prefix, body string, zerosAllowed bool) string {
	missing := max(0, c.width-len(prefix)-len(body))
	switch {
	case c.has("-"):
		return prefix + body + strings.Repeat(" ", missing)
	case c.has("0") && zerosAllowed:
		return prefix + strings.Repeat("0", missing) + body
	}
	return strings.Repeat(" ", missing) + prefix + body
}

// addQuoted writes text as a Lua string literal.
func addQuoted(out *Builder, text string) {
	out.Add(`"`)
	for {
		i := strings.IndexAny(text, "\"\\\n\r\x00")
		if i < 0 {
			break
		}
		out.Add(text[:i])
		switch text[i] {
		case '\r':
			out.Add(`\r`)
		case 0:
			out.Add(`\000`)
		default:
			out.Add(`\`)
			out.Add(text[i : i+1])
		}
		text = text[i+1:]
	}
	out.Add(text)
	out.Add(`"`)
}
