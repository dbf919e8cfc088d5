package vm

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"
)

func osDiffTime(L *lua.LState) int {
	return push(L, lua.LNumber(checkInteger(L, 1)-optional(L, 2, checkInteger, 0)))
}

func osTime(L *lua.LState) int {
	if L.Get(1) == lua.LNil {
		return push(L, lua.LNumber(time.Now().Unix()))
	}
	const required = -1
	date := checkTable(L, 1)
	field := func(name string, fallback int) int {
		if n, ok := toNumber(L.GetField(date, name)); ok {
			return toInteger(n)
		}
		if fallback == required {
			fail(L, "field '"+name+"' missing in date table")
		}
		return fallback
	}
	day, month, year := field("day", required), time.Month(field("month", required)), field("year", required)
	t := time.Date(year, month, day, field("hour", 12), field("min", 0), field("sec", 0), 0, time.Local)
	// As in C, isdst says which clock was read, whatever the date's season.
	if summer := L.GetField(date, "isdst"); summer == lua.LFalse && t.IsDST() {
		t = t.Add(time.Hour)
	} else if lua.LVAsBool(summer) && !t.IsDST() {
		t = t.Add(-time.Hour)
	}
	return push(L, lua.LNumber(t.Unix()))
}

func osDate(L *lua.LState) int {
	format, universal := strings.CutPrefix(optional(L, 1, checkString, "%c"), "!")
	t := time.Unix(int64(optional(L, 2, checkInteger, int(time.Now().Unix()))), 0)
	if universal {
		t = t.In(time.FixedZone("GMT", 0))
	}
	if format != "*t" {
		return push(L, lua.LString(strftime(L, t, format)))
	}
	date := L.CreateTable(0, 9)
	names := []string{"year", "month", "day", "hour", "min", "sec", "wday", "yday"}
	values := []int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), int(t.Weekday()) + 1, t.YearDay()}
	for i, value := range values {
		date.RawSetString(names[i], lua.LNumber(value))
	}
	date.RawSetString("isdst", lua.LBool(t.IsDST()))
	return push(L, date)
}

func strftime(L *lua.LState, t time.Time, format string) string {
	out := NewBuilder(L)
	for i := 0; i < len(format); i++ {
		if format[i] == '%' && i+1 < len(format) {
			i++
			out.Add(timeField(t, format[i]))
		} else {
			out.Add(format[i : i+1])
		}
	}
	return out.String()
}

// timeField follows strftime in the C locale.
func timeField(t time.Time, verb byte) string {
	if layout := timeLayout(verb); layout != "" {
		return t.Format(layout)
	}
	isoYear, isoWeek := t.ISOWeek()
	sinceSunday := int(t.Weekday())
	sinceMonday := (sinceSunday + 6) % 7
	twoDigits := func(n int) string { return fmt.Sprintf("%02d", n) }
	switch verb {
	case 'C':
		return twoDigits(t.Year() / 100)
	case 'g':
		return twoDigits(isoYear % 100)
	case 'G':
		return strconv.Itoa(isoYear)
	case 'k':
		return fmt.Sprintf("%2d", t.Hour())
	case 'l':
		return fmt.Sprintf("%2s", t.Format("3"))
	case 's':
		return strconv.FormatInt(t.Unix(), 10)
	case 'u':
		return strconv.Itoa(sinceMonday + 1)
	case 'U':
		return twoDigits((t.YearDay() + 6 - sinceSunday) / 7)
	case 'V':
		return twoDigits(isoWeek)
	case 'w':
		return strconv.Itoa(sinceSunday)
	case 'W':
		return twoDigits((t.YearDay() + 6 - sinceMonday) / 7)
	case '%':
		return "%"
	}
	return string([]byte{'%', verb})
}

// timeLayout returns Go's layout for verb, if there is one.
func timeLayout(verb byte) string {
	return [256]string{
		'a': "Mon", 'A': "Monday", 'b': "Jan", 'B': "January", 'c': time.ANSIC, 'd': "02", 'D': "01/02/06",
		'e': "_2", 'F': time.DateOnly, 'h': "Jan", 'H': "15", 'I': "03", 'j': "002", 'm': "01", 'M': "04",
		'n': "\n", 'p': "PM", 'P': "pm", 'r': "03:04:05 PM", 'R': "15:04", 'S': "05", 't': "\t",
		'T': time.TimeOnly, 'x': "01/02/06", 'X': time.TimeOnly, 'y': "06", 'Y': "2006", 'z': "-0700", 'Z': "MST",
	}[verb]
}
