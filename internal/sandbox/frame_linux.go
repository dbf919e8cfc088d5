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
	scratch layerKind = iota // a new, empty folder that can be written
	blank                    // the same, but read-only
	shown
	writable
)

// frame lists the mounts with which an instance starts. They stay the same for as long as it lives.
type frame struct {
	// layers lie over a read-only root, outermost first.
	layers []layer
	links  [][2]string
	// missing are the roots that do not exist yet.
	missing          []string
	writable, online bool
}

func (b *Sandbox) frame(r rights) frame {
	f := frame{writable: r == writeRoots, online: b.online(r)}
	temp, work, roots := blank, shown, b.roots()
	if r != writeNothing {
		temp = scratch
	}
	if f.writable {
		work = writable
	}
	// The system's sockets are in these, and its other programs' temporary files.
	f.add("/dev", blank)
	f.add("/run", blank)
	f.add("/var/run", blank)
	for _, dir := range []string{"/tmp", "/var/tmp", "/dev/shm"} {
		f.add(dir, temp)
	}
	workspace := paths.Resolve(b.dirs.Workspace)
	for _, dir := range b.bounds().Secret {
		dir = paths.Resolve(dir)
		if dir != workspace && paths.Within(dir, workspace) {
			f.add(dir, blank)
		}
	}
	for _, root := range roots {
		if !f.add(root, work) {
			f.missing = append(f.missing, root)
		}
	}
	if r != writeNothing && !f.add(b.cacheDir(r), writable) {
		f.missing = append(f.missing, b.cacheDir(r))
	}

	f.reveal(b.dirs.Home)
	f.reveal(workspace)
	for _, dir := range filepath.SplitList(b.getenv("PATH")) {
		if filepath.IsAbs(dir) && !f.visible(dir) && filepath.Base(dir) == "bin" && isFolder(dir+"/../lib") {
			f.reveal(filepath.Dir(dir))
		}
		f.reveal(dir)
	}
	if f.online {
		f.reveal(paths.Resolve("/etc/resolv.conf"))
	}
	return f
}

func (f *frame) add(path string, kind layerKind) (exists bool) {
	path = paths.Resolve(path)
	if _, err := os.Stat(path); err != nil {
		return false
	}
	f.layers = append(slices.DeleteFunc(f.layers, func(l layer) bool { return l.path == path }), layer{path, kind})
	slices.SortStableFunc(f.layers, func(a, b layer) int { return strings.Compare(a.path, b.path) })
	return true
}

// reveal mounts, read-only, a path that commands need but that lies below a replaced folder such as /tmp.
func (f *frame) reveal(path string) {
	path = filepath.Clean(path)
	if !filepath.IsAbs(path) || f.visible(path) {
		return
	}
	end, links := paths.Trace(path)
	if !f.visible(end) && !slices.ContainsFunc(f.layers, func(l layer) bool { return l.path == end }) {
		f.add(end, shown)
	}
	for _, link := range links {
		if target, err := os.Readlink(link); err == nil && !slices.Contains(f.links, [2]string{target, link}) {
			f.links = append(f.links, [2]string{target, link})
		}
	}
}

// visible reports whether a path means the same inside as outside.
func (f *frame) visible(path string) bool {
	for _, l := range slices.Backward(f.layers) {
		if paths.Within(l.path, path) {
			return l.kind >= shown
		}
	}
	return true
}

func (f *frame) arguments() []string {
	args := []string{"--unshare-user", "--unshare-pid", "--unshare-ipc", "--ro-bind", "/", "/", "--proc", "/proc"}
	if !f.online {
		args = append(args, "--unshare-net")
	}
	var sealed []string
	if os.Geteuid() == 0 { // it owns the kernel's settings, even with no capabilities
		sealed = append(sealed, "--remount-ro", "/proc")
	}
	for _, l := range f.layers {
		switch {
		case l.path == "/dev":
			args = append(args, "--dev", l.path, "--tmpfs", stageDir)
		case l.kind == writable:
			args = append(args, "--bind", l.path, l.path)
		case l.kind == shown:
			args = append(args, "--ro-bind", l.path, l.path)
		default:
			args = append(args, "--tmpfs", l.path)
		}
		if l.kind == blank {
			sealed = append(sealed, "--remount-ro", l.path)
		}
	}
	for _, link := range f.links {
		if !f.visible(link[1]) {
			args = append(args, "--symlink", link[0], link[1])
		}
	}
	return append(args, sealed...)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
