package files

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"unicode/utf8"

	"agentrc/internal/fingerprint"
	"agentrc/internal/safewrite"
	"agentrc/tools"
)

// maxBuffer is the size of the largest file that goes through an editor. It fits in a message however JSON spells it.
const maxBuffer = 1 << 20

// buffered is a file as the user sees it.
type buffered struct {
	state tools.BufferState
	// raw has any unsaved text, in the encoding and with the line ends of the file.
	raw []byte
}

// throughEditor lays the editor's buffer, if there is one, over the bytes that are saved in a file.
func throughEditor(env *tools.Env, path string, saved []byte) (buffered, error) {
	if env.Editor == nil {
		return buffered{raw: saved}, nil
	}
	text, suits := bufferText(saved)
	if !suits {
		return buffered{raw: saved}, nil
	}
	buffer, err := env.Editor.Buffer(path, text, func() []string { return earlierTexts(env, path) })
	if err != nil || !buffer.State.HasUnsaved() {
		return buffered{buffer.State, saved}, err
	}
	env.Launcher.Secrets.LearnText(path, buffer.Text)
	return buffered{buffer.State, withText(saved, buffer.Text)}, nil
}

func earlierTexts(env *tools.Env, path string) (texts []string) {
	for _, raw := range env.Earlier(path) {
		if text, suits := bufferText(raw); suits {
			texts = append(texts, text)
		}
	}
	return texts
}

// bufferText gives the text of a file that an editor cannot take for any other. It would guess
// at a legacy encoding, and may take a lone CR for a line's end.
func bufferText(raw []byte) (_ string, suits bool) {
	format := Sniff(raw)
	if len(raw) > maxBuffer || format.Binary {
		return "", false
	}
	text, err := format.decode(raw)
	plain := []byte(unixLines(text))
	return text, err == nil && utf8.Valid(plain) && !bytes.ContainsAny(plain, "\r\x00")
}

// withText gives a file's bytes another text, and keeps its encoding and line ends.
func withText(raw []byte, text string) []byte {
	format := Sniff(raw)
	old := string(format.text(raw))
	return format.encode(splice(old, lineEdits(0, unixLines(old), text)))
}

// stamp tells unsaved texts apart by their content, since they have no time.
func (b buffered) stamp(saved fingerprint.Stamp) fingerprint.Stamp {
	if !b.state.HasUnsaved() {
		return saved
	}
	return fingerprint.Stamp(fmt.Sprintf("unsaved:%.16x", sha256.Sum256(b.raw)))
}

// note is for the model, whose other tools see only the disk.
func (b buffered) note() string {
	switch b.state {
	case tools.Unsaved:
		return "[This has the user's unsaved changes. grep and commands see the saved file, until an edit saves it.]"
	case tools.Diverged:
		return "[This has the user's unsaved changes, but lacks a later change to the saved file.]"
	default:
		return ""
	}
}

// bufferAt is throughEditor for a file that has not been read. Without an editor, it stays unread.
func bufferAt(env *tools.Env, path string, info fs.FileInfo) (buffered, error) {
	if env.Editor == nil || !info.Mode().IsRegular() || info.Size() > maxBuffer {
		return buffered{}, nil
	}
	saved, err := os.ReadFile(path)
	if err != nil {
		return buffered{}, err
	}
	return throughEditor(env, path, saved)
}

// Load is safewrite.Load with the user's unsaved text. It stamps what it gives.
func Load(env *tools.Env, path string) (safewrite.Entry, fingerprint.Stamp, error) {
	stamp := fingerprint.StampAt(path)
	entry, err := safewrite.Load(path)
	if err != nil || !entry.Kind.IsFile() {
		return entry, stamp, err
	}
	now, err := throughEditor(env, path, entry.Content)
	entry.Content = now.raw
	return entry, now.stamp(stamp), err
}

// look gives the state of a file's buffer, and the stamp of what the user sees.
// It leaves errors to whatever reads or writes the file next.
func look(env *tools.Env, path string) (tools.BufferState, fingerprint.Stamp) {
	info, err := os.Stat(path)
	if err != nil {
		return tools.NoBuffer, ""
	}
	now, _ := bufferAt(env, path, info)
	return now.state, now.stamp(fingerprint.StampOf(info))
}

func stampAt(env *tools.Env, path string) fingerprint.Stamp {
	_, stamp := look(env, path)
	return stamp
}

// HasUnsaved reports whether the user's editor holds text that a file does not.
func HasUnsaved(env *tools.Env, path string) bool {
	state, _ := look(env, path)
	return state.HasUnsaved()
}
