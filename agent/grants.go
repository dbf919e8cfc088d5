package agent

import (
	"path/filepath"
	"slices"
	"sync"

	"agentrc/agent/event"
	"agentrc/internal/paths"
	"agentrc/internal/statefile"
	"agentrc/permissions"
)

const grantsVersion = 1

// Grants are the standing consents that the user gave at prompts. A session's
// live in its log; a project's live in the data folder, where no project can plant them.
type Grants struct {
	file statefile.File[[]permissions.Grant]

	mu               sync.Mutex
	session, project []permissions.Grant
}

func loadGrants(dirs paths.Dirs) (*Grants, error) {
	file := statefile.File[[]permissions.Grant]{Path: filepath.Join(dirs.StateDir(), "grants.json"), Version: grantsVersion}
	project, err := file.Read()
	return &Grants{file: file, project: project}, err
}

func (g *Grants) all() []permissions.Grant {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Concat(g.session, g.project)
}

func (g *Grants) applyToSession(change event.Granted) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.session = changed(g.session, change)
}

func (g *Grants) applyToProject(change event.Granted) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.file.Update(func(saved *[]permissions.Grant) error {
		*saved = changed(*saved, change)
		g.project = *saved
		return nil
	})
}

func changed(grants []permissions.Grant, change event.Granted) []permissions.Grant {
	grants = slices.DeleteFunc(slices.Clone(grants), func(grant permissions.Grant) bool { return grant == change.Grant })
	if change.Revoked {
		return grants
	}
	return append(grants, change.Grant)
}

// Grants returns the consents for this session and for this project.
func (a *Agent) Grants() (forSession, forProject []permissions.Grant) {
	a.grants.mu.Lock()
	defer a.grants.mu.Unlock()
	return a.grants.session, a.grants.project
}

// Revoke withdraws a consent, wherever it was given.
func (a *Agent) Revoke(grant permissions.Grant) error {
	change := event.Granted{Grant: grant, Revoked: true}
	forSession, forProject := a.Grants()
	if slices.Contains(forProject, grant) {
		if err := a.grants.applyToProject(change); err != nil {
			return err
		}
	}
	if slices.Contains(forSession, grant) {
		return a.Record(change)
	}
	return nil
}
