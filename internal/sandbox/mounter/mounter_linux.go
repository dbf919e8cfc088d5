// Package mounter adds mounts to a sandbox that is already running, which
// bubblewrap cannot do. That takes a process in the sandbox's user namespace,
// so the program starts a copy of itself there, for a moment.
package mounter

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// Argument makes any program that links this package the mounter.
const Argument = "--mount-in-sandbox"

// The mounter's open files, beyond the standard three. Its input is a Request.
const (
	ProgramFD = 3 + iota
	namespaceFD
	stageFD
)

// Request is the work of one run.
type Request struct {
	// Seal, on the first run, keeps later mounts outside from showing inside.
	Seal bool
	// Overlays come before the mounts.
	Overlays []Overlay
	Mounts   []Mount
}

// Mount shows From at To, read-only. Relative paths start at the stage. No link is followed.
type Mount struct {
	// They are bytes since a path need not be UTF-8.
	From, To  []byte
	NoDevices bool
}

// This is not left to main, so that it works in every test program too, and skips the other packages' start-up.
func init() {
	if len(os.Args) != 2 || os.Args[1] != Argument {
		return
	}
	status := 0
	if err := serve(); err != nil {
		fmt.Fprintln(os.Stderr, err) //nolint:forbidigo // this process is the mounter's alone
		status = 1
	}
	os.Exit(status) //nolint:forbidigo // likewise
}

func serve() error {
	var request Request
	if err := json.NewDecoder(os.Stdin).Decode(&request); err != nil { //nolint:forbidigo // likewise
		return err
	}
	runtime.LockOSThread()
	if err := errors.Join(unix.Unshare(unix.CLONE_FS), unix.Setns(namespaceFD, unix.CLONE_NEWNS)); err != nil {
		return fmt.Errorf("entering the sandbox: %w", err)
	}
	if request.Seal {
		// A disk that is mounted outside later would be writable inside.
		if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
			return fmt.Errorf("sealing the sandbox: %w", err)
		}
	}
	for _, o := range request.Overlays {
		o.apply()
	}
	for _, m := range request.Mounts {
		// What has gone, or cannot be reached with more rights than a command has, needs no guard.
		if err := m.apply(); err != nil && !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.EACCES) {
			return fmt.Errorf("guarding %s: %w", m.To, err)
		}
	}
	return nil
}

func (m Mount) apply() error {
	from, err := open(m.From)
	if err != nil {
		return err
	}
	defer unix.Close(from)
	to, err := open(m.To)
	if err != nil {
		return err
	}
	defer unix.Close(to)
	const whole = unix.AT_EMPTY_PATH | unix.AT_RECURSIVE
	tree, err := unix.OpenTree(from, "", unix.OPEN_TREE_CLONE|whole)
	if err != nil {
		return err
	}
	defer unix.Close(tree)
	attributes := unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}
	if m.NoDevices {
		attributes.Attr_set |= unix.MOUNT_ATTR_NODEV
	}
	if err := unix.MountSetattr(tree, "", whole, &attributes); err != nil {
		return err
	}
	return unix.MoveMount(tree, "", to, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
}

func open(path []byte) (int, error) {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_NOFOLLOW, Resolve: unix.RESOLVE_NO_SYMLINKS}
	return unix.Openat2(stageFD, string(path), &how)
}
