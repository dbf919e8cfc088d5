package sandbox

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"agentrc/internal/paths"
	"agentrc/internal/sandbox/cachestore"
	"agentrc/internal/sandbox/homeview"
)

// stageDir is where commands find the files that the sandbox generates, such as additions to git's configuration.
const stageDir = "/dev/.sandbox"

// readOnlyTemp is the TMPDIR of commands that only read, in memory. Git needs one to start the user's diff program.
const readOnlyTemp = "/dev/.tmp"

// layer is one mount that bubblewrap makes.
type layer struct {
	path string
	kind layerKind
	// source takes the writes to a private folder or an overlay.
	source string
}

type layerKind int

const (
	emptyWritable layerKind = iota // a new, empty folder that can be written
	emptyReadOnly                  // the same, but read-only
	emptyFile                      // a place for a guard to put a file
	private                        // a folder of the sandbox's own, which is kept
	overlay                        // the real folder, with writes that go elsewhere
	bindReadOnly
	bindWritable
)

// mountPlan lists the mounts with which an instance starts. They stay the same for as long as it lives.
type mountPlan struct {
	// layers lie over a read-only root, outermost first.
	layers []layer
	links  [][2]string
	slot   *cachestore.Slot
	// missing are the roots that do not exist yet.
	missing          []string
	writable, online bool
}

func (s *Sandbox) planMounts(r rights, sessionTemp string) (mountPlan, error) {
	plan := mountPlan{writable: r == writeRoots, online: s.online(r)}
	temp, work, roots := emptyReadOnly, bindReadOnly, s.roots()
	if r != writeNothing {
		temp = emptyWritable
	}
	if plan.writable {
		work = bindWritable
	}
	// The system's sockets are in these, and its other programs' temporary files.
	plan.add("/dev", emptyReadOnly)
	plan.add("/run", emptyReadOnly)
	plan.add("/var/run", emptyReadOnly)
	for _, dir := range []string{"/tmp", "/var/tmp", "/dev/shm"} {
		plan.add(dir, temp)
	}
	if sessionTemp != "" {
		plan.put(layer{path: paths.Resolve("/tmp"), kind: private, source: sessionTemp})
	}
	workspace := paths.Resolve(s.dirs.Workspace)
	home, bounds := paths.Resolve(s.dirs.Home), s.bounds()
	granted := append(homeview.Reals(bounds.Read), workspace)
	if home != "/" && !paths.WithinAny(slices.Concat(roots, granted), home) {
		plan.add(home, emptyReadOnly)
	}
	for _, dir := range bounds.Secret {
		dir = paths.Resolve(dir)
		holds := func(path string) bool { return dir != path && paths.Within(dir, path) }
		if slices.ContainsFunc(granted, holds) {
			plan.add(dir, emptyReadOnly)
		}
	}
	for _, root := range roots {
		if !plan.add(root, work) {
			plan.missing = append(plan.missing, root)
		}
	}
	if r != writeNothing {
		slot, err := s.takeSlot(r)
		if err != nil {
			return plan, fmt.Errorf("making the sandbox's cache: %w", err)
		}
		plan.slot = slot
		if err := plan.addCaches(bounds.Home, roots, granted); err != nil {
			return plan, err
		}
	}

	shown := slices.Concat(bounds.Read, bounds.Home.Toolchains, bounds.Home.Caches)
	shown = append(shown, homeview.Place{Path: s.dirs.Workspace, Real: workspace})
	slices.SortFunc(shown, func(a, b homeview.Place) int { return strings.Compare(a.Real, b.Real) })
	for _, place := range shown {
		plan.reveal(place, bindReadOnly)
	}
	for _, place := range bounds.Home.Settings {
		plan.reveal(place, emptyFile)
	}
	plan.keepLinks(s.getenv("HOME"))
	for _, path := range bounds.Aliases {
		plan.keepLinks(path)
	}
	if r == writeNothing {
		plan.put(layer{path: readOnlyTemp, kind: emptyWritable})
		plan.addLFSScratch(workspace)
	}
	if plan.online {
		plan.reveal(homeview.Place{Path: "/etc/resolv.conf", Real: paths.Resolve("/etc/resolv.conf")}, bindReadOnly)
	}
	plan.dropUnmountable(home)
	plan.shieldFromTemp()
	return plan, plan.clearMountPoints()
}

