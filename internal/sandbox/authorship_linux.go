package sandbox

import (
	"hash/maphash"
	"path/filepath"
	"sync"

	"agentrc/internal/intercept"
	"agentrc/internal/proc"
	"agentrc/internal/sandbox/survey"
)

// maxAuthored bounds the memory that authorship takes. Past it, nobody is known to have made anything.
const maxAuthored = 2_000_000

// authorship remembers the paths that the held calls of one sandbox may have made. It is safe for concurrent use.
type authorship struct {
	mu   sync.Mutex
	seed maphash.Seed
	// made says for each path whether all below it came with it, as by a rename.
	made map[uint64]bool
	// unheld is set once a job has run whose calls were not held.
	unheld bool
}

func newAuthorship() *authorship {
	return &authorship{seed: maphash.MakeSeed(), made: map[uint64]bool{}}
}

// follow makes a job's calls known.
func (a *authorship) follow(job *proc.Job) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if job.Keeper == nil {
		a.unheld = true
	} else {
		job.Keeper = notingKeeper{job.Keeper, a}
	}
}

type notingKeeper struct {
	intercept.Keeper
	authorship *authorship
}

// Ignores is asked of every call.
func (k notingKeeper) Ignores(op intercept.Op) bool {
	switch op.Kind {
	case intercept.Create, intercept.MakeFolder, intercept.Append, intercept.Write:
		k.authorship.add(op.Path, false)
	case intercept.Exchange:
		k.authorship.add(op.Path, true)
		k.authorship.add(op.To, true)
	case intercept.Rename, intercept.Link:
		k.authorship.add(op.To, true)
	}
	return k.Keeper.Ignores(op)
}

func (a *authorship) add(path string, withContents bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.made) >= maxAuthored {
		a.unheld = true
		return
	}
	key := maphash.String(a.seed, path)
	a.made[key] = a.made[key] || withContents
}

// of says who made a path.
func (a *authorship) of(path string) survey.Author {
	a.mu.Lock()
	defer a.mu.Unlock()
	if _, made := a.made[maphash.String(a.seed, path)]; made {
		return survey.Command
	}
	for dir := filepath.Dir(path); dir != "/"; dir = filepath.Dir(dir) {
		if a.made[maphash.String(a.seed, dir)] {
			return survey.Command
		}
	}
	if a.unheld {
		return survey.Unknown
	}
	return survey.User
}
