// Package number converts between numbers and text as lua5.1 does.
package number

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Spaces are the bytes that C counts as white space.
const Spaces = " \t\n\v\f\r"

// Format writes n with 14 significant digits.
func Format(n float64) string {
	switch {
	case math.IsNaN(n):
		return "nan"
	case math.IsInf(n, 1):
		return "inf"
	case math.IsInf(n, -1):
		return "-inf"
	case n != 0 && math.Abs(n) < 1e14 && n == math.Trunc(n):
		return strconv.FormatInt(int64(n), 10)
	}
	return strconv.FormatFloat(n, 'g', 14, 64)
}

// Parse reads a decimal or hexadecimal number, which may have space around it.
func Parse(text string) (float64, bool) {
	text = strings.Trim(text, Spaces)
	// Go allows underscores, and demands an exponent after hexadecimal digits.
	if strings.Contains(text, "_") {
		return 0, false
	}
	if strings.ContainsAny(text, "xX") && !strings.ContainsAny(text, "pP") {
		text += "p0"
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil || errors.Is(err, strconv.ErrRange)
}

// ParseInteger reads an integer in a base from 2 to 36.
func ParseInteger(text string, base int) (float64, bool) {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyz"
	text, negative := strings.CutPrefix(strings.Trim(text, Spaces), "-")
	if !negative {
		text = strings.TrimPrefix(text, "+")
	}
	if base == 16 {
		text = strings.TrimPrefix(strings.ToLower(text), "0x")
	}
	// ParseUint stops looking at the digits once they overflow.
	if text == "" || strings.Trim(text, digits[:base]+strings.ToUpper(digits[:base])) != "" {
		return 0, false
	}
	n, overflow := strconv.ParseUint(text, base, 64)
	if negative && overflow == nil {
		n = -n // wraps around, as C's strtoul does
	}
	return float64(n), true
}
