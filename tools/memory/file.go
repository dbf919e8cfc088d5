package memory

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"agentrc/internal/statefile"
	"agentrc/internal/text"
	"agentrc/tools/files"
)

const maxFile = 4 << 20

// load gives the memories, newest first.
func load(path string) ([]note, error) {
	if err := checkFile(path); err != nil {
		return nil, err
	}
	raw, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	content := text.Decode(raw)
	if err := checkContent(path, content); err != nil {
		return nil, err
	}
	return newestFirst(parse(content)), nil
}

// rewrite changes the file's text under a lock, and keeps its BOM and encoding.
// The text has the line ends of the file, and any bytes that are not UTF-8.
func rewrite(path string, change func(content string) (string, error)) error {
	if err := checkFile(path); err != nil {
		return err
	}
	return statefile.Rewrite(path, func(old []byte) ([]byte, error) {
		format, _, _ := files.SniffFile(bytes.NewReader(old), nil) // reading from memory cannot fail
		content, err := format.Text.NewDecoder().String(string(old[len(format.BOM):]))
		if err == nil {
			err = checkContent(path, content)
		}
		if err == nil {
			content, err = change(content)
		}
		if err == nil {
			content, err = format.Text.NewEncoder().String(content)
		}
		if err == nil && len(format.BOM)+len(content) > maxFile {
			err = fmt.Errorf("%s is full (%d MiB); forget what is no longer needed", path, maxFile>>20)
		}
		return []byte(format.BOM + content), err
	})
}

// checkFile leaves it to the read that follows to report why a file cannot be reached.
func checkFile(path string) error {
	info, _ := os.Stat(path)
	switch {
	case info == nil:
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file; move it away", path)
	case info.Size() > maxFile:
		return fmt.Errorf("%s is over %d MiB; shorten it", path, maxFile>>20)
	}
	return nil
}

func checkContent(path, content string) error {
	if strings.Contains(content, "\x00") {
		return fmt.Errorf("%s is not text; save it as UTF-8", path)
	}
	var found int
	if _, err := fmt.Sscanf(firstLine(content), versionStart+"%d", &found); err == nil && found > version {
		return statefile.NewerError(path, found, version)
	}
	return nil
}
