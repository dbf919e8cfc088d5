package wire

import (
	"regexp"
	"sync"
)

// Services share no code for a conversation that is too long, and each words it in its own way.
// But all name a measure of the input, and say that it is past a bound.
const (
	measure = `context.?(window|length|size|limit)|\b(input|prompt|sequence|model|total)s?\W{1,3}(token|length|len\b)` +
		`|(length|size) of the (messages|prompt|input)|token (count|limit)|tokens in (the )?(prompt|input|request)`
	excess = `exceed|overflow|too (long|large|big|many)|(long|larg|great|bigg)er than|more than|maximum|at most` +
		`|reduce|(should|must) (be|have) (less|<|\[)|\d ?> ?\d|tokens, but`
	// plainly says both at once.
	plainly = `\b(prompt|input|request|message|conversation|history|context|payload|body|entity)s?[ _]` +
		`((is|are|was) )?(too[ _](long|large|big)|exceeds (the )?(max|model|limit|\d))` +
		`|too many (\w+ )?tokens|exceeds the (available )?context` +
		`|context.?(window|length|size|limit)( \w+){0,3} (full|reached)\b` +
		`|\b(reached|fit|beyond|over|out of)( [\w']+){0,4} context.?(window|length|size|limit)`
	// otherBound names what else has a size, which no compaction changes.
	otherBound = `max_(\w+_)?tokens|output.?token|budget_tokens|(string|array) too long|\bimage`
	// window overrules otherBound: the output is often counted against it.
	window = `context.?(window|length|size|limit)|(input|prompt)s?\W{1,3}tokens`
)

type overflowPatterns struct{ measure, excess, plainly, otherBound, window *regexp.Regexp }

var overflow = sync.OnceValue(func() overflowPatterns {
	compile := regexp.MustCompile
	return overflowPatterns{compile(measure), compile(excess), compile(plainly), compile(otherBound), compile(window)}
})

// saysTooLong reports whether the lower-cased text of an error blames the length of the conversation.
func saysTooLong(text string) bool {
	is := overflow()
	if is.otherBound.MatchString(text) && !is.window.MatchString(text) {
		return false
	}
	return is.plainly.MatchString(text) || is.measure.MatchString(text) && is.excess.MatchString(text)
}
