package checkpoint

import (
	"hash/maphash"

	"agentrc/internal/gitignore"
)

// scope is what decides which of a folder's entries are ignored.
type scope struct {
	source gitignore.Source
	rules  gitignore.Rules
	// inIgnored is set in an ignored folder, where no rule brings anything back.
	inIgnored bool
	// key changes whenever the above do, here or in a folder further up.
	key  uint64
	repo *repository
}

// scopeOf works out the scope of a folder from the scope above it. old is its last one.
func (s *scan) scopeOf(n *node, above, old scope, source gitignore.Source) scope {
	here := scope{source: source, inIgnored: n.matched && !source.Repository, repo: above.repo}
	type inputs struct {
		above     uint64
		source    gitignore.Source
		inIgnored bool
	}
	here.key = maphash.Comparable(s.seed, inputs{above.key, source, here.inIgnored})
	if here.key == old.key {
		here.rules = old.rules
	} else {
		here.rules = above.rules.With(n.path, source)
	}
	if source.Repository {
		here.repo = openRepository(n.path, old.repo)
	}
	return here
}

// ignoresSameAs reports whether the scope leaves out the same entries of a folder as its last one did.
func (c scope) ignoresSameAs(old *node) bool {
	return c.key == old.scope.key && (!old.ignores || c.repo.indexFingerprint() == old.scope.repo.indexFingerprint())
}

func (c scope) matches(dir, name string, k kind) bool {
	return c.inIgnored || len(c.rules) > 0 && c.rules.Ignores(dir+"/"+name, k == folder)
}
