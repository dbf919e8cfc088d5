package command

import (
	"fmt"
	"math"

	"agentrc/tools"
)

const (
	defaultSeconds = 120
	hour           = 60 * 60
	maxSeconds     = 24 * hour
)

// Seconds reads a timeout. A model's may be in milliseconds; a script's never is.
func Seconds(env *tools.Env, timeout float64) float64 {
	if !env.ForScript && meansMilliseconds(timeout) {
		return timeout / 1000
	}
	return timeout
}

// FromMilliseconds gives the timeout that Seconds reads as so long a time.
func FromMilliseconds(milliseconds float64) float64 {
	if meansMilliseconds(milliseconds / 1000) {
		return milliseconds
	}
	return milliseconds / 1000
}

// meansMilliseconds goes by how a long time is written: 1800 and 7200 are seconds, but 2000 and 7500 are not.
func meansMilliseconds(timeout float64) bool {
	if timeout < 1000 {
		return false
	}
	return math.Mod(timeout, 1000) == 0 || timeout > maxSeconds || timeout > hour && math.Mod(timeout, hour/2) != 0
}

// UnitNote tells the model that an argument was not read as written. It is empty if it was.
func UnitNote(argument string, given, seconds float64) string {
	if given == seconds {
		return ""
	}
	return fmt.Sprintf("[%s is in seconds; %.0f was taken as milliseconds, so %g seconds]", argument, given, seconds)
}
