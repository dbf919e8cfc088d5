package sandbox

import (
	"fmt"
	"strconv"
)

// quietGit returns the variables that keep git from starting a monitor, or a fetch of what is missing,
// whichever repository's settings ask for it.
func (s *Sandbox) quietGit() []string {
	count, _ := strconv.Atoi(s.getenv("GIT_CONFIG_COUNT")) // ours follow the user's own
	env := []string{"GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1"}
	for _, key := range []string{"core.fsmonitor", "core.alternateRefsCommand"} {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", count))
		count++
	}
	return append(env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", count))
}
