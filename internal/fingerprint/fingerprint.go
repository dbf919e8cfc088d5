// Package fingerprint tells whether a file has changed, without reading it.
//
// A Fingerprint shows any change, and suits a cache. A Stamp goes only by size and
// time of modification, and suits a log: it survives a chmod, a rename and a copy of
// the project. Same is for a writer, whose own links and renames must not count.
package fingerprint

import (
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// Tick is that of a file system's clock. Within one, a file can change again and keep its times.
	Tick = 20 * time.Millisecond
	// coarseTick is added where times have whole seconds. It is that of FAT.
	coarseTick = 2 * time.Second
)

// Fingerprint changes whenever a file does, or the list of names in a folder, even if the
// size and the time of modification are kept. What is missing has the zero value.
type Fingerprint struct {
	Inode   uint64
	Size    int64
	changed int64
	hash    uint64
}

// Of gives the fingerprint of a file as info describes it.
func Of(info *unix.Stat_t) Fingerprint {
	changed := info.Ctim.Nano()
	hash := mix(info.Ino, uint64(info.Size), uint64(info.Mode), uint64(info.Mtim.Nano()), uint64(changed))
	return Fingerprint{Inode: info.Ino, Size: info.Size, changed: changed, hash: hash}
}

// At gives the fingerprint of the file that path leads to.
func At(path string) Fingerprint {
	var info unix.Stat_t
	if err := unix.Stat(path, &info); err != nil {
		return Fingerprint{}
	}
	return Of(&info)
}

// Exists reports whether there was a file.
func (f Fingerprint) Exists() bool { return f != Fingerprint{} }

// Settled reports whether the next change is sure to give another fingerprint.
func (f Fingerprint) Settled() bool { return f.settledAt(time.Now(), Tick) }

func (f Fingerprint) settledAt(moment time.Time, tick time.Duration) bool {
	if f.changed%int64(time.Second) == 0 {
		tick += coarseTick
	}
	return f.changed < moment.Add(-tick).UnixNano()
}

// Same reports whether two looks found one file with the same mode, size and time of modification, or both
// found nothing (nil). It passes over a rename, a new hard link and a change in what a folder holds.
func Same(then, now fs.FileInfo) bool {
	if then == nil || now == nil {
		return then == now
	}
	if !os.SameFile(then, now) || then.Mode() != now.Mode() {
		return false
	}
	return now.IsDir() || then.Size() == now.Size() && then.ModTime().Equal(now.ModTime())
}
