package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"agentrc/agent/checkpoint"
	"agentrc/agent/session"
	"agentrc/cmd/agent/internal/frontend"
	"agentrc/cmd/agent/internal/plugin"
	"agentrc/cmd/agent/internal/project"
	"agentrc/cmd/agent/internal/setup"
	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/sandbox"
	"agentrc/permissions"
	"agentrc/tools/skills"
)

// Workspace is what lasts from start to exit, through reloads and changes of session.
type Workspace struct {
	Dirs     paths.Dirs
	Options  Options
	User     *frontend.User
	Sessions session.Store
	Project  *project.Project
	Skills   *skills.Library

	// launcher owns every process. Each configuration after the first has a fork of it.
	launcher    *proc.Launcher
	checkpoints *checkpoint.Store
	// sandboxes ends with the one in use. Those before it are retired, but may still run a background task.
	sandboxes []*sandbox.Sandbox
}

func openWorkspace(ctx context.Context, options Options, user *frontend.User) (*Workspace, error) {
	dirs, err := findDirs(options.Dir, options.Getenv)
	if err != nil {
		return nil, err
	}
	w := &Workspace{Dirs: dirs, Options: options, User: user}
	w.Sessions = session.Store{Dir: cmp.Or(options.SessionDir, filepath.Join(dirs.DataDir, "sessions"))}
	if err := w.enterWorktree(ctx); err != nil {
		return nil, err
	}
	if err := w.followSession(); err != nil {
		return nil, err
	}
	w.Project = &project.Project{
		Dirs: w.Dirs, User: user, SafeMode: options.SafeMode, TrustAll: options.Trust, BriefTrust: options.BriefTrust,
	}
	w.Skills = skills.New(w.Dirs, !options.SafeMode)
	w.launcher = proc.NewLauncher(w.Dirs.Dir, options.Environ)
	w.Project.Store = plugin.Store{Dirs: w.Dirs, Launcher: w.launcher}
	w.checkpoints = checkpoint.New(w.Dirs, w.launcher)
	return w, nil
}

// followSession completes the id of --resume, and goes to the session's folder.
func (w *Workspace) followSession() error {
	options := &w.Options
	var summary session.Summary
	switch {
	case options.Resume != nil && *options.Resume != "":
		var err error
		summary, err = w.Sessions.Find(*options.Resume, w.Dirs.Workspace)
		if err != nil {
			return err
		}
		options.Resume, options.Session = nil, summary.ID
	case options.Session != "":
		if err := session.CheckID(options.Session); err != nil {
			return err
		}
		// A session that does not exist yet begins here.
		summary = w.Sessions.Describe(options.Session)
	}
	if summary.Dir == "" || options.DirGiven || session.BelongsTo(w.Dirs.Workspace)(summary) {
		return nil
	}
	// Whoever is in a copy does not mean to act on the original.
	if looksLikeCopy(summary.Workspace, w.Dirs.Workspace) {
		return nil
	}
	dirs, err := findDirs(summary.Dir, options.Getenv)
	if err != nil {
		return fmt.Errorf("session %s: %w; pass -C to resume it elsewhere", summary.ID, err)
	}
	w.Dirs = dirs
	w.User.Notifyf("Working in %s, where this session began.", dirs.Dir)
	return nil
}

// findDirs works out the workspace and the agent's own folders for dir.
func findDirs(dir string, getenv func(string) string) (paths.Dirs, error) {
	home := getenv("HOME")
	if !filepath.IsAbs(home) {
		const why = "the configuration and the sessions live there"
		return paths.Dirs{}, errors.New("HOME must be set to an absolute path, since " + why)
	}
	// The XDG specification says to ignore a relative path.
	own := func(variable, fallback string) string {
		base := getenv(variable)
		if !filepath.IsAbs(base) {
			base = filepath.Join(home, fallback)
		}
		return paths.Resolve(filepath.Join(base, "agent"))
	}
	dirs := paths.Dirs{
		Home:      paths.Resolve(home),
		ConfigDir: own("XDG_CONFIG_HOME", ".config"),
		DataDir:   own("XDG_DATA_HOME", ".local/share"),
	}
	return dirs.MovedTo(dir)
}

// Account returns the way to sign in and out.
func (w *Workspace) Account() setup.Account {
	return setup.Account{Dirs: w.Dirs, User: w.User, Launcher: w.launcher, Getenv: w.Options.Getenv}
}

// sandboxFor keeps the sandbox in use, with its servers, unless a new one would have other bounds.
func (w *Workspace) sandboxFor(policy *permissions.Policy, launcher *proc.Launcher) *sandbox.Sandbox {
	fresh := sandbox.New(w.Dirs, policy.Bounds, launcher)
	fresh.Ephemeral = w.Options.NoSession
	if len(w.sandboxes) == 0 {
		return fresh
	}
	inUse := w.sandboxes[len(w.sandboxes)-1]
	if !inUse.IsBroken() && inUse.SameBounds(fresh) {
		return inUse
	}
	return fresh.Follow(inUse)
}

// useSandbox reports whether the sandbox is another than the last. It may be nil.
func (w *Workspace) useSandbox(next *sandbox.Sandbox) (replaced bool) {
	if next == nil || slices.Contains(w.sandboxes, next) {
		return false
	}
	if len(w.sandboxes) > 0 {
		w.sandboxes[len(w.sandboxes)-1].Retire()
	}
	w.sandboxes = append(w.sandboxes, next)
	return len(w.sandboxes) > 1
}

// checkpointsFor returns the store for a session. One that is not saved leaves no checkpoints either.
func (w *Workspace) checkpointsFor(log *session.Log) (_ *checkpoint.Store, release func()) {
	if log.ID() != "" {
		return w.checkpoints, func() {}
	}
	scratch := w.Dirs
	scratch.DataDir = log.Dir()
	own := checkpoint.New(scratch, w.launcher)
	return own, own.Close
}

func (w *Workspace) closeWorkspace() {
	w.checkpoints.Close()
	for _, box := range slices.Backward(w.sandboxes) {
		listening := box.Ports()
		box.Close()
		for _, port := range listening {
			w.User.Notifyf("Stopped, as it was still running: the server on localhost:%d", port)
		}
	}
	w.launcher.Close()
}
