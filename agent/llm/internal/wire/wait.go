package wire

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	day = 24 * time.Hour
	// longestWait is far short of an overflow.
	longestWait = 365 * day
)

// retryAfter reads how long a service asks us to wait, from the headers or else from the lower-cased error.
func retryAfter(header http.Header, text string) time.Duration {
	if wait := parseWait(header.Get("Retry-After-Ms"), time.Millisecond); wait > 0 {
		return wait
	}
	if wait := parseWait(header.Get("Retry-After"), time.Second); wait > 0 {
		return wait
	}
	if until, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		now, err := http.ParseTime(header.Get("Date")) // the service's clock, where ours may be off
		if err != nil {
			now = time.Now()
		}
		return max(0, until.Sub(now))
	}
	return namedWait(text)
}

const amount = `(\d+(?:\.\d+)?) ?(ms|milli|s|m|h|day)?`

var (
	// waitPhrase matches "try again in 1m2.5s", "retry after 3 seconds" and fields such as "retryDelay": "34s".
	waitPhrase = sync.OnceValue(func() *regexp.Regexp {
		const lead = `(?:try again|retry)[ _-]?(?:in|after|delay)(?:[_-](ms|seconds))?[\\": ]+`
		return regexp.MustCompile(lead + `((?:` + amount + `[a-z]* ?)+)`)
	})
	waitAmount = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(amount) })
)

// namedWait finds a wait in an error's own words, which is the only place for one inside a stream.
func namedWait(text string) (wait time.Duration) {
	phrase := waitPhrase().FindStringSubmatch(text)
	if phrase == nil {
		return 0
	}
	for _, match := range waitAmount().FindAllStringSubmatch(phrase[2], -1) {
		wait = min(wait+parseWait(match[1], unitOf(phrase[1]+match[2])), longestWait)
	}
	return wait
}

func unitOf(name string) time.Duration {
	switch {
	case strings.HasPrefix(name, "ms"), name == "milli":
		return time.Millisecond
	case name == "m":
		return time.Minute
	case name == "h":
		return time.Hour
	case name == "day":
		return day
	default:
		return time.Second
	}
}

func parseWait(number string, unit time.Duration) time.Duration {
	if n, err := strconv.ParseFloat(number, 64); err == nil && n > 0 {
		return time.Duration(min(n*float64(unit), float64(longestWait)))
	}
	return 0
}
