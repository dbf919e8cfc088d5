// Package fingerprint tells whether a file has changed, without reading it.
package fingerprint

import (
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Tick is that of a file system's clock. Within one, a file can change again and keep its time.
const Tick, coarseTick = 20 * time.Millisecond, 2 * time.Second

// Stamp changes whenever a file does, or the list of names in a folder, even if the
// size and the time of modification are kept. What is missing has the zero stamp.
type Stamp struct {
	Inode   uint64
	Size    int64
	changed int64
}

// Of stamps a file as info describes it.
func Of(info *unix.Stat_t) Stamp { return Stamp{info.Ino, info.Size, info.Ctim.Nano()} }

// At stamps the file that path leads to.
func At(path string) Stamp {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil {
		return Stamp{}
	}
	return Of(&info)
}

// Exists reports whether there was a file to stamp.
func (s Stamp) Exists() bool { return s != Stamp{} }

// Settled reports whether the next change is sure to give another stamp.
func (s Stamp) Settled() bool {
	tick := Tick
	if s.changed%int64(time.Second) == 0 {
		tick = coarseTick
	}
	return time.Since(time.Unix(0, s.changed)) > tick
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
