package prompt

import (
	"context"
	"time"

	"agentrc/agent/event"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
)

// maxGitAge is how long what git has said stands for the start of a session.
const maxGitAge = time.Second

// GitFacts are the facts that take a git process to find, and so are stated only once.
type GitFacts struct {
	status, identity chan string
	began            time.Time
}

// FindGitFacts begins to find them, and does not wait. With no function hidden, it leaves the status out.
func FindGitFacts(ctx context.Context, dirs paths.Dirs, launcher *proc.Launcher, hidden func(string) bool) *GitFacts {
	facts := &GitFacts{status: make(chan string, 1), identity: make(chan string, 1), began: time.Now()}
	go func() { facts.identity <- Identity(ctx, dirs, launcher) }()
	if hidden == nil {
		close(facts.status)
	} else {
		go func() { facts.status <- Status(ctx, dirs, launcher, hidden) }()
	}
	return facts
}

// addGitFacts takes those that were found ahead, if they are fresh.
func (s *Sections) addGitFacts(ctx context.Context, facts map[string]string, logged *event.Setup) {
	env, found := s.Env(), s.GitAhead
	s.GitAhead = nil
	wantsStatus := !s.IgnoreProject && logged == nil
	switch {
	case !wantsStatus:
		found = FindGitFacts(ctx, env.Dirs, env.Launcher, nil)
	case found == nil || time.Since(found.began) > maxGitAge:
		found = FindGitFacts(ctx, env.Dirs, env.Launcher, s.Policy.Hidden)
	}
	facts[TopicStatus], facts[TopicIdentity] = env.Launcher.Secrets.Mask(<-found.status), <-found.identity
	if logged != nil && !s.IgnoreProject {
		facts[TopicStatus] = logged.Facts[TopicStatus] // by now some of the changes are the model's
	}
}