func (plan *mountPlan) add(path string, kind layerKind) (exists bool) {
	path = paths.Resolve(path)
	if _, err := os.Stat(path); err != nil {
		return false
	}
	plan.put(layer{path: path, kind: kind})
	return true
}

func (plan *mountPlan) put(added layer) {
	plan.layers = append(slices.DeleteFunc(plan.layers, func(l layer) bool { return l.path == added.path }), added)
	slices.SortStableFunc(plan.layers, func(a, b layer) int { return strings.Compare(a.path, b.path) })
}

// above returns the innermost layer in which a path lies, which may be the root.
func (plan *mountPlan) above(path string) layer {
	for _, l := range slices.Backward(plan.layers) {
		if l.path != path && paths.Within(l.path, path) {
			return l
		}
	}
	return layer{path: "/", kind: bindReadOnly}
}

func (plan *mountPlan) hasBelow(path string) bool {
	return slices.ContainsFunc(plan.layers, func(l layer) bool { return paths.Within(path, l.path) })
}

// reveal mounts a place that commands need but that lies below a replaced folder, such as home or /tmp.
func (plan *mountPlan) reveal(place homeview.Place, kind layerKind) {
	info, err := os.Stat(place.Real)
	if err != nil || !info.Mode().IsRegular() && (kind == emptyFile || !info.IsDir()) {
		return
	}
	// A link that has appeared on the way since may be a command's.
	if !plan.visible(place.Real) && !plan.has(place.Real) && paths.Resolve(place.Real) == place.Real {
		plan.add(place.Real, kind)
	}
	plan.keepLinks(place.Path)
}

func (plan *mountPlan) has(path string) bool {
	return slices.ContainsFunc(plan.layers, func(l layer) bool { return l.path == path })
}

// keepLinks makes a path lead to the same place inside as outside.
func (plan *mountPlan) keepLinks(path string) {
	_, links := paths.Trace(path)
	for _, link := range links {
		if target, err := os.Readlink(link); err == nil && !slices.Contains(plan.links, [2]string{target, link}) {
			plan.links = append(plan.links, [2]string{target, link})
		}
	}
}

// visible reports whether a path means the same inside as outside.
func (plan *mountPlan) visible(path string) bool {
	for _, l := range slices.Backward(plan.layers) {
		if paths.Within(l.path, path) {
			return l.kind >= overlay
		}
	}
	return true
}

// exposes reports whether commands can see a path or something in it, and the plan does not see to that itself.
func (plan *mountPlan) exposes(path string) bool {
	return plan.visible(path) || !plan.has(path) && plan.hasBelow(path)
}

func (plan *mountPlan) arguments() []string {
	args := []string{"--unshare-user", "--unshare-pid", "--unshare-ipc", "--ro-bind", "/", "/", "--proc", "/proc"}
	if !plan.online {
		args = append(args, "--unshare-net")
	}
	var sealed []string
	if os.Geteuid() == 0 { // it owns the kernel's settings, even with no capabilities
		sealed = append(sealed, "--remount-ro", "/proc")
	}
	for _, l := range plan.layers {
		switch {
		case l.path == "/dev":
			args = append(args, "--dev", l.path, "--tmpfs", stageDir)
		case l.kind == bindWritable:
			args = append(args, "--bind", l.path, l.path)
		case l.kind == emptyFile:
			args = append(args, "--ro-bind", os.DevNull, l.path)
		case l.kind == private:
			args = append(args, "--bind", l.source, l.path)
		case l.kind == bindReadOnly || l.kind == overlay:
			args = append(args, "--ro-bind", l.path, l.path)
		default:
			args = append(args, "--tmpfs", l.path)
		}
		if l.kind == emptyReadOnly {
			sealed = append(sealed, "--remount-ro", l.path)
		}
	}
	if plan.slot != nil {
		args = append(args, "--bind", plan.slot.Dir, slotDir)
	}
	for _, link := range plan.links {
		if !plan.visible(link[1]) {
			args = append(args, "--symlink", link[0], link[1])
		}
	}
	return append(args, sealed...)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
