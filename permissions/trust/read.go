package trust

import (
	"fmt"
	"os"
)

// maxFileSize is far above any configuration that a person reads before trusting it.
const maxFileSize = 4 << 20

// Read reads a file of configuration. It refuses what a repository could plant
// to hang the agent, such as a link to a device.
func Read(path string) (File, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		// A dangling link is a configuration gone missing, and its guards with it.
		if target, linkErr := os.Readlink(path); linkErr == nil {
			return File{}, fmt.Errorf("%s is a link to %s, which cannot be read", path, target)
		}
		return File{}, err
	case !info.Mode().IsRegular():
		return File{}, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > maxFileSize:
		return File{}, fmt.Errorf("%s is larger than %d MiB", path, maxFileSize>>20)
	default:
		content, err := os.ReadFile(path)
		return File{Path: path, Content: content}, err
	}
}
