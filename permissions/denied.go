package permissions

import (
	"fmt"
	"os"
	"strings"

	"agentrc/internal/pathglob"
	"agentrc/internal/paths"
)

// deniedFolder returns the path that a deny_dir rule names, for which dir/** is dir.
func deniedFolder(rule Rule) string {
	path := rule.Pattern
	for strings.HasSuffix(path, "/**") || strings.HasSuffix(path, "/**/*") {
		path = path[:max(1, strings.LastIndex(path, "/**"))]
	}
	return path
}

// deniedGlobs returns the deny_dir rules that have wildcards below the workspace, whose own name is literal.
func deniedGlobs(workspace string, rules []Rule) (globs []Rule) {
	for _, rule := range rules {
		below, inside := strings.CutPrefix(deniedFolder(rule), strings.TrimSuffix(workspace, "/")+"/")
		if inside && strings.ContainsAny(below, "*?[{") {
			rule.Pattern = pathglob.Quote(strings.TrimSuffix(workspace, "/")) + "/" + below
			globs = append(globs, rule)
		}
	}
	return globs
}

// CheckDenyDirs refuses a wildcard outside the workspace, where the sandbox does not search for what it matches.
func CheckDenyDirs(workspace string, rules []Rule) error {
	for _, rule := range rules {
		path := deniedFolder(rule)
		if paths.Within(workspace, path) || !strings.ContainsAny(path, "*?[{") {
			continue
		}
		if _, err := os.Lstat(path); err != nil {
			return fmt.Errorf("%s: deny_dir: %q has a wildcard outside the workspace; name each folder there",
				rule.Source, rule.Pattern)
		}
	}
	return nil
}

// denial returns the rule that denies a folded path, or nil.
func (r *resolvedPaths) denial(folded string) *Rule {
	for i := range r.denied {
		if r.denied[i].holds(folded) {
			return &r.denied[i].Rule
		}
	}
	return r.denialByGlob(folded)
}

func (r *resolvedPaths) denialByGlob(folded string) *Rule {
	for i := range r.deniedGlobs {
		if r.deniedGlobs[i].covers(location{typed: folded, real: folded, folded: []string{folded}}) {
			return &r.deniedGlobs[i].Rule
		}
	}
	return nil
}

// matchesDenied reports whether a glob of deny_dir covers a path with no links in it. It does not touch the disk.
func (r *resolvedPaths) matchesDenied(path string) bool {
	return len(r.deniedGlobs) > 0 && r.denialByGlob(paths.Fold(path)) != nil
}
