package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrc/internal/paths"
)

// stageDir is where commands find the files that the sandbox generates, such as additions to git's configuration.
const stageDir = "/dev/.sandbox"

// layer is one mount that bubblewrap makes.
type layer struct {
	path string
	kind layerKind
}

type layerKind int

const (
	emptyWritable layerKind = iota // a new, empty folder that can be written
	emptyReadOnly                  // the same, but read-only
	bindReadOnly
	bindWritable
)

// mountPlan lists the mounts with which an instance starts. They stay the same for as long as it lives.
type mountPlan struct {
	// layers lie over a read-only root, outermost first.
	layers []layer
	links  [][2]string
	// missing are the roots that do not exist yet.
	missing          []string
	writable, online bool
}

func (s *Sandbox) planMounts(r rights) mountPlan {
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
	workspace := paths.Resolve(s.dirs.Workspace)
	for _, dir := range s.bounds().Secret {
		dir = paths.Resolve(dir)
		if dir != workspace && paths.Within(dir, workspace) {
			plan.add(dir, emptyReadOnly)
		}
	}
	for _, root := range roots {
		if !plan.add(root, work) {
			plan.missing = append(plan.missing, root)
		}
	}
	if r != writeNothing && !plan.add(s.cacheDir(r), bindWritable) {
		plan.missing = append(plan.missing, s.cacheDir(r))
	}

	plan.reveal(s.dirs.Home)
	plan.reveal(workspace)
	for _, dir := range filepath.SplitList(s.getenv("PATH")) {
		if filepath.IsAbs(dir) && !plan.visible(dir) && filepath.Base(dir) == "bin" && isFolder(dir+"/../lib") {
			plan.reveal(filepath.Dir(dir))
		}
		plan.reveal(dir)
	}
	if r == writeNothing {
		plan.addLFSScratch(workspace)
	}
	if plan.online {
		plan.reveal(paths.Resolve("/etc/resolv.conf"))
	}
	return plan
}

func (plan *mountPlan) add(path string, kind layerKind) (exists bool) {
	path = paths.Resolve(path)
	if _, err := os.Stat(path); err != nil {
		return false
	}
	plan.layers = append(slices.DeleteFunc(plan.layers, func(l layer) bool { return l.path == path }), layer{path, kind})
	slices.SortStableFunc(plan.layers, func(a, b layer) int { return strings.Compare(a.path, b.path) })
	return true
}

// reveal mounts, read-only, a path that commands need but that lies below a replaced folder such as /tmp.
func (plan *mountPlan) reveal(path string) {
	path = filepath.Clean(path)
	if !filepath.IsAbs(path) || plan.visible(path) {
		return
	}
	end, links := paths.Trace(path)
	if !plan.visible(end) && !slices.ContainsFunc(plan.layers, func(l layer) bool { return l.path == end }) {
		plan.add(end, bindReadOnly)
	}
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
			return l.kind >= bindReadOnly
		}
	}
	return true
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
		case l.kind == bindReadOnly:
			args = append(args, "--ro-bind", l.path, l.path)
		default:
			args = append(args, "--tmpfs", l.path)
		}
		if l.kind == emptyReadOnly {
			sealed = append(sealed, "--remount-ro", l.path)
		}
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
