package permissions

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
	"agentrc/internal/sandbox/confine"
	"agentrc/internal/sandbox/homeview"
	"agentrc/internal/secretfile"
	"agentrc/permissions/shell"
)

// Bounds says what a sandbox must enforce.
func (p *Policy) Bounds() *confine.Bounds {
	r := p.resolved()
	b := &confine.Bounds{
		Secret:        slices.Clone(secretfile.InSystem),
		ConfigNames:   slices.Clone(configNames),
		Resolved:      slices.Clone(r.secretDirs),
		Network:       p.sandboxNetwork,
		Ports:         p.network.sandboxPorts,
		Writable:      p.writable(),
		Home:          p.readable().View,
		Read:          slices.Clone(p.readable().granted),
		Named:         p.named,
		Protects:      r.protects,
		MatchesDenied: r.matchesDenied,
		Hidden:        p.Hidden,
		Checkouts:     p.checkouts,
	}
	for _, rule := range p.sandboxWrite {
		b.Aliases = append(b.Aliases, rule.Pattern)
	}
	for _, root := range r.roots {
		b.Aliases = append(b.Aliases, root.typed)
		if r.holdsHome(root.real) {
			b.Read = append(b.Read, homeview.Place{Path: root.typed, Real: root.real})
		}
	}
	b.Secret = append(b.Secret, homeview.Reals(b.Home.Credentials)...)
	for _, path := range secretfile.InHome {
		b.Secret = append(b.Secret, filepath.Join(p.dirs.Home, path))
	}
	for _, name := range configNames {
		b.Config = append(b.Config, filepath.Join(p.dirs.Home, name))
	}
	if p.dirs.DataDir != "" {
		b.Secret = append(b.Secret, p.dirs.DataDir)
	}
	if p.dirs.ConfigDir != "" {
		b.Config = append(b.Config, p.dirs.ConfigDir)
	}
	if len(b.Read) > 0 {
		b.Secret = slices.DeleteFunc(b.Secret, func(path string) bool { return b.Grants(paths.Resolve(path)) })
	}
	for _, dir := range r.denied {
		b.Denied = append(b.Denied, dir.typed)
		b.Resolved = append(b.Resolved, dir.real)
	}
	for _, glob := range r.deniedGlobs {
		b.DeniedGlobs = append(b.DeniedGlobs, glob.Pattern)
		b.Resolved = append(b.Resolved, glob.real)
	}
	for _, protection := range r.protected {
		b.Protect = append(b.Protect, protection.Pattern)
		b.Resolved = append(b.Resolved, protection.real)
	}
	return b
}

// protects reports whether a protect rule covers a path with no links in it. It does not touch the disk.
func (r *resolvedPaths) protects(path string) bool {
	if len(r.protected) == 0 {
		return false
	}
	loc := location{typed: path, real: path, folded: []string{paths.Fold(path)}}
	for i := range r.protected {
		if r.protected[i].covers(loc) {
			return true
		}
	}
	return false
}

// named lists the paths that a line names.
func (p *Policy) named(text, dir string) (named []string) {
	line, err := shell.Parse(text, dir, p.dirs.Home)
	if err != nil {
		return nil
	}
	for _, path := range line.Paths {
		if full := paths.Under(path.Dir, path.Word.Text); strings.Count(full, "/") <= maxPathDepth {
			named = append(named, full)
		}
	}
	return named
}

// ChangedBy lists the paths that a line, started in dir, is known to change. Its wildcards are expanded as of now.
func (p *Policy) ChangedBy(text, dir string) (changed []string) {
	line, err := shell.Parse(text, dir, p.dirs.Home)
	if err != nil {
		return nil
	}
	budget := maxGlobEntries
	for _, path := range line.Paths {
		changed = append(changed, changedAt(path, &budget)...)
	}
	return changed
}

func changedAt(path shell.Path, budget *int) (changed []string) {
	if !path.Access.Changes() || strings.Count(path.Word.Text, "/") > maxPathDepth {
		return nil
	}
	names := []string{path.Word.Text}
	if path.Word.Glob != "" {
		names = append(names, expandGlob(path.Dir, path.Word.Glob, budget)...)
	}
	for _, name := range names {
		folder, last := filepath.Split(paths.Under(path.Dir, name))
		changed = append(changed, filepath.Join(paths.Resolve(folder), last))
		if path.Access < shell.Remove {
			changed = append(changed, paths.Resolve(folder+last))
		}
	}
	return changed
}

// checkouts finds none in a line that cannot be parsed, which Decide has dealt with.
func (p *Policy) checkouts(text, dir string) []confine.Checkout {
	line, err := shell.Parse(text, dir, p.dirs.Home)
	if err != nil {
		return nil
	}
	return line.Checkouts()
}
