package permissions

import (
	"path/filepath"
	"slices"

	"agentrc/internal/paths"
	"agentrc/internal/sandbox/confine"
	"agentrc/internal/secretfile"
	"agentrc/permissions/shell"
)

// Bounds says what a sandbox must enforce.
func (p *Policy) Bounds() *confine.Bounds {
	g := p.geography()
	b := &confine.Bounds{
		Secret:      slices.Clone(secretfile.InSystem),
		ConfigNames: slices.Clone(configNames),
		Resolved:    slices.Clone(g.secretDirs),
		Network:     p.sandboxNetwork,
		Protects:    g.protects,
		Hidden:      p.Hidden,
		Checkouts:   p.checkouts,
	}
	for _, root := range g.roots {
		if !g.holdsHome(root.real) {
			b.Writable = append(b.Writable, root.real)
		}
	}
	for _, rule := range p.sandboxWrite {
		b.Writable = append(b.Writable, paths.Resolve(rule.Pattern))
	}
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
	for _, zone := range g.denied {
		b.Denied = append(b.Denied, zone.typed)
		b.Resolved = append(b.Resolved, zone.real)
	}
	for _, protection := range g.protected {
		b.Protect = append(b.Protect, protection.Pattern)
		b.Resolved = append(b.Resolved, protection.real)
	}
	return b
}

// protects reports whether a protect rule covers a path with no links in it. It does not touch the disk.
func (g *geography) protects(path string) bool {
	if len(g.protected) == 0 {
		return false
	}
	s := spot{typed: path, real: path, folded: []string{paths.Fold(path)}}
	for i := range g.protected {
		if g.protected[i].covers(s) {
			return true
		}
	}
	return false
}

// checkouts finds none in a line that cannot be parsed, which Decide has dealt with.
func (p *Policy) checkouts(text, dir string) []confine.Checkout {
	line, err := shell.Parse(text, dir, p.dirs.Home)
	if err != nil {
		return nil
	}
	return line.Checkouts()
}
