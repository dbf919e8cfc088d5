// Package confine describes what a sandbox is to enforce.
// The policy fills the description in, and the sandbox reads it.
package confine

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"agentrc/internal/sandbox/homeview"
)

// Level says in which sandbox a command runs.
type Level int

// The levels. Their numbers are stored with background tasks.
const (
	None      Level = iota
	Workspace       // it may write the workspace
	ReadOnly        // it may write nothing that lasts
)

// Bounds is what a sandbox must enforce. All paths are absolute.
type Bounds struct {
	// Writable holds the workspace, the allowed folders and those of sandbox { write }, with links resolved.
	Writable []string
	// Aliases holds the same folders as the rules name them, which may be through links.
	Aliases []string
	// Home is what is shown of home, which is hidden otherwise.
	Home homeview.View
	// Read holds what the user has let commands read besides.
	Read []homeview.Place
	// Secret holds the files and folders in which keys are kept, and Denied the deny_dir folders.
	Secret, Denied []string
	// DeniedGlobs holds the patterns of the deny_dir rules that have wildcards, which are all in the workspace.
	DeniedGlobs []string
	// Config holds the user's own configuration, and ConfigNames its names in any folder of a project.
	Config, ConfigNames []string
	// Protect holds the patterns of the protect rules.
	Protect []string
	// Resolved holds where Secret, Denied and Protect led through links when the bounds were made.
	Resolved []string
	Network  bool
	// Ports are those of the user's loopback that commands may reach.
	Ports []uint16

	// The functions follow from the fields above, so Equal need not compare them.

	// Protects reports whether Protect covers a path with no links in it. It does not touch the disk.
	Protects func(path string) bool
	// MatchesDenied does the same for DeniedGlobs.
	MatchesDenied func(path string) bool
	// Hidden reports whether a path with no links in it is a secret, or lies in a denied folder.
	Hidden func(path string) bool
	// Named lists the paths that a shell line, started in dir, names.
	Named func(line, dir string) []string
	// Checkouts finds the git commands in a shell line, started in dir, that rewrite files which they do not name.
	Checkouts func(line, dir string) []Checkout
}

// Equal reports whether both bounds enforce the same, in whatever order their rules were written.
func (b *Bounds) Equal(other *Bounds) bool {
	return b.Network == other.Network &&
		sameSet(b.Ports, other.Ports) &&
		sameSet(b.Writable, other.Writable) &&
		reflect.DeepEqual(b.Home, other.Home) &&
		sameSet(homeview.Reals(b.Read), homeview.Reals(other.Read)) &&
		sameSet(b.Aliases, other.Aliases) &&
		sameSet(b.Secret, other.Secret) &&
		sameSet(b.Denied, other.Denied) &&
		sameSet(b.DeniedGlobs, other.DeniedGlobs) &&
		sameSet(b.Config, other.Config) &&
		sameSet(b.ConfigNames, other.ConfigNames) &&
		sameSet(b.Protect, other.Protect) &&
		sameSet(b.Resolved, other.Resolved)
}

// Grants reports whether Read names the very path, which has no links in it. It is then shown even if it is a secret.
func (b *Bounds) Grants(path string) bool { return slices.Contains(homeview.Reals(b.Read), path) }

func sameSet[T cmp.Ordered](a, b []T) bool {
	a = slices.Compact(slices.Sorted(slices.Values(a)))
	b = slices.Compact(slices.Sorted(slices.Values(b)))
	return slices.Equal(a, b)
}

// ConfigAt returns the paths of the configuration that a file or folder of this name
// is or may hold, relative to the same folder.
func (b *Bounds) ConfigAt(name string) (found []string) {
	for _, config := range b.ConfigNames {
		// It is asked of every file in the workspace, and the length rules out most.
		end := len(name)
		if end <= len(config) && (end == len(config) || config[end] == '/') && strings.EqualFold(config[:end], name) {
			found = append(found, name+config[end:])
		}
	}
	return found
}

// Checkout is a git command that rewrites files which it does not name.
type Checkout struct {
	// Name is such as "git stash".
	Name string
	Dir  string
	// Listings are arguments for git that print the files, from the worktree's top, each ended by a zero byte.
	// One fails if an operand is not the revision that it was taken for.
	Listings [][]string
	// Guess stands in for Listings if they fail: git takes an unknown branch for that of the remote.
	Guess [][]string
}
