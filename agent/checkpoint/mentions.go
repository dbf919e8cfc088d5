package checkpoint

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

type idSet map[string]bool

// idReader finds the ids in logs and claims, without parsing them.
type idReader struct{ buffer []byte }

// eachID visits what may be an id in a file, at least once each. A file that is missing has none.
func (r *idReader) eachID(path string, visit func(id []byte)) error {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return unlessMissing(err)
	}
	defer file.Close()
	if r.buffer == nil {
		r.buffer = make([]byte, 256<<10)
	}
	// Each piece starts with the end of the last, so that no id is cut in two.
	for offset := int64(0); ; offset += int64(len(r.buffer) - idLength) {
		n, err := file.ReadAt(r.buffer, offset)
		visitIDs(r.buffer[:n], visit)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

const idLength = 2 * idBytes

// visitIDs visits the end of each run of hex digits that is long enough. It looks at few of the other bytes.
func visitIDs(text []byte, visit func(id []byte)) {
	isDigit := func(i int) bool { return '0' <= text[i] && text[i] <= '9' || 'a' <= text[i] && text[i] <= 'f' }
	for end := idLength; end <= len(text); end += idLength {
		if !isDigit(end - 1) {
			continue
		}
		start := end - 1
		for start > 0 && isDigit(start-1) {
			start--
		}
		for end < len(text) && isDigit(end) {
			end++
		}
		if end-start >= idLength {
			visit(text[end-idLength : end])
		}
	}
}
