package trust

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// ReadNamed reads a file that the user has named. Unlike Read it takes a pipe,
// such as a shell makes for <(command).
func ReadNamed(path string) ([]byte, error) {
	// Opening a pipe that has no writer would wait for one, deaf to Ctrl-C.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := syscall.SetNonblock(int(file.Fd()), false); err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(content) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxFileSize>>20)
	}
	if info, _ := file.Stat(); len(content) == 0 && info != nil && info.Mode()&fs.ModeNamedPipe != 0 {
		return nil, fmt.Errorf("%s is a pipe, and nothing was written to it", path)
	}
	return content, err
}
