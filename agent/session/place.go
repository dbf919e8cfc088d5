package session

import (
	"os"

	"agentrc/agent/event"
	"agentrc/internal/fingerprint"
	"agentrc/internal/paths"
)

// BelongsTo returns a test for the sessions of a workspace: those that are filed
// under its path, and those from before it was moved. The test is not safe for concurrent use.
func BelongsTo(workspace string) func(Summary) bool {
	identity := fingerprint.IdentityOf(workspace)
	resolved := map[string]string{workspace: workspace, "": ""}
	return func(summary Summary) bool {
		// A link may have been left at the old path.
		if _, known := resolved[summary.Workspace]; !known {
			resolved[summary.Workspace] = paths.Resolve(summary.Workspace)
		}
		if summary.Workspace == workspace || workspace != "" && resolved[summary.Workspace] == workspace {
			return true
		}
		// A snapshot or a second mount has the same identity, but then the folder is still at its old path.
		return identity != "" && summary.Identity == identity && fingerprint.IdentityOf(summary.Workspace) != identity
	}
}

// IsOrphan reports whether nothing is left at the path of the session's workspace.
func (s Summary) IsOrphan() bool {
	_, err := os.Stat(s.Workspace)
	return s.Workspace != "" && paths.IsAbsent(err)
}

// IsElsewhere reports whether the session's paths lie in another folder than the workspace of dirs.
// From the same launch folder they do not, even if a repository has come or gone above it.
func (s Summary) IsElsewhere(dirs paths.Dirs) bool {
	move := moveTo(dirs, s.Start)
	return move.From != move.To
}

func moveTo(dirs paths.Dirs, start event.Start) paths.Move {
	if start.Workspace == "" || start.Dir == dirs.Dir {
		return paths.Move{}
	}
	return paths.Move{From: start.Workspace, To: dirs.Workspace}
}

// LastFork returns the workspace's fork of a session, if that was used later than the session itself.
func (s Store) LastFork(original Summary, workspace string) (id string, err error) {
	forks, err := s.RecentWhere(workspace, 1, func(summary Summary) bool {
		count := len(summary.ForkOf)
		return count > 0 && summary.ForkOf[count-1] == original.ID && summary.Updated.After(original.Updated)
	})
	if len(forks) == 0 {
		return "", err
	}
	return forks[0].ID, nil
}
