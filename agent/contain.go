package agent

import "fmt"

// contain, when deferred, turns a tool's panic into its error, so that the turn goes on.
func contain(tool string, err *error) {
	if value := recover(); value != nil {
		*err = fmt.Errorf("%s crashed: %v", tool, value)
	}
}

// contained runs one of a tool's functions in that way.
func contained[T any](tool string, work func() (T, error)) (_ T, err error) {
	defer contain(tool, &err)
	return work()
}
