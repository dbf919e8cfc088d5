package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"agentrc/internal/paths"
	"agentrc/internal/proc"
	"agentrc/internal/sandbox/mounter"
	"agentrc/internal/sandbox/survey"
)

// maxGuards keeps well below the kernel's limit of 100,000 mounts.
const maxGuards = 20_000

// addedMounts tracks the mounts that were added to running namespaces. None is ever removed.
type addedMounts struct {
	// stage is a folder in memory that holds what is mounted over other things. Commands see only its files/.
	stage       *os.File
	stageDevice uint64
	sealed      bool
	files       map[survey.File]stagedFile
	// placed has the Version at which each guard was last known to be in place.
	placed map[string]uint64
	pinned map[identity]bool
	marked markedFiles
}

type identity struct{ device, inode uint64 }

type stagedFile struct {
	name  string
	inode uint64
}

func (ns *namespaces) staged(info os.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Dev == ns.stageDevice
}

func (ns *namespaces) inStage(name string) string { return fdPath(ns.stage) + "/" + name }

func (ns *namespaces) prepareStage() error {
	var info unix.Stat_t
	err := errors.Join(
		unix.Fstat(int(ns.stage.Fd()), &info),
		os.Mkdir(ns.inStage("files"), 0o700),
		// It can be listed, so walks go on. It cannot be searched, so git takes nothing in it for deleted.
		os.Mkdir(ns.inStage("empty"), 0o400),
	)
	ns.stageDevice = info.Dev
	ns.files = map[survey.File]stagedFile{}
	ns.placed = map[string]uint64{}
	ns.pinned = map[identity]bool{}
	return err
}

// stageFile makes a file in the stage, once.
func (ns *namespaces) stageFile(f survey.File) (stagedFile, error) {
	if staged, found := ns.files[f]; found {
		return staged, nil
	}
	name, mode := "files/"+strconv.Itoa(len(ns.files)), os.FileMode(0o644)
	if f.Executable {
		mode = 0o755
	}
	// git must never take a placeholder's modification time for that of the real file.
	path, longAgo := ns.inStage(name), time.Unix(1, 0)
	var info unix.Stat_t
	err := errors.Join(
		os.WriteFile(path, []byte(f.Text), mode),
		os.Truncate(path, f.Size),
		os.Chtimes(path, longAgo, longAgo),
		unix.Stat(path, &info),
	)
	if err != nil {
		return stagedFile{}, err
	}
	ns.files[f] = stagedFile{name, info.Ino}
	return ns.files[f], nil
}

func mount(from, to string) mounter.Mount { return mounter.Mount{From: []byte(from), To: []byte(to)} }

// applyGuards adds the mounts that are missing.
// The kernel drops one when its file is replaced from outside, as by an editor.
func (s *Sandbox) applyGuards(ctx context.Context, ns *namespaces, guards map[string]survey.Guard) error {
	if len(guards) > maxGuards {
		return fmt.Errorf("%d secret or protected files are more than the %d that can be guarded one by one; "+
			"protect whole folders instead", len(guards), maxGuards)
	}
	var pins, mounts []mounter.Mount
	placed, parents, pinned := map[string]uint64{}, map[string]bool{}, map[identity]bool{}
	var unverified []survey.Guard
	for path, g := range guards {
		placed[path] = g.Version
		if g.Version == 0 || ns.placed[path] != g.Version {
			unverified = append(unverified, g)
		}
	}
	slices.SortFunc(unverified, func(a, b survey.Guard) int { return strings.Compare(a.Path, b.Path) })
	// Renaming a folder above a guarded path would move the guard away with it.
	needsPin := func(dir string) bool {
		return ns.writable && !parents[dir] && dir != "/" && paths.WithinAny(s.roots(), filepath.Dir(dir))
	}
	for _, g := range unverified {
		needed, err := ns.mountsFor(g)
		if err != nil {
			return fmt.Errorf("guarding %s: %w", g.Path, err)
		}
		mounts = append(mounts, needed...)
		for dir := filepath.Dir(g.Path); needsPin(dir); dir = filepath.Dir(dir) {
			parents[dir] = true
			needed, err = ns.pin(dir, pinned)
			if err != nil {
				return fmt.Errorf("guarding %s: %w", dir, err)
			}
			pins = append(pins, needed...)
		}
	}
	request := mounter.Request{Seal: !ns.sealed, Mounts: append(pins, mounts...)}
	if request.Seal {
		request.Overlays = ns.overlays()
		request.Mounts = append(request.Mounts, mount("files", stageDir))
		for _, device := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
			// They are the system's own, whose modes root could change.
			request.Mounts = append(request.Mounts, mount("/dev/"+device, "/dev/"+device))
		}
	}
	if len(request.Mounts) > 0 {
		if err := s.runMounter(ctx, ns, request); err != nil {
			return err
		}
	}
	ns.sealed, ns.placed = true, placed
	maps.Copy(ns.pinned, pinned)
	ns.watchMarked(guards)
	return nil
}

