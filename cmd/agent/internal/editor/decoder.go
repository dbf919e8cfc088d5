package editor

import (
	"bytes"
	"time"
	"unicode/utf8"
)

const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

// How long the input must stay silent before what has come is taken as whole.
const (
	burstGap     = 5 * time.Millisecond   // several keys at once may be the start of a paste
	escapeGap    = 40 * time.Millisecond  // an Esc may be the start of a sequence
	pasteGap     = 50 * time.Millisecond  // a paste without brackets comes in pieces
	sequenceGap  = 500 * time.Millisecond // the rest of a sequence or character is on its way
	bracketedGap = 3 * time.Second        // a paste's closing bracket was lost
)

// decoder turns the terminal's bytes into keys and pastes.
type decoder struct {
	keys      []key
	pending   []byte
	bracketed bool // pending is the inside of a paste
	arrived   time.Time
}

func (d *decoder) feed(input []byte, now time.Time) {
	if len(input) == 0 {
		return
	}
	d.arrived = now
	// Only the new bytes are searched, or a long paste would take quadratic time.
	from := max(0, len(d.pending)-len(pasteEnd))
	d.pending = append(d.pending, input...)
	for {
		bracket := pasteStart
		if d.bracketed {
			bracket = pasteEnd
		}
		at := bytes.Index(d.pending[from:], []byte(bracket))
		if at < 0 {
			return
		}
		rest := d.pending[from+at+len(bracket):]
		d.pending = d.pending[:from+at]
		d.flush()
		d.pending, d.bracketed, from = rest, bracket == pasteStart, 0
	}
}

// due is when the pending bytes count as whole, if there are any.
func (d *decoder) due() (time.Time, bool) {
	if !d.bracketed && len(d.pending) == 0 {
		return time.Time{}, false
	}
	return d.arrived.Add(d.gap()), true
}

func (d *decoder) gap() time.Duration {
	if d.bracketed {
		return bracketedGap
	}
	if len(d.pending) > foldPasteBytes {
		return pasteGap
	}
	keys, whole := splitKeys(d.pending)
	last := keys[len(keys)-1]
	switch {
	case last.code == keyEscape:
		return escapeGap
	case !whole:
		return sequenceGap
	case last.code == keyPaste:
		return pasteGap
	case len(keys) > 1 || utf8.RuneCountInString(last.text) > 1:
		return burstGap
	}
	return 0
}

// flush decodes the pending bytes without waiting for more.
func (d *decoder) flush() {
	if d.bracketed {
		d.keys = append(d.keys, key{code: keyPaste, text: string(d.pending)})
	} else {
		keys, _ := splitKeys(d.pending)
		d.keys = append(d.keys, keys...)
	}
	d.pending, d.bracketed = nil, false
}

// splitKeys decodes one burst, and reports whether its last key is whole. Text
// after a line break makes all of it a paste: nobody types that fast, and a
// script sends a single line and Enter.
func splitKeys(burst []byte) (keys []key, whole bool) {
	lineEnded := false
	for rest := burst; len(rest) > 0; {
		k, n, complete := firstKey(rest)
		if lineEnded && k.code == keyText {
			return []key{{code: keyPaste, text: string(burst)}}, true
		}
		lineEnded = lineEnded || k.code == keyEnter || k.code == keyNewline
		keys, rest, whole = append(keys, k), rest[n:], complete
	}
	return keys, whole
}

// receive feeds input that has just been read. Where the kernel has cooked it, Enter has
// become a line feed, which would read as Ctrl-J.
func (d *decoder) receive(input []byte, cooked bool) {
	if cooked {
		input = bytes.ReplaceAll(input, []byte("\r\n"), []byte(keyEnter))
		input = bytes.ReplaceAll(input, []byte("\n"), []byte(keyEnter))
	}
	d.feed(input, time.Now())
}
