package trust

import (
	"fmt"
	"io"
	"os"
)

// ReadNamed reads a file that the user has named. Unlike Read it takes a pipe,
// such as a shell makes for <(command).
func ReadNamed(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(content) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxFileSize>>20)
	}
	return content, err
}
