package intercept

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// call implements Call.
type call struct {
	thread  int
	sandbox processes
	// followed is set once the thread has made another call.
	followed atomic.Bool
	// answered is when the call was let go on.
	answered atomic.Pointer[time.Time]
}

// maxCallTime is after how long a call has returned even if its thread has not been seen to sleep.
const maxCallTime = 10 * time.Second

func (c *call) Processes() Processes { return c.sandbox }

// Returned goes by the thread's state. The answer sets it running, and it neither ends nor sleeps within the call.
func (c *call) Returned() bool {
	answered := c.answered.Load()
	if c.followed.Load() || answered != nil && time.Since(*answered) > maxCallTime {
		return true
	}
	stat, err := os.ReadFile(procPath(c.thread, "stat"))
	if answered == nil {
		return err != nil // on a busy machine, the thread can end before its answer is noted
	}
	state := stat[bytes.LastIndexByte(stat, ')')+1:]
	return !bytes.HasPrefix(state, []byte(" R")) && !bytes.HasPrefix(state, []byte(" D"))
}

// processes implements Processes. It is the id of the sandbox's first process.
type processes int

// maxPasses bounds the search for a process that took a file over from its parent meanwhile.
const maxPasses = 4

func (p processes) Writing() map[uint64]Kind {
	writing := map[uint64]Kind{}
	dir := procPath(int(p), "root/proc/")
	seen := map[string]bool{"1": true}
	for pass, known := 0, 0; pass < maxPasses && known < len(seen); pass++ {
		known = len(seen)
		for _, name := range namesIn(dir) {
			if _, err := strconv.Atoi(name); err == nil && !seen[name] {
				seen[name] = true
				addDescriptors(writing, dir+name)
				addMappings(writing, dir+name)
			}
		}
	}
	return writing
}

// namesIn gives nothing for what has ended.
func namesIn(dir string) []string {
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	return names
}

func addDescriptors(writing map[uint64]Kind, process string) {
	for _, fd := range namesIn(process + "/fd") {
		var link, file unix.Stat_t
		path := process + "/fd/" + fd
		if unix.Lstat(path, &link) != nil || link.Mode&unix.S_IWUSR == 0 {
			continue
		}
		if unix.Stat(path, &file) != nil || file.Mode&unix.S_IFMT != unix.S_IFREG {
			continue
		}
		info, _ := os.ReadFile(process + "/fdinfo/" + fd)
		_, rest, _ := strings.Cut(string(info), "flags:\t")
		octal, _, _ := strings.Cut(rest, "\n")
		flags, _ := strconv.ParseUint(octal, 8, 64)
		kind, _, _ := signature{family: openFlags}.meaning(flags)
		writing[file.Ino] = max(writing[file.Ino], kind, Append)
	}
}

// addMappings adds the files that are written through memory, which needs no descriptor.
func addMappings(writing map[uint64]Kind, process string) {
	maps, _ := os.ReadFile(process + "/maps")
	for line := range bytes.Lines(maps) {
		_, rest, _ := bytes.Cut(line, []byte(" "))
		if len(rest) < 4 || rest[1] != 'w' || rest[3] != 's' {
			continue
		}
		if fields := bytes.Fields(rest); len(fields) > 3 {
			inode, _ := strconv.ParseUint(string(fields[3]), 10, 64)
			writing[inode] = Write
		}
	}
}
