package acp

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agentrc/internal/paths"
	"agentrc/tools"
)

const (
	// reloadTime is how long an editor may take to notice that a file has changed, and reloadPoll how often it is asked.
	reloadTime, reloadPoll = time.Second, 50 * time.Millisecond
	// bufferTimeout is for one request. A write may wait for a formatter.
	bufferTimeout = 30 * time.Second

	byteOrderMark = "\uFEFF"
)

// errNoBuffer means that the editor cannot give a file, as when that is outside its project.
var errNoBuffer = errors.New("the editor does not have the file")

// buffers is a thread's tools.Editor. The protocol does not say whether a buffer is unsaved or only
// behind its file, so that is worked out from what each has held before.
type buffers struct {
	*thread
	// spelling gives paths as the editor knows them, which may be through a link.
	spelling paths.Move

	mu    sync.Mutex
	files map[string]*history
}

// history is what is known of one file's buffer. Its texts are plain.
type history struct {
	sync.Mutex
	// base is the saved text from which the buffer was last known to stem.
	base string
	// saved has the checksums of what the file has held from then on.
	saved map[[sha256.Size]byte]bool
	// keepsCR and keepsMark are set if the editor has those in its text, and does not add them as it saves.
	keepsCR, keepsMark bool
}

func newBuffers(t *thread, dir string) *buffers {
	return &buffers{thread: t, spelling: paths.Move{From: paths.Resolve(dir), To: dir}, files: map[string]*history{}}
}

func (b *buffers) historyOf(path string) *history {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.files[path] == nil {
		b.files[path] = &history{}
	}
	return b.files[path]
}

// Buffer implements tools.Editor.
func (b *buffers) Buffer(path, saved string, earlier func() []string) (tools.Buffer, error) {
	if !b.canAsk() {
		return tools.Buffer{}, nil
	}
	h := b.historyOf(path)
	h.Lock()
	defer h.Unlock()
	saved = plainText(saved)
	ctx, patience := b.cancelContext(), time.Now().Add(reloadTime)
	text, err := b.read(ctx, path, h)
	for err == nil && !isSame(text, saved) && !h.hasHeld(text) && isFresh(path) && time.Now().Before(patience) {
		time.Sleep(reloadPoll)
		text, err = b.read(ctx, path, h)
	}
	if errors.Is(err, errNoBuffer) {
		return tools.Buffer{}, nil
	} else if err != nil {
		return tools.Buffer{}, err
	}
	state := h.judge(text, saved, earlier)
	if state == tools.Saved && !b.client.writesFiles {
		state = tools.NoBuffer
	}
	return tools.Buffer{State: state, Text: text}, nil
}

// Write implements tools.Editor. A cancel does not end it, since the editor would write all the same.
func (b *buffers) Write(path, text string) (string, error) {
	if !b.client.writesFiles {
		return "", errors.New("it has unsaved changes in an editor that takes no edits; ask the user to save it")
	}
	h := b.historyOf(path)
	h.Lock()
	defer h.Unlock()
	request := sdk.WriteTextFileRequest{SessionId: b.id, Path: b.spelling.Path(path), Content: h.spell(text)}
	ctx, cancel := context.WithTimeout(b.lifetime, bufferTimeout)
	defer cancel()
	if err := b.editor.SendRequestNoResult(ctx, sdk.ClientMethodFsWriteTextFile, request); err != nil {
		return "", fmt.Errorf("the editor did not take the change: %w", err)
	}
	text = plainText(text)
	if held, err := b.read(b.lifetime, path, h); err == nil && !isSame(held, text) {
		text = held
	}
	h.stemsFrom(text)
	return text, nil
}

// read gives the plain text of a buffer.
func (b *buffers) read(parent context.Context, path string, h *history) (string, error) {
	ctx, cancel := context.WithTimeout(parent, bufferTimeout)
	defer cancel()
	request := sdk.ReadTextFileRequest{SessionId: b.id, Path: b.spelling.Path(path)}
	answer, err := sdk.SendRequest[struct{ Content *string }](b.editor, ctx, sdk.ClientMethodFsReadTextFile, request)
	switch {
	case parent.Err() != nil:
		return "", parent.Err()
	case ctx.Err() != nil:
		return "", fmt.Errorf("the editor did not give the text of %s within %s", b.dirs.Show(path), bufferTimeout)
	case err != nil, answer.Content == nil, isMisread(*answer.Content):
		return "", errNoBuffer
	}
	text := *answer.Content
	h.keepsCR, h.keepsMark = strings.Contains(text, "\r\n"), strings.HasPrefix(text, byteOrderMark)
	return plainText(text), nil
}

// isMisread spots UTF-16 that was taken for UTF-8.
func isMisread(text string) bool {
	return strings.Contains(text, "\x00") || strings.HasPrefix(text, "\uFFFD\uFFFD")
}

// plainText leaves out what one editor has in its buffers, and another adds only as it saves.
func plainText(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, byteOrderMark), "\r\n", "\n")
}

// isSame allows for an editor that keeps lines, and joins them without the last one's end.
func isSame(buffer, saved string) bool {
	return buffer == saved || buffer == strings.TrimSuffix(saved, "\n")
}

func isFresh(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()).Abs() < reloadTime
}

// spell gives a file's text as the editor would have it.
func (h *history) spell(text string) string {
	if !h.keepsCR {
		text = plainText(text)
	}
	if h.keepsMark {
		text = byteOrderMark + text
	}
	return text
}

func checksum(text string) [sha256.Size]byte {
	return sha256.Sum256([]byte(strings.TrimSuffix(text, "\n")))
}

func (h *history) hasHeld(text string) bool { return h.saved[checksum(text)] }

func (h *history) stemsFrom(saved string) {
	h.base, h.saved = saved, map[[sha256.Size]byte]bool{checksum(saved): true}
}

// judge says how a buffer stands to the saved text.
func (h *history) judge(buffer, saved string, earlier func() []string) tools.BufferState {
	switch {
	case isSame(buffer, saved):
		h.stemsFrom(saved)
		return tools.Saved
	case buffer == "": // likelier an editor's word for a file that it has not opened
		return tools.NoBuffer
	case h.hasHeld(buffer): // the editor has yet to load the file again
		h.saved[checksum(saved)] = true
		return tools.NoBuffer
	case h.saved != nil && isSame(h.base, saved):
		return tools.Unsaved
	}
	// The file has changed since the buffer was last seen, if it ever was.
	state, fromSaved := tools.Unsaved, distance(buffer, saved)
	if h.saved != nil && distance(buffer, h.base) < fromSaved {
		state = tools.Diverged
	}
	for _, text := range earlier() {
		if text = plainText(text); isSame(buffer, text) {
			h.stemsFrom(text)
			h.saved[checksum(saved)] = true
			return tools.NoBuffer
		}
		// A tie is when the user and a call have changed the same lines.
		if !isSame(text, saved) && distance(buffer, text) <= fromSaved {
			state = tools.Diverged
		}
	}
	if state == tools.Unsaved {
		h.stemsFrom(saved)
	}
	return state
}

// distance counts the lines that only one of two texts has.
func distance(a, b string) (lines int) {
	surplus := map[string]int{}
	for line := range strings.Lines(a) {
		surplus[line]++
	}
	for line := range strings.Lines(b) {
		surplus[line]--
	}
	for _, count := range surplus {
		lines += max(count, -count)
	}
	return lines
}
