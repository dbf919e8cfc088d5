package fingerprint

import (
	"fmt"
	"io/fs"
	"os"
)

// Stamp is a file's size and time of modification. Session logs hold it, so its form must not change.
type Stamp string

// StampOf stamps a file as info describes it.
func StampOf(info fs.FileInfo) Stamp {
	return Stamp(fmt.Sprintf("%d@%d", info.Size(), info.ModTime().UnixNano()))
}

// StampAt stamps the file that path leads to. A missing file has the empty stamp.
func StampAt(path string) Stamp {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return StampOf(info)
}
