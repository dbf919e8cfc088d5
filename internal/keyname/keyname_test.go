package keyname_test

import (
	"testing"

	"agentrc/internal/keyname"
)

func TestANameIsThatOfItsSequence(t *testing.T) {
	for sequence, given := range map[string]string{
		"\x10": "Ctrl+P", "\x01": "ctrl-a", "\x1bt": "Alt-T", "\x1b1": "alt-1",
		"\x1bOP": "F1", "\x1b[P": "f1", "\x1b[13~": "f3", "\x1b[15~": "f5", "\x1b[17~": "f6", "\x1b[24~": "f12",
	} {
		if name, err := keyname.Parse(given); err != nil || name != keyname.Of(sequence) {
			t.Errorf("%s is %q, %v, but %q is %q", given, name, err, sequence, keyname.Of(sequence))
		}
	}
}

func TestTheKeysThatMustStayCannotBeBound(t *testing.T) {
	for _, sequence := range []string{"\x03", "\x04", "\x1a", "\x0f", "\r", "\n", "\t", "\b", "\x1b", "\x1b\r", "\x1b[A"} {
		if name, err := keyname.Parse(keyname.Of(sequence)); err == nil {
			t.Errorf("%q can be bound, as %s", sequence, name)
		}
	}
}
