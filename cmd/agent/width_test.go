package main

import (
	"testing"
	"unicode"

	"github.com/mattn/go-runewidth"
)

func TestSparingTheTableChangesNoWidth(t *testing.T) {
	for _, eastAsian := range []bool{false, true} {
		usual := runewidth.Condition{EastAsianWidth: eastAsian, StrictEmojiNeutral: true}
		spared := usual
		spareWidthTable(&spared)
		for r := range rune(unicode.MaxRune) {
			if got, want := spared.RuneWidth(r), usual.RuneWidth(r); got != want {
				t.Fatalf("%U is %d cells wide, want %d", r, got, want)
			}
		}
	}
}
