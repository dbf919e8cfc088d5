package gate

import (
	"path/filepath"
	"slices"
	"sync"

	"agentrc/agent/event"
	"agentrc/agent/session"
	"agentrc/internal/paths"
	"agentrc/internal/statefile"
	"agentrc/permissions"
)

const grantsVersion = 1

// Grants are the standing consents that the user gave at prompts. A session's
// live in its log; a project's live in the data folder, where no project can plant them.
type Grants struct {
	recorder *session.Recorder
	file     statefile.File[[]permissions.Grant]

	mu      sync.Mutex
	project []permissions.Grant
}

// LoadGrants reads the project's, and takes the session's from recorder.
func LoadGrants(dirs paths.Dirs, recorder *session.Recorder) (*Grants, error) {
	grants := &Grants{recorder: recorder}
	grants.file.Path, grants.file.Version = filepath.Join(dirs.StateDir(), "grants.json"), grantsVersion
	return grants, grants.Reread()
}

// Reread takes up what other runs have granted or revoked in this project.
func (g *Grants) Reread() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	project, err := g.file.Read()
	if err == nil {
		g.project = project
	}
	return err
}

// List returns the consents for this session and for this project.
func (g *Grants) List() (forSession, forProject []permissions.Grant) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.recorder.Grants(), g.project
}

func (g *Grants) all() []permissions.Grant {
	forSession, forProject := g.List()
	return slices.Concat(forSession, forProject)
}

// Revoke withdraws a consent, wherever it was given.
func (g *Grants) Revoke(grant permissions.Grant) error {
	change := event.Granted{Grant: grant, Revoked: true}
	forSession, forProject := g.List()
	if slices.Contains(forProject, grant) {
		if err := g.changeProject(change); err != nil {
			return err
		}
	}
	if slices.Contains(forSession, grant) {
		return g.recorder.Record(change)
	}
	return nil
}

func (g *Grants) changeProject(change event.Granted) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.file.Update(func(saved *[]permissions.Grant) error {
		*saved = change.ApplyTo(*saved)
		g.project = *saved
		return nil
	})
}
