package sandbox

import (
	"path/filepath"
	"slices"

	"agentrc/internal/paths"
	"agentrc/internal/sandbox/homeview"
)

// Temp returns the /tmp that jobs have if their Temp is dir.
func (s *Sandbox) Temp(dir string) paths.Temp {
	b := s.bounds()
	if paths.WithinAny(s.roots(), "/tmp") {
		return paths.Temp{}
	}
	shown := slices.Concat(s.roots(), b.Aliases, []string{s.dirs.Home, s.dirs.Workspace})
	for _, place := range slices.Concat(b.Read, b.Home.Toolchains, b.Home.Settings) {
		shown = append(shown, place.Path, place.Real)
	}
	temp := paths.Temp{Dir: dir}
	for _, path := range append(shown, homeview.Reals(b.Home.Caches, b.Home.Private)...) {
		if top := paths.TopInTemp(path); top != "" && !slices.Contains(temp.Real, top) {
			temp.Real = append(temp.Real, top)
		}
	}
	return temp
}

func tempDirFor(r rights) string {
	if r == writeNothing {
		return readOnlyTemp
	}
	return "/tmp"
}

// useTemp makes the writing sandbox start afresh, with its next job, if another session has begun.
func (s *Sandbox) useTemp(dir string) {
	inst := &s.instances[writeRoots]
	inst.mu.Lock()
	defer inst.mu.Unlock()
	if dir != "" && dir != inst.temp {
		inst.temp = dir
		s.closeInstance(inst)
	}
}

// shieldFromTemp puts a folder in memory above what is mounted deep in the session's /tmp. Otherwise a command
// of another sandbox could put a link on the way while bubblewrap is mounting.
func (plan *mountPlan) shieldFromTemp() {
	var mounted []string
	for _, l := range plan.layers {
		mounted = append(mounted, l.path)
	}
	for _, link := range plan.links {
		mounted = append(mounted, link[1])
	}
	for _, path := range mounted {
		top, above := filepath.Join("/tmp", paths.TopInTemp(path)), plan.above(path)
		if above.path == "/tmp" && above.kind == private && path != top {
			plan.put(layer{path: top, kind: emptyWritable})
		}
	}
}
