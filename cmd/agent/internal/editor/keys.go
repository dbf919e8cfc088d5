package editor

import (
	"bytes"
	"unicode/utf8"

	"agentrc/internal/keyname"
)

// key is one key, a run of typed text, or a paste.
type key struct {
	code string // one of the constants below, or an unknown sequence
	text string // for keyText and keyPaste
	name string // tells Ctrl-P from Up, which share a code
}

// A key's code is one of the sequences that terminals send for it; for the keys
// that liner handles, the one that liner knows.
const (
	keyText  = "text"
	keyPaste = "paste"
	keyTasks = "tasks" // Ctrl-B, whose own sequence stands for keyLeft

	keyEnter      = "\r"
	keyNewline    = "\n"
	keyAltEnter   = "\x1b\r"
	keyTab        = "\t"
	keyShiftTab   = "\x1b[Z"
	keyEscape     = "\x1b"
	keyInterrupt  = "\x03" // Ctrl-C
	keyEOF        = "\x04" // Ctrl-D
	keyEditor     = "\x07" // Ctrl-G
	keyClear      = "\x0c" // Ctrl-L
	keyDetails    = "\x0f" // Ctrl-O
	keySearch     = "\x12" // Ctrl-R
	keyStop       = "\x1a" // Ctrl-Z
	keyPasteImage = "\x16" // Ctrl-V
	keyUndo       = "\x1f" // Ctrl-_
	keyUp         = "\x10" // Ctrl-P
	keyDown       = "\x0e" // Ctrl-N
	keyPageUp     = "\x1b[5~"
	keyPageDown   = "\x1b[6~"

	keyHome          = "\x01" // Ctrl-A
	keyEnd           = "\x05" // Ctrl-E
	keyLeft          = "\x02" // Ctrl-B to liner; only the arrow gives it here
	keyRight         = "\x06" // Ctrl-F
	keyWordLeft      = "\x1bb"
	keyWordRight     = "\x1bf"
	keyBackspace     = "\x7f"
	keyDelete        = "\x1b[3~"
	keyTranspose     = "\x14" // Ctrl-T
	keyKillToStart   = "\x15" // Ctrl-U
	keyKillToEnd     = "\x0b" // Ctrl-K
	keyKillWordLeft  = "\x17" // Ctrl-W
	keyKillWordRight = "\x1bd"
	keyYank          = "\x19" // Ctrl-Y
	keyYankOlder     = "\x1by"
)

func codeOf(sequence string) string {
	switch sequence {
	case "\r\n", "\x1bOM":
		return keyEnter
	case "\x1b\n":
		return keyAltEnter
	case "\x1b[A", "\x1bOA":
		return keyUp
	case "\x1b[B", "\x1bOB":
		return keyDown
	case "\x1b[C", "\x1bOC":
		return keyRight
	case "\x1b[D", "\x1bOD":
		return keyLeft
	case "\x1b[H", "\x1bOH", "\x1b[1~", "\x1b[7~":
		return keyHome
	case "\x1b[F", "\x1bOF", "\x1b[4~", "\x1b[8~":
		return keyEnd
	case "\x1b[1;5C", "\x1b[1;3C", "\x1bOc", "\x1b\x1b[C":
		return keyWordRight
	case "\x1b[1;5D", "\x1b[1;3D", "\x1bOd", "\x1b\x1b[D":
		return keyWordLeft
	case "\x02":
		return keyTasks
	case "\b":
		return keyBackspace
	case "\x1b\x7f", "\x1b\b":
		return keyKillWordLeft
	case "\x1b[3;5~", "\x1b[3;3~":
		return keyKillWordRight
	}
	return sequence
}

const esc = 0x1b

func isControlByte(b byte) bool { return b < ' ' || b == 0x7f }

// firstKey returns the key that input starts with and its length in bytes, and
// whether all of it is there.
func firstKey(input []byte) (k key, n int, whole bool) {
	switch {
	case input[0] == esc:
		n, whole = sequenceLength(input)
	case bytes.HasPrefix(input, []byte("\r\n")):
		n, whole = 2, true
	default:
		n = textLength(input)
		if n > 0 {
			return key{code: keyText, text: string(input[:n])}, n, n < len(input) || endsInWholeRune(input)
		}
		n, whole = 1, true
	}
	sequence := traditional(string(input[:n]))
	if !isControlByte(sequence[0]) {
		return key{code: keyText, text: sequence}, n, whole
	}
	return key{code: codeOf(sequence), name: keyname.Of(sequence)}, n, whole
}

// textLength counts the bytes of text that input starts with. Tabs that have
// more text right behind them were pasted, not pressed to complete a word.
func textLength(input []byte) int {
	n := 0
	for i, b := range input {
		if !isControlByte(b) {
			n = i + 1
		} else if b != '\t' {
			break
		}
	}
	return n
}

func endsInWholeRune(text []byte) bool {
	start := len(text) - 1
	for start > 0 && !utf8.RuneStart(text[start]) {
		start--
	}
	return utf8.FullRune(text[start:])
}

// sequenceLength measures the escape sequence that input starts with.
func sequenceLength(input []byte) (n int, whole bool) {
	if len(input) == 1 {
		return 1, false
	}
	next := input[1]
	switch next {
	case '[', 'O':
		for i := 2; i < len(input); i++ {
			if isControlByte(input[i]) {
				return i, true
			}
			if input[i] >= '@' {
				return i + 1, true
			}
		}
		return len(input), false
	case ']', 'P':
		// A late answer to a question that an earlier program asked the terminal.
		if end := bytes.IndexAny(input[2:], "\a\\"); end >= 0 {
			return end + 3, true
		}
	case esc:
		if len(input) > 3 && input[2] == '[' && input[3] >= 'A' && input[3] <= 'D' {
			return 4, true // Alt and an arrow
		}
		return 1, true
	case keyInterrupt[0]:
		return 1, true
	}
	_, width := utf8.DecodeRune(input[1:])
	return 1 + width, true
}
