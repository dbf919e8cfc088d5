package text

import (
	"regexp"
	"sync"
)

// LazyRegexp compiles a pattern when it is first used, and so not at every start of the program.
func LazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
