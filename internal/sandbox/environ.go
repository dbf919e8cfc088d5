package sandbox

import (
	"slices"
	"strings"
)

func (s *Sandbox) online(r rights) bool {
	return r == writeRoots && s.bounds().Network
}

// environ returns the variables that every confined command gets.
func (s *Sandbox) environ(r rights, temp string) ([]string, error) {
	env := append(s.launcher.Marks(), "TMPDIR="+temp, "TMP="+temp, "TEMP="+temp)
	if r != writeRoots {
		env = append(env, "GIT_OPTIONAL_LOCKS=0")
	}
	if r == writeNothing {
		return append(env, s.quietGit()...), nil
	}
	for _, entry := range s.launcher.Environ() {
		// A proxy cannot be reached, and would be asked even for a server on loopback.
		name, _, _ := strings.Cut(entry, "=")
		if !s.online(r) && slices.Contains([]string{"http_proxy", "https_proxy", "all_proxy"}, strings.ToLower(name)) {
			env = append(env, name+"=")
		}
	}
	cache, err := s.cacheVariables(r)
	return append(env, cache...), err
}
