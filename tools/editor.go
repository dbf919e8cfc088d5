package tools

// Editor is the user's editor, whose buffers may hold text that is not on the disk yet.
// A text here is decoded and has no byte order mark. A path has its links resolved.
type Editor interface {
	// Buffer compares what the editor holds of a file with the text that is saved in it.
	// earlier gives the texts that the file had before calls changed it, from which the buffer may stem.
	Buffer(path, saved string, earlier func() []string) (Buffer, error)
	// Write gives a buffer new text, and returns what it then holds: an editor may format it.
	Write(path, text string) (string, error)
}

// Buffer is what an editor holds of one file.
type Buffer struct {
	State BufferState
	// Text is set if the buffer has unsaved text. Its line ends may differ from the file's.
	Text string
}

// BufferState says how a buffer stands to its file.
type BufferState int

// The states of a buffer.
const (
	NoBuffer BufferState = iota // the disk alone counts
	Saved
	Unsaved
	Diverged // it has unsaved text, and lacks a change that the file has had since
)

// HasUnsaved reports whether the buffer holds text that the file does not.
func (s BufferState) HasUnsaved() bool { return s == Unsaved || s == Diverged }
