package main

import "github.com/mattn/go-runewidth"

// spareWidthTable keeps the first glyph beyond Latin from building a table of 1 MB.
// Outside East Asian locales the option changes no width, only how it is looked up.
func spareWidthTable(widths *runewidth.Condition) {
	if !widths.EastAsianWidth {
		widths.StrictEmojiNeutral = false
	}
}
