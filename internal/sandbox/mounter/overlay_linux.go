package mounter

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// Overlay makes a folder writable without ever changing it.
type Overlay struct {
	On []byte
	// Stores are folders that may take the writes, in their upper/. The first that works is used.
	Stores []string
}

// apply leaves the folder read-only if no store works.
func (o Overlay) apply() {
	dir, err := open(o.On)
	if err != nil {
		return
	}
	defer unix.Close(dir)
	// As the working folder it has a name that needs no quoting, and that no link can redirect.
	if err := unix.Fchdir(dir); err != nil {
		return
	}
	for _, store := range o.Stores {
		if err := mountOverlay(store); err == nil {
			return
		}
	}
}

func mountOverlay(store string) error {
	if err := errors.Join(os.MkdirAll(store+"/upper", 0o700), os.MkdirAll(store+"/work", 0o700)); err != nil {
		return err
	}
	options := fmt.Sprintf("lowerdir=.,upperdir=%s/upper,workdir=%[1]s/work,userxattr", store)
	return unix.Mount("overlay", ".", "overlay", unix.MS_NOSUID|unix.MS_NODEV, options)
}
