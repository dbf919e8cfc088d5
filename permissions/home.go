package permissions

import (
	"path/filepath"
	"slices"

	"agentrc/internal/paths"
	"agentrc/internal/sandbox/homeview"
	"agentrc/internal/secretfile"
)

// readable is what may be read beyond the workspace and the allowed folders, by commands and file tools alike.
type readable struct {
	homeview.View
	// granted holds what sandbox { read } names.
	granted []homeview.Place
	// free are the places of the view that the file tools need not ask for, but for the withheld ones in them.
	free, withheld []string
}

func (p *Policy) findReadable(environ []string) *readable {
	r, writable := p.resolved(), p.Written()
	found := &readable{View: homeview.Find(p.dirs.Home, environ, writable)}
	denied := func(place homeview.Place) bool { return r.denial(paths.Fold(place.Real)) != nil }
	inSecrets := func(place homeview.Place) bool { return paths.WithinAny(r.secretDirs, paths.Fold(place.Real)) }
	hidden := func(place homeview.Place) bool { return denied(place) || inSecrets(place) }
	found.Toolchains = slices.DeleteFunc(found.Toolchains, hidden)
	found.Caches = slices.DeleteFunc(found.Caches, hidden)
	found.Private = slices.DeleteFunc(found.Private, hidden)
	found.Settings = slices.DeleteFunc(found.Settings, func(place homeview.Place) bool {
		// npm's settings count as a secret for the tokens in them, which are marked.
		return denied(place) || r.isSecret(paths.Fold(place.Real)) && filepath.Base(place.Path) != ".npmrc"
	})
	for _, rule := range p.sandboxRead {
		place, ok := homeview.Locate(rule.Pattern, writable)
		isOwnData := p.dirs.DataDir != "" && paths.Within(p.dirs.DataDir, place.Real) &&
			!paths.Within(r.workspace.real, place.Real)
		if ok && !denied(place) && !isOwnData {
			found.granted = append(found.granted, place)
		}
	}
	for _, dir := range homeview.Reals(found.Toolchains, found.Caches) {
		if paths.Within(r.home.real, dir) {
			found.free = append(found.free, dir)
		}
	}
	for _, path := range homeview.Reals(found.Settings, found.Credentials) {
		if paths.WithinAny(found.free, path) {
			found.withheld = append(found.withheld, paths.Fold(path))
		}
	}
	return found
}

// Written lists the folders that confined commands may write, under this policy or one above it.
func (p *Policy) Written() []string { return append(p.writable(), p.othersWrite...) }

// writable lists the folders that a confined command may write, with links resolved.
func (p *Policy) writable() (dirs []string) {
	r := p.resolved()
	for _, root := range r.roots {
		if !r.holdsHome(root.real) {
			dirs = append(dirs, root.real)
		}
	}
	for _, rule := range p.sandboxWrite {
		dirs = append(dirs, paths.Resolve(rule.Pattern))
	}
	return dirs
}

// sharesFreely reports whether a path that is no secret may be read although it is outside the workspace.
func (p *Policy) sharesFreely(loc location) bool {
	found := p.readable()
	inside := paths.WithinAny(found.free, loc.real) || paths.WithinAny(homeview.Reals(found.granted), loc.real)
	return inside && !loc.is(found.withholds) && !paths.Within("/proc", loc.typed)
}

func (r *readable) withholds(folded string) bool { return slices.Contains(r.withheld, folded) }

// grantsByName reports whether sandbox { read } names the very file, or the folder of credentials that holds it.
func (p *Policy) grantsByName(loc location) bool {
	if len(p.sandboxRead) == 0 {
		return false
	}
	return slices.ContainsFunc(p.readable().granted, func(place homeview.Place) bool {
		ofCredentials := slices.Contains(p.resolved().secretDirs, paths.Fold(place.Real))
		inside := paths.Within(place.Real, loc.real) && !secretfile.IsName(filepath.Base(loc.real))
		return place.Real == loc.real || ofCredentials && inside
	})
}
