package background

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"agentrc/internal/text"
)

const (
	// maxLog is the size at which a log loses its first half.
	maxLog = 20_000_000
	// cutMark starts text whose beginning is left out.
	cutMark = "[…]\n"
)

// logFile keeps the end of a run's output, and is whole on disk at every moment.
type logFile struct {
	path        string
	file        *os.File
	size, limit int64
	err         error
}

func createLog(path string, limit int64) (*logFile, error) {
	file, err := createPrivate(path)
	return &logFile{path: path, file: file, limit: limit}, err
}

func createPrivate(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
}

// Write never fails, so that a full disk does not stop the command: Close tells of trouble.
func (l *logFile) Write(p []byte) (int, error) {
	if l.err == nil {
		_, l.err = l.file.Write(p)
		l.size += int64(len(p))
	}
	if l.err == nil && l.size > l.limit {
		l.err = l.dropStart()
	}
	return len(p), nil
}

func (l *logFile) dropStart() error {
	shorter, err := createPrivate(l.path + ".new")
	if err != nil {
		return err
	}
	_, markErr := shorter.WriteString(cutMark)
	_, seekErr := l.file.Seek(-l.limit/2, io.SeekEnd)
	kept, copyErr := io.Copy(shorter, l.file)
	err = errors.Join(markErr, seekErr, copyErr)
	if err == nil {
		err = os.Rename(shorter.Name(), l.path)
	}
	if err != nil {
		return errors.Join(err, shorter.Close(), os.Remove(shorter.Name()))
	}
	longer := l.file
	l.file, l.size = shorter, int64(len(cutMark))+kept
	return longer.Close()
}

func (l *logFile) Close() error {
	if err := errors.Join(l.err, l.file.Close()); err != nil {
		return fmt.Errorf("the log is incomplete: %w", err)
	}
	return nil
}

// readEnd returns about the last room bytes of a log, or nothing if there is no log.
func readEnd(path string, room int) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	// One byte more shows whether there is more. In a shorter file the seek fails, and stays at the start.
	end := make([]byte, room+1)
	_, _ = file.Seek(-int64(len(end)), io.SeekEnd)
	n, _ := io.ReadFull(file, end)
	return lastLines(end[:n], room)
}

// lastLines returns the last room bytes as valid text, in whole lines if that does not cost half of them.
func lastLines(raw []byte, room int) string {
	if len(raw) <= room {
		return text.Valid(raw)
	}
	raw = raw[len(raw)-room:]
	raw = raw[bytes.IndexByte(raw[:room/2], '\n')+1:]
	return cutMark + text.Valid(bytes.TrimLeft(raw, string(utf8.RuneError)))
}