// inspect describes a path as commands find it. The mode is zero if they cannot reach it.
func (ns *namespaces) inspect(path string) (info unix.Stat_t, readOnly bool, err error) {
	found, err := ns.open(path, unix.O_PATH|unix.O_NOFOLLOW)
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, os.ErrPermission) || errors.Is(err, unix.ENOTDIR) {
		return info, false, nil
	} else if err != nil {
		return info, false, err
	}
	defer found.Close()
	var system unix.Statfs_t
	err = errors.Join(unix.Fstat(int(found.Fd()), &info), unix.Fstatfs(int(found.Fd()), &system))
	return info, system.Flags&unix.ST_RDONLY != 0, err
}

// mountsFor returns nothing for a guard that is in place.
func (ns *namespaces) mountsFor(g survey.Guard) ([]mounter.Mount, error) {
	info, readOnly, err := ns.inspect(g.Path)
	kind := info.Mode & unix.S_IFMT
	switch {
	case err != nil || kind == 0:
		return nil, err
	case g.Kind == survey.Frozen && !readOnly:
		return []mounter.Mount{mount(g.Path, g.Path)}, nil
	case g.Kind == survey.Replaced:
		staged, err := ns.stageFile(g.Placeholder)
		if err != nil || info.Dev == ns.stageDevice && info.Ino == staged.inode {
			return nil, err
		}
		return []mounter.Mount{mount(staged.name, g.Path)}, nil
	case g.Kind == survey.Hidden && kind == unix.S_IFDIR && info.Dev != ns.stageDevice:
		return []mounter.Mount{mount("empty", g.Path)}, nil
	case g.Kind == survey.Hidden && kind != unix.S_IFDIR && kind != unix.S_IFCHR:
		// A device that cannot be opened. Searches and .env loaders pass over it, as it is no file.
		hide := mount("/dev/null", g.Path)
		hide.NoDevices = true
		return []mounter.Mount{hide}, nil
	}
	return nil, nil
}

// pin keeps a folder from being renamed, which the kernel refuses if anything
// is mounted on it anywhere in the namespace. That is done to a second view of
// the folder, in the stage: on the folder itself, it would keep files from being moved in and out.
func (ns *namespaces) pin(dir string, pinned map[identity]bool) ([]mounter.Mount, error) {
	info, _, err := ns.inspect(dir)
	id := identity{info.Dev, info.Ino}
	if err != nil || info.Mode&unix.S_IFMT != unix.S_IFDIR || ns.pinned[id] {
		return nil, err
	}
	pinned[id] = true
	name := fmt.Sprintf("%d-%d", id.device, id.inode)
	return []mounter.Mount{mount(dir, name), mount("empty", name)}, os.MkdirAll(ns.inStage(name), 0o700)
}

func (s *Sandbox) runMounter(ctx context.Context, ns *namespaces, request mounter.Request) error {
	input, err := json.Marshal(request)
	program, programErr := os.OpenFile("/proc/self/exe", unix.O_PATH, 0)
	namespace, namespaceErr := os.Open(fdPath(ns.initDir) + "/ns/mnt")
	defer closeAll(program, namespace)
	if err := errors.Join(err, programErr, namespaceErr); err != nil {
		return err
	}
	// An interrupt must not leave a pin half made.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), setUpTimeout)
	defer cancel()
	cmd := s.launcher.Command(ctx, proc.Job{Dir: "/", Argv: []string{
		s.programs.nsenter, "--preserve-credentials", "--user=" + fdPath(ns.owner),
		"/proc/self/fd/" + strconv.Itoa(mounter.ProgramFD), mounter.Argument,
	}})
	// The race detector would wait a second at exit.
	cmd.Env = []string{"GORACE=atexit_sleep_ms=0"}
	cmd.Stdin = bytes.NewReader(input)
	cmd.ExtraFiles = []*os.File{program, namespace, ns.stage}
	if output, err := cmd.CombinedOutput(); err != nil {
		return errors.New(cmp.Or(strings.TrimSpace(string(output)), err.Error()))
	}
	return nil
}
