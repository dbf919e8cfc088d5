package editor

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// A terminal tells Shift-Enter from Enter only when it is asked to, by kitty's keyboard protocol (unambiguous
// codes, and the key of the base layout) or by xterm's modifyOtherKeys. Other keys then change their form too.
const (
	keyReportsOn  = "\x1b[>5u\x1b[>4;2m"
	keyReportsOff = "\x1b[<u\x1b[>4m"
)

// The bits of a report's modifiers, once one has been taken away.
const (
	withShift = 1
	withAlt   = 2
	withCtrl  = 4
	withLocks = 64 | 128
)

// keypad holds what the keys from kitty's KP_0 on stand for.
var keypad = [...]string{
	"0", "1", "2", "3", "4", "5", "6", "7", "8", "9", ".", "/", "*", "-", "+", "\r", "=", ",",
	"\x1b[D", "\x1b[C", "\x1b[A", "\x1b[B", keyPageUp, keyPageDown, "\x1b[H", "\x1b[F", "\x1b[2~", keyDelete,
}

const firstOfKeypad = 57399

// traditional returns what a terminal that was not asked for reports would have sent for a sequence.
func traditional(sequence string) string {
	inside, isCSI := strings.CutPrefix(sequence, "\x1b[")
	if !isCSI || len(inside) < 2 {
		return sequence
	}
	final := inside[len(inside)-1:]
	parameters := append(strings.Split(inside[:len(inside)-1], ";"), "", "")
	modifiers := max(number(parameters[1], 0)-1, 0) &^ withLocks
	var sent string
	switch {
	case final == "u":
		code := number(parameters[0], 0)
		if base := number(parameters[0], 2); base > 0 && code > unicode.MaxASCII && modifiers&withCtrl != 0 {
			code = base // Ctrl-C in a Russian layout
		}
		sent = modified(code, modifiers)
	case final == "~" && parameters[0] == "27":
		sent = modified(number(parameters[2], 0), modifiers)
	case parameters[1] == "":
	case modifiers != 0:
		sent = fmt.Sprintf("\x1b[%s;%d%s", parameters[0], modifiers+1, final)
	case final == "~":
		sent = "\x1b[" + parameters[0] + final
	default:
		sent = "\x1b[" + final
	}
	return cmp.Or(sent, sequence)
}

// number reads one of the fields that colons divide a parameter into. It is zero if there is none.
func number(parameter string, field int) int {
	fields := strings.Split(parameter, ":")
	if field >= len(fields) {
		return 0
	}
	n, _ := strconv.ParseUint(fields[field], 10, 21)
	return int(n)
}

// modified returns the bytes of a key, or none if it has no traditional form.
func modified(code, modifiers int) string {
	r := rune(code)
	sent := string(r)
	if at := code - firstOfKeypad; at >= 0 && at < len(keypad) {
		sent = keypad[at]
	} else if r == 0 || unicode.Is(unicode.Co, r) || modifiers > withShift|withAlt|withCtrl {
		return ""
	}
	switch {
	case sent == keyEnter && modifiers != 0:
		return keyAltEnter
	case sent == keyTab && modifiers == withShift:
		return keyShiftTab
	case sent == keyBackspace && modifiers&withCtrl != 0:
		return keyEscape + keyBackspace // not Ctrl-W, which the user may have bound
	case modifiers&withCtrl == 0:
		if modifiers == withShift && unicode.IsLetter(r) {
			sent = strings.ToUpper(sent)
		}
	case r == '-', r == '/':
		sent = keyUndo
	case r > '@' && r <= 'z':
		sent = string(r & 0x1f)
	default:
		return ""
	}
	if modifiers&withAlt != 0 {
		return keyEscape + sent
	}
	return sent
}
