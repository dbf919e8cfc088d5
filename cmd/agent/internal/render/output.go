package render

import (
	"cmp"
	"iter"
	"strconv"
	"strings"
)

const (
	// grep and gcc write eraseRest after each colour, and tput writes asciiSet before a reset.
	eraseRest = "\x1b[K"
	asciiSet  = "\x1b(B"
)

// sgrParts yields each run of text with the parameters of the SGR sequence that
// follows it. Those of the last run are empty.
func sgrParts(text string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for from := 0; ; {
			at := strings.Index(text[from:], "\x1b[")
			if at < 0 {
				yield(text, "")
				return
			}
			from += at + 2
			rest, isSGR := strings.CutPrefix(strings.TrimLeft(text[from:], "0123456789;:"), "m")
			if !isSGR {
				continue
			}
			if !yield(strings.TrimSuffix(text[:from-2], asciiSet), cmp.Or(text[from:len(text)-len(rest)-1], "0")) {
				return
			}
			text, from = strings.TrimPrefix(rest, eraseRest), 0
		}
	}
}

// Uncolored drops the colours from a program's output. It is not yet Safe.
func Uncolored(output string) string {
	var out strings.Builder
	for text := range sgrParts(output) {
		out.WriteString(text)
	}
	return out.String()
}

// LastDrawn keeps, of each line that a progress bar has redrawn after carriage
// returns, the last state. It is not yet Safe.
func LastDrawn(output string) string {
	if !strings.Contains(output, "\r") {
		return output
	}
	erasures := strings.NewReplacer(eraseRest, "", "\x1b[0K", "", "\x1b[2K", "")
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		if strings.Contains(line, "\r") {
			line = strings.TrimRight(erasures.Replace(line), "\r")
			lines[i] = line[strings.LastIndexByte(line, '\r')+1:]
		}
	}
	return strings.Join(lines, "\n")
}

// Status is Colored to the width, and dim if the user has given it no colour.
func (s Style) Status(text string) string {
	if plain := Uncolored(text); !s.Color || plain == text {
		return s.Dim(Line(plain, s.width()))
	}
	return s.Colored(text, s.width())
}

// Colored is Line for text that the user has styled. Plain colours stay if colour is on, and end with the line.
func (s Style) Colored(text string, width int) string {
	plain := Uncolored(text)
	if !s.Color || plain == text {
		return Line(plain, width)
	}
	// The colours go back into the line as it is cut, so that it has the same cells with them and without.
	left := Line(plain, width)
	var out strings.Builder
	for part, parameters := range sgrParts(strings.TrimRight(text, "\r\n")) {
		part = flatten(part)
		rest, whole := strings.CutPrefix(left, part)
		if !whole {
			break
		}
		out.WriteString(part)
		if left = rest; plainLook(parameters) {
			out.WriteString("\x1b[" + parameters + "m")
		}
	}
	return out.String() + left + reset
}

// plainLook reports whether SGR parameters set only colours, weight, slant, underline or reverse.
func plainLook(parameters string) bool {
	codes := strings.Split(parameters, ";")
	for i := 0; i < len(codes); i++ {
		code, err := strconv.Atoi(codes[i])
		switch {
		case err != nil:
			return false
		case (code == 38 || code == 48) && i+2 < len(codes) && codes[i+1] == "5":
			i += 2
		case (code == 38 || code == 48) && i+4 < len(codes) && codes[i+1] == "2":
			i += 4
		case code <= 4, code == 7, 22 <= code && code <= 24, code == 27:
		case 30 <= code && code <= 49 && code%10 != 8, 90 <= code && code <= 107 && code%10 < 8:
		default:
			return false
		}
	}
	return true
}
